"""What each write does to the lessons. Nothing here touches a file."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from team_pitfalls.authoring.check_edits import check_from, checks_with, is_among
from team_pitfalls.authoring.plan import Op
from team_pitfalls.authoring.safety import refuse_bad_globs
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.checks.proof import check_problems, idle_parts
from team_pitfalls.formats.render import render_lesson
from team_pitfalls.lessons.lesson import (
    FIELDS,
    Lesson,
    LessonId,
    default_level,
    layer_name,
    strength,
)
from team_pitfalls.lessons.sighting import Sighting
from team_pitfalls.store.stack import Lookup, end_of, meaning_of, successor


class Outcome(NamedTuple):
    """`result` is created, seen, updated, restored, retired, merged, deleted or unchanged."""

    result: str
    lesson: Lesson
    times_seen: int  # by then. The lesson lacks the sightings that the plan itself has added


class Draft:
    """Lessons as they will be after some writes.

    `stored` finds one on file; `hint` ends the message for a write whose lesson is not there.
    """

    def __init__(self, stored: Lookup, hint: Callable[[Op], str], now: str) -> None:
        self._changed: dict[LessonId, Lesson | None] = {}
        # New sightings wait here, since sorting them in one at a time would take quadratic time.
        self._new_sightings: dict[LessonId, list[Sighting]] = defaultdict(list)
        self._on_file: dict[LessonId, Counter[Sighting]] = {}
        self._stored = stored
        self._hint = hint
        self._now = now
        self._given: Counter[tuple[LessonId, Sighting]] = Counter()

    def apply(self, op: Op) -> Outcome:
        """Make one write, or refuse it."""
        verbs = {"add": self._add, "update": self._update, "retire": self._retire}
        return verbs[op.verb](op)

    def changed(self) -> dict[LessonId, Lesson | None]:
        """Each lesson that the writes have changed; None for one that is deleted."""
        for lesson in filter(None, list(self._changed.values())):
            self._changed[lesson.id] = self._with_new_sightings(lesson)
        return self._changed

    def _get(self, id: LessonId) -> Lesson | None:
        if id in self._changed:
            return self._changed[id]
        return self._stored(id)

    def _put(self, result: str, lesson: Lesson, is_sighted: bool = False) -> Outcome:
        times_seen = len(lesson.seen) + len(self._new_sightings[lesson.id])
        if lesson == self._get(lesson.id) and not is_sighted:
            return Outcome("unchanged", lesson, times_seen)
        self._changed[lesson.id] = lesson
        return Outcome(result, lesson, times_seen)

    def _add(self, op: Op) -> Outcome:
        values = {name: value for name, value in op.values.items() if value}
        lesson = self._added_to(op, has_words="rule" in values)
        if lesson is None:
            if "rule" not in values:
                said = f"There is no lesson {op.key}, and a new one needs its RULE"
                raise Refusal("unknown-key", said + self._hint(op))
            return self._sighted("created", _created(op, values), op)

        lesson = self._still_active(lesson)
        if lesson.key != op.key:  # it was merged, and the words given are for the old key
            return self._sighted("seen", lesson, op)
        differing = [name for name in values if _differs(lesson, name, values[name])]
        if differing:
            raise _different_words(lesson, differing, op)
        missing = {name: value for name, value in values.items() if not getattr(lesson, name)}
        return self._sighted("seen", _with(lesson, missing), op)

    def _added_to(self, op: Op, has_words: bool) -> Lesson | None:
        """The lesson that an `add` means, if one is on file."""
        own = self._get((op.repo, op.key))
        meant = meaning_of(op.key, op.repo, self._get)
        makes_a_shadow = op.named and has_words
        if makes_a_shadow or (own and own.into):
            return own
        return meant

    def _update(self, op: Op) -> Outcome:
        lesson = self._existing(op)
        if not op.values and not op.restore:
            raise Refusal("usage", "Nothing to change. Name a field, as in: --rule 'new words'")
        if not lesson.active and not op.restore:
            raise _retired(lesson)
        new = _with(lesson, op.values, op.add_check)._replace(
            status="active", reason=None, into=None
        )
        if strength(new.level) > strength(lesson.level):
            new = new._replace(promoted=self._now)
        return self._put("updated" if lesson.active else "restored", new)

    def _retire(self, op: Op) -> Outcome:
        lesson = self._existing(op)
        if op.delete and op.into:
            raise Refusal("usage", "--delete erases and --into merges. Give one of them.")
        if op.delete:
            lesson = self._with_new_sightings(lesson)
            self._changed[lesson.id] = None
            return Outcome("deleted", lesson, len(lesson.seen))
        if op.into:
            return self._merge(lesson, op.into, op.reason)
        if not op.reason:
            raise Refusal("usage", "Say why it no longer holds, with --reason.")
        return self._put("retired", lesson._replace(status="retired", reason=op.reason))

    def _merge(self, lesson: Lesson, into: str, reason: str | None) -> Outcome:
        target = successor(lesson, into, self._get)
        if not target or not target.active:
            said = f"{lesson.key} cannot be merged into {into}, which must be another active lesson"
            raise Refusal("unknown-key", f"{said} of the same layer or the general one.")
        lesson, target = map(self._with_new_sightings, (lesson, target))
        self._put("seen", target.with_sightings(target.seen + lesson.seen))
        reason = reason or f"Merged into {into}."
        merged = lesson._replace(status="retired", reason=reason, into=into, seen=())
        return self._put("merged", merged)

    def _existing(self, op: Op) -> Lesson:
        """The lesson that an `update` or `retire` means. It must be in the very layer."""
        elsewhere = meaning_of(op.key, op.repo, self._get)
        if own := self._get((op.repo, op.key)):
            return own
        if elsewhere:
            raise Refusal(
                "general-entry",
                f"{op.key} is a general lesson, shared by every repo. To {op.verb} it, add "
                f"--general. To differ in this repo alone: {_shadow_command(op)}",
            )
        said = f"There is no lesson {op.key} in {layer_name(op.repo)}"
        raise Refusal("unknown-key", said + self._hint(op))

    def _still_active(self, lesson: Lesson) -> Lesson:
        """The lesson at which a sighting counts: this one, or what it was merged into."""
        end = end_of(lesson, self._get)
        if not end.active:
            raise _retired(end)
        return end

    def _sighted(self, result: str, lesson: Lesson, op: Op) -> Outcome:
        is_new = op.sighting is not None and self._is_new(op.sighting, lesson, op.dated)
        if op.sighting and is_new:
            self._new_sightings[lesson.id].append(op.sighting)
        return self._put(result, lesson, is_new)

    def _is_new(self, sighting: Sighting, lesson: Lesson, is_dated: bool) -> bool:
        """Whether a sighting counts. A dated one does not if this plan was applied before."""
        if thread := sighting.thread:  # it counts once, however it is dated
            known = *lesson.seen, *self._new_sightings[lesson.id]
            return all(other.thread != thread for other in known)
        if not is_dated:
            return True
        if lesson.id not in self._on_file:
            self._on_file[lesson.id] = Counter(lesson.seen)
        self._given[lesson.id, sighting] += 1
        return self._given[lesson.id, sighting] > self._on_file[lesson.id][sighting]

    def _with_new_sightings(self, lesson: Lesson) -> Lesson:
        self._on_file.pop(lesson.id, None)
        new = self._new_sightings.pop(lesson.id, None)
        return lesson.with_sightings([*lesson.seen, *new]) if new else lesson


def _created(op: Op, values: Json) -> Lesson:
    type = values.get("type") or _implied_type(values)
    lesson = _with(Lesson(op.key, op.repo, "", type, default_level(type)), values)
    # Only a constraint can ask, and whoever wrote --ask meant it to.
    if "level" not in values and any(check.ask for check in lesson.checks):
        return lesson._replace(level="constraint")
    return lesson


def _implied_type(values: Json) -> str:
    if "terms" in values:
        return "term"
    if "symptom" in values:
        return "error"
    return "rule"


def _with(lesson: Lesson, values: Json, add_check: bool = False) -> Lesson:
    """A lesson with new values, once they have been found sound."""
    if values.get("rule", lesson.rule) is None:
        raise Refusal("schema", "The rule is empty. To drop a lesson, retire it.")
    defaults = Lesson._field_defaults | {"level": default_level(values.get("type") or lesson.type)}
    given = {name: value for name, value in values.items() if name != "check"}
    fields: Json = {name: value or defaults[name] for name, value in given.items()}
    if fields.get("checks"):
        fields["checks"] = tuple(dict.fromkeys(map(check_from, fields["checks"])))
    refuse_bad_globs(fields.get("paths", ()))
    new = lesson._replace(**fields)

    if add_check:
        more = check_from(values.get("check") or {})
        new = new._replace(checks=tuple(dict.fromkeys([*new.checks, more])))
    elif values.get("check"):
        new = new._replace(checks=checks_with(new, values["check"]))
    if (new.checks, new.paths) != (lesson.checks, lesson.paths):
        fresh = new._replace(checks=tuple(each for each in new.checks if each not in lesson.checks))
        rescoped = new if new.paths != lesson.paths else fresh
        if problems := [*idle_parts(rescoped), *check_problems(fresh)]:
            message = "\n  ".join(dict.fromkeys(problems))
            raise Refusal("bad-check" if fresh.checks else "bad-glob", f"{lesson.key}: {message}")
    return new


def _differs(lesson: Lesson, name: str, given: Any) -> bool:
    """Whether a value says something else than is on file. To fill a gap is not to differ."""
    stored = getattr(lesson, name)
    if not stored:
        return False
    if name in ("check", "checks"):
        each = [given] if name == "check" else given
        return not all(is_among(parts, lesson.checks) for parts in each)
    if isinstance(given, tuple):
        return not set(given) <= set(stored)
    return bool(given != stored)


def _different_words(lesson: Lesson, names: list[str], op: Op) -> Refusal:
    target = f"{lesson.key} {_layer_flag(lesson)}"
    flag_of = {field.name: field.flag for field in FIELDS} | {"rule": "--rule"}
    flags = " ".join(f"{flag_of[name]} …" for name in names if flag_of.get(name))
    where = layer_name(lesson.repo)
    lines = [
        f"{lesson.key} is already in {where}, and differs in: {', '.join(names)}.",
        f"\n{render_lesson(lesson.without_sightings())}\n",
        f"If it is the same lesson, seen again:  pitfalls add {target} --note 'your words'",
        f"If the lesson has changed:             pitfalls update {target} {flags or '…'}",
    ]
    if op.repo and not lesson.repo:
        lines.append(f"If this repo is an exception:          {_shadow_command(op)}")
    return Refusal("differs", "\n".join(lines))


def _retired(lesson: Lesson) -> Refusal:
    way_out = f"If it holds again: pitfalls update {lesson.key} {_layer_flag(lesson)} --restore"
    return Refusal("retired", f"{lesson.key} was retired: {lesson.reason}\n{way_out}")


def _layer_flag(lesson: Lesson) -> str:
    return f"--repo {shlex.quote(lesson.repo)}" if lesson.repo else "--general"


def _shadow_command(op: Op) -> str:
    return f"pitfalls add {op.key} 'the exception' --repo {shlex.quote(op.repo or '')}"
