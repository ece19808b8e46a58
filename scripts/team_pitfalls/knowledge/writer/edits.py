"""What each write does to the lessons. Nothing here touches a file."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.checks.proof import (
    explain_ineffective_level,
    find_check_problems,
    find_ineffective_parts,
)
from team_pitfalls.knowledge.layers.stack import (
    Lookup,
    find_merge_chain_end,
    find_merge_target,
    resolve_lesson_key,
)
from team_pitfalls.knowledge.layers.words import have_same_words
from team_pitfalls.knowledge.markdown.render import show_lesson
from team_pitfalls.knowledge.writer.edits_of_checks import (
    build_check_from_parts,
    edit_only_check,
    is_covered_by_checks,
)
from team_pitfalls.knowledge.writer.plan import Op
from team_pitfalls.knowledge.writer.safety import refuse_bad_globs
from team_pitfalls.lessons.lesson import (
    FIELDS,
    Lesson,
    LessonId,
    get_default_level,
    get_level_strength,
    layer_name,
)
from team_pitfalls.lessons.sighting import Sighting


class Outcome(NamedTuple):
    """`result` is created, seen, updated, restored, retired, merged, deleted or unchanged."""

    result: str
    lesson: Lesson
    # The count after this write. `lesson.seen` lacks the sightings that the plan itself has added.
    times_seen: int


class Draft:
    """Lessons as they will be after some writes.

    `stored` looks up a lesson on disk. `hint` returns the end of the refusal's message for a write
    whose lesson does not exist.
    """

    def __init__(self, stored: Lookup, hint: Callable[[Op], str], now: str) -> None:
        self._changed: dict[LessonId, Lesson | None] = {}
        # New sightings wait here, since sorting them in one at a time would take quadratic time.
        self._new_sightings: dict[LessonId, list[Sighting]] = defaultdict(list)
        self._stored_sighting_counts: dict[LessonId, Counter[Sighting]] = {}
        self._find_stored = stored
        self._hint = hint
        self._now = now
        self._planned_sighting_counts: Counter[tuple[LessonId, Sighting]] = Counter()

    def apply(self, op: Op) -> Outcome:
        """Make one write, or refuse it."""
        verbs = {"add": self._add, "update": self._update, "retire": self._retire}
        return verbs[op.verb](op)

    def changed(self) -> dict[LessonId, Lesson | None]:
        """Each lesson that the writes have changed; None for one that is deleted."""
        for lesson in filter(None, list(self._changed.values())):
            self._changed[lesson.id] = self._flush_sightings(lesson)
        return self._changed

    def _get(self, id: LessonId) -> Lesson | None:
        if id in self._changed:
            return self._changed[id]
        return self._find_stored(id)

    def _put(self, result: str, lesson: Lesson, is_sighted: bool = False) -> Outcome:
        times_seen = len(lesson.seen) + len(self._new_sightings[lesson.id])
        if lesson == self._get(lesson.id) and not is_sighted:
            return Outcome("unchanged", lesson, times_seen)
        self._changed[lesson.id] = lesson
        return Outcome(result, lesson, times_seen)

    def _add(self, op: Op) -> Outcome:
        values = {name: value for name, value in op.values.items() if value}
        lesson = self._find_add_target(op, has_rule="rule" in values)
        if lesson is None:
            if "rule" not in values:
                message = f"There is no lesson {op.key}, and a new one needs its RULE"
                raise Refusal("unknown-key", message + self._hint(op))
            return self._record_sighting("created", _create_lesson(op, values), op)

        lesson = self._follow_merges(lesson)
        if lesson.key != op.key:
            # The lesson was merged into another. The values describe the old key, so ignore them.
            return self._record_sighting("seen", lesson, op)
        differing = [name for name in values if _differs(lesson, name, values[name])]
        if differing:
            raise _make_differs_refusal(lesson, differing, op)
        missing = {name: value for name, value in values.items() if not getattr(lesson, name)}
        return self._record_sighting("seen", _apply_values(lesson, missing), op)

    def _find_add_target(self, op: Op, has_rule: bool) -> Lesson | None:
        """Return the existing lesson that an `add` refers to, or None if it creates one."""
        in_this_layer = self._get((op.repo, op.key))
        visible_lesson = resolve_lesson_key(op.key, op.repo, self._get)
        # A rule for an explicitly named layer shadows a general lesson with the same key.
        makes_a_shadow = op.named and has_rule
        if makes_a_shadow or (in_this_layer and in_this_layer.into):
            return in_this_layer
        return visible_lesson

    def _update(self, op: Op) -> Outcome:
        lesson = self._require_existing(op)
        if not op.values and not op.restore:
            raise Refusal("usage", "Nothing to change. Name a field, as in: --rule 'new words'")
        if not lesson.active and not op.restore:
            raise _make_retired_refusal(lesson)
        updated = _apply_values(lesson, op.values, op.add_check)
        updated = updated._replace(status="active", reason=None, into=None)
        if get_level_strength(updated.level) > get_level_strength(lesson.level):
            updated = updated._replace(promoted=self._now)
        return self._put("updated" if lesson.active else "restored", updated)

    def _retire(self, op: Op) -> Outcome:
        lesson = self._require_existing(op)
        if op.delete and op.into:
            raise Refusal("usage", "--delete erases and --into merges. Give one of them.")
        if op.delete:
            lesson = self._flush_sightings(lesson)
            self._changed[lesson.id] = None
            return Outcome("deleted", lesson, len(lesson.seen))
        if op.into:
            return self._merge(lesson, op.into, op.reason)
        if not op.reason:
            raise Refusal("usage", "Say why it no longer holds, with --reason.")
        return self._put("retired", lesson._replace(status="retired", reason=op.reason))

    def _merge(self, lesson: Lesson, into: str, reason: str | None) -> Outcome:
        target = find_merge_target(lesson, into, self._get)
        if not target or not target.active:
            raise Refusal(
                "unknown-key",
                f"{lesson.key} cannot be merged into {into}, which must be another active lesson "
                "of the same layer or the general one.",
            )
        lesson = self._flush_sightings(lesson)
        target = self._flush_sightings(target)
        self._put("seen", target.with_sightings(target.seen + lesson.seen))
        reason = reason or f"Merged into {into}."
        merged = lesson._replace(status="retired", reason=reason, into=into, seen=())
        return self._put("merged", merged)

    def _require_existing(self, op: Op) -> Lesson:
        """Return the lesson for an `update` or `retire`. It must be in the write's own layer."""
        elsewhere = resolve_lesson_key(op.key, op.repo, self._get)
        in_this_layer = self._get((op.repo, op.key))
        if in_this_layer:
            return in_this_layer
        if elsewhere:
            raise Refusal(
                "general-entry",
                f"{op.key} is a general lesson, shared by every repo. To {op.verb} it, add "
                f"--general. To differ in this repo alone: {_format_shadow_command(op)}",
            )
        message = f"There is no lesson {op.key} in {layer_name(op.repo)}"
        raise Refusal("unknown-key", message + self._hint(op))

    def _follow_merges(self, lesson: Lesson) -> Lesson:
        """The lesson at which a sighting counts: this one, or what it was merged into."""
        end = find_merge_chain_end(lesson, self._get)
        if not end.active:
            raise _make_retired_refusal(end)
        return end

    def _record_sighting(self, result: str, lesson: Lesson, op: Op) -> Outcome:
        is_new = op.sighting is not None and self._is_new_sighting(op.sighting, lesson, op.dated)
        if op.sighting and is_new:
            self._new_sightings[lesson.id].append(op.sighting)
        return self._put(result, lesson, is_new)

    def _is_new_sighting(self, sighting: Sighting, lesson: Lesson, is_dated: bool) -> bool:
        """Whether a sighting should be added to the lesson.

        A plan may be applied twice. So a dated sighting is new only once the plan has given it more
        often than the lesson already has it.
        """
        thread = sighting.thread
        if thread:  # A thread counts once, whatever the date of the sighting.
            known = *lesson.seen, *self._new_sightings[lesson.id]
            return all(earlier.thread != thread for earlier in known)
        if not is_dated:
            return True
        if lesson.id not in self._stored_sighting_counts:
            self._stored_sighting_counts[lesson.id] = Counter(lesson.seen)
        self._planned_sighting_counts[lesson.id, sighting] += 1
        planned_count = self._planned_sighting_counts[lesson.id, sighting]
        stored_count = self._stored_sighting_counts[lesson.id][sighting]
        return planned_count > stored_count

    def _flush_sightings(self, lesson: Lesson) -> Lesson:
        """Return the lesson with its pending sightings, and clear the pending list."""
        self._stored_sighting_counts.pop(lesson.id, None)
        pending = self._new_sightings.pop(lesson.id, None)
        return lesson.with_sightings([*lesson.seen, *pending]) if pending else lesson


def _create_lesson(op: Op, values: Json) -> Lesson:
    lesson_type = values.get("type") or _infer_type(values)
    blank = Lesson(op.key, op.repo, "", lesson_type, get_default_level(lesson_type))
    return _apply_values(blank, values)


def _infer_type(values: Json) -> str:
    if "terms" in values:
        return "term"
    if "symptom" in values:
        return "error"
    return "rule"


def _apply_values(lesson: Lesson, values: Json, add_check: bool = False) -> Lesson:
    """Return the lesson with new values, or refuse them. An empty value resets its field."""
    if values.get("rule", lesson.rule) is None:
        raise Refusal("schema", "The rule is empty. To drop a lesson, retire it.")
    lesson_type = values.get("type") or lesson.type
    defaults = Lesson._field_defaults | {"level": get_default_level(lesson_type)}
    fields: Json = {}
    for name, value in values.items():
        if name != "check":
            fields[name] = value or defaults[name]
    if fields.get("checks"):
        fields["checks"] = tuple(dict.fromkeys(map(build_check_from_parts, fields["checks"])))
    refuse_bad_globs(fields.get("paths", ()))
    updated = lesson._replace(**fields)
    if updated.expired and updated.until != lesson.until:
        way_out = "Give a later day, or retire the lesson."
        raise Refusal("schema", f"until: {updated.until} has passed. {way_out}")
    if updated.wrong and have_same_words(updated.wrong, updated.rule):
        if fields.get("wrong"):
            raise Refusal("schema", "--wrong is what was misunderstood, so it cannot be the rule.")
        updated = updated._replace(wrong=None)  # The old mistake has become the truth.

    if add_check:
        extra_check = build_check_from_parts(values.get("check") or {})
        updated = updated._replace(checks=tuple(dict.fromkeys([*updated.checks, extra_check])))
    elif values.get("check"):
        updated = updated._replace(checks=edit_only_check(updated, values["check"]))
    if (updated.checks, updated.paths) != (lesson.checks, lesson.paths):
        _validate_changed_checks(lesson, updated)

    # Only a constraint can ask, and whoever wrote --ask meant it to.
    only_asks = updated.checks != lesson.checks and all(check.ask for check in updated.checks)
    if updated.checks and only_asks and "level" not in values:
        updated = updated._replace(level="constraint")
    cause = explain_ineffective_level(updated)
    if cause and cause != explain_ineffective_level(lesson):
        raise Refusal("bad-check", f"{lesson.key}: {cause}")
    return updated


def _validate_changed_checks(old: Lesson, new: Lesson) -> None:
    """Refuse a faulty new check, or new paths with which a part of any check would never fire."""
    added_checks = tuple(check for check in new.checks if check not in old.checks)
    with_added_checks = new._replace(checks=added_checks)
    with_affected_checks = new if new.paths != old.paths else with_added_checks
    problems = [
        *find_ineffective_parts(with_affected_checks),
        *find_check_problems(with_added_checks),
    ]
    if problems:
        code = "bad-check" if added_checks else "bad-glob"
        message = "\n  ".join(dict.fromkeys(problems))
        raise Refusal(code, f"{old.key}: {message}")


def _differs(lesson: Lesson, name: str, value: Any) -> bool:
    """Whether a value conflicts with the stored one. Filling an empty field is no conflict."""
    stored = getattr(lesson, name)
    if not stored:
        return False
    if name in ("check", "checks"):
        new_checks = [value] if name == "check" else value
        return not all(is_covered_by_checks(parts, lesson.checks) for parts in new_checks)
    if isinstance(value, tuple):
        return not set(value) <= set(stored)
    return bool(value != stored)


def _make_differs_refusal(lesson: Lesson, names: list[str], op: Op) -> Refusal:
    target = f"{lesson.key} {_format_layer_flag(lesson)}"
    flags_by_field = {field.name: field.flag for field in FIELDS} | {"rule": "--rule"}
    flags = " ".join(f"{flags_by_field[name]} …" for name in names if flags_by_field.get(name))
    where = layer_name(lesson.repo)
    lines = [
        f"{lesson.key} is already in {where}, and differs in: {', '.join(names)}.",
        f"\n{show_lesson(lesson.without_sightings())}\n",
        f"If it is the same lesson, seen again:  pitfalls add {target} --note 'your words'",
        f"If the lesson has changed:             pitfalls update {target} {flags or '…'}",
    ]
    if op.repo and not lesson.repo:
        lines.append(f"If this repo is an exception:          {_format_shadow_command(op)}")
    return Refusal("differs", "\n".join(lines))


def _make_retired_refusal(lesson: Lesson) -> Refusal:
    way_out = (
        f"If it holds again: pitfalls update {lesson.key} {_format_layer_flag(lesson)} --restore"
    )
    return Refusal("retired", f"{lesson.key} was retired: {lesson.reason}\n{way_out}")


def _format_layer_flag(lesson: Lesson) -> str:
    return f"--repo {shlex.quote(lesson.repo)}" if lesson.repo else "--general"


def _format_shadow_command(op: Op) -> str:
    return f"pitfalls add {op.key} 'the exception' --repo {shlex.quote(op.repo or '')}"
