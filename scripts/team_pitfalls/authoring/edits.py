"""What each write does to the lessons. Nothing here touches a file."""

import shlex
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from team_pitfalls.authoring.plan import Op, refuse_bad_globs
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.checks.judge import check_problems
from team_pitfalls.formats.render import render_lesson
from team_pitfalls.lessons.lesson import (
    LEVELS,
    Check,
    Json,
    Lesson,
    LessonId,
    Sighting,
    default_level,
    in_order,
    layer_name,
)


class Outcome(NamedTuple):
    """`result` is created, seen, updated, restored, retired, merged, deleted or unchanged."""

    result: str
    lesson: Lesson


class Draft:
    """Lessons as they will be after some writes.

    `stored` finds one on file; `hint` ends the message for a write whose lesson is not there.
    """

    def __init__(
        self, stored: Callable[[LessonId], Lesson | None], hint: Callable[[Op], str], now: str
    ) -> None:
        self._stored, self._hint, self._now = stored, hint, now
        self.changed: dict[LessonId, Lesson | None] = {}
        self._given: Counter[tuple[LessonId, Sighting]] = Counter()

    def apply(self, op: Op) -> Outcome:
        """Make one write, or refuse it."""
        return {"add": self._add, "update": self._update, "retire": self._retire}[op.verb](op)

    def _get(self, repo: str | None, key: str) -> Lesson | None:
        return self.changed[repo, key] if (repo, key) in self.changed else self._stored((repo, key))

    def _put(self, result: str, lesson: Lesson) -> Outcome:
        if lesson == self._get(*lesson.id):
            return Outcome("unchanged", lesson)
        self.changed[lesson.id] = lesson
        return Outcome(result, lesson)

    def _add(self, op: Op) -> Outcome:
        values = {name: value for name, value in op.values.items() if value}
        lesson, general = self._get(op.repo, op.key), self._get(None, op.key)
        if op.named and "rule" in values:
            general = None  # words for a named repo make a shadow
        if general and (not lesson or (general.active and not lesson.active and not lesson.into)):
            lesson = general
        if lesson is None and "rule" not in values:
            said = f"There is no entry {op.key}, and a new one needs its RULE"
            raise Refusal("unknown-key", said + self._hint(op))
        if lesson is None:
            return self._put("created", self._sighted(_created(op, values), op))
        lesson = self._successor(lesson)
        if lesson.key != op.key:
            return self._put("seen", self._sighted(lesson, op))
        if differing := [name for name in values if _differs(lesson, name, values[name])]:
            raise _different_words(lesson, differing, op)
        empty = {name: value for name, value in values.items() if not getattr(lesson, name)}
        return self._put("seen", self._sighted(_with(lesson, empty), op))

    def _update(self, op: Op) -> Outcome:
        lesson = self._existing(op)
        if not op.values and not op.restore:
            raise Refusal("usage", "Nothing to change. Name a field, as in: --rule 'new words'")
        if not lesson.active and not op.restore:
            raise _retired(lesson)
        new = _with(lesson, op.values)._replace(status="active", reason=None, into=None)
        if LEVELS.index(new.level) > LEVELS.index(lesson.level):
            new = new._replace(promoted=self._now)
        return self._put("updated" if lesson.active else "restored", new)

    def _retire(self, op: Op) -> Outcome:
        lesson = self._existing(op)
        if op.delete and op.into:
            raise Refusal("usage", "--delete erases and --into merges. Give one of them.")
        if op.delete:
            self.changed[lesson.id] = None
            return Outcome("deleted", lesson)
        if not op.into:
            if not op.reason:
                raise Refusal("usage", "Say why it no longer holds, with --reason.")
            return self._put("retired", lesson._replace(status="retired", reason=op.reason))
        target = self._merge_target(lesson, op.into)
        if not target or not target.active:
            said = f"{op.key} cannot be merged into {op.into}, which must be another active entry"
            raise Refusal("unknown-key", f"{said} of the same layer or the general one.")
        self._put("seen", target._replace(seen=in_order(target.seen + lesson.seen)))
        reason = op.reason or f"Merged into {op.into}."
        return self._put(
            "merged", lesson._replace(status="retired", reason=reason, into=op.into, seen=())
        )

    def _existing(self, op: Op) -> Lesson:
        lesson, general = self._get(op.repo, op.key), self._get(None, op.key)
        if lesson:
            return lesson
        if general:
            said = f"{op.key} is a general entry, shared by every repo. To {op.verb} it, add "
            said += f"--general. To differ in this repo alone: {_shadow_command(op)}"
            raise Refusal("general-entry", said)
        said = f"There is no entry {op.key} in {layer_name(op.repo)}"
        raise Refusal("unknown-key", said + self._hint(op))

    def _merge_target(self, lesson: Lesson, key: str) -> Lesson | None:
        found = (self._get(repo, key) for repo in (lesson.repo, None) if (repo, key) != lesson.id)
        return min(filter(None, found), key=lambda e: not e.active, default=None)

    def _successor(self, lesson: Lesson) -> Lesson:
        """The active lesson at which a sighting counts."""
        passed = set()
        while not lesson.active:
            passed.add(lesson.id)
            target = self._merge_target(lesson, lesson.into) if lesson.into else None
            if not target or target.id in passed:
                raise _retired(lesson)
            lesson = target
        return lesson

    def _sighted(self, lesson: Lesson, op: Op) -> Lesson:
        if op.sighting is None:
            return lesson
        self._given[lesson.id, op.sighting] += 1
        if op.dated and lesson.seen.count(op.sighting) >= self._given[lesson.id, op.sighting]:
            return lesson  # this plan has been applied before
        return lesson._replace(seen=in_order([*lesson.seen, op.sighting]))


def _created(op: Op, values: Json) -> Lesson:
    implied = "term" if "terms" in values else "error" if "symptom" in values else "rule"
    type = values.get("type", implied)
    return _with(Lesson(op.key, op.repo, "", type, default_level(type)), values)


def _with(lesson: Lesson, values: Json) -> Lesson:
    """A lesson with new values, once they have been found sound."""
    if values.get("rule", lesson.rule) is None:
        raise Refusal("schema", "The rule is empty. To drop an entry, retire it.")
    defaults = Lesson._field_defaults | {"level": default_level(values.get("type") or lesson.type)}
    values = {name: value or defaults[name] for name, value in values.items()}
    if parts := values.get("check"):
        kept = lesson.check and parts.get("kind", lesson.check.kind) == lesson.check.kind
        if not kept and "kind" not in parts:
            raise Refusal("bad-check", "Examples need a check, such as --forbid-command PATTERN.")
        values["check"] = (
            lesson.check._replace(**parts) if lesson.check and kept else Check(**parts)
        )
    refuse_bad_globs(values.get("paths", ()))
    new = lesson._replace(**values)
    for problem in check_problems(new) if "check" in values else ():
        raise Refusal("bad-check", f"{lesson.key}: {problem}")
    return new


def _differs(lesson: Lesson, name: str, value: Any) -> bool:
    stored = getattr(lesson, name)
    if stored and name == "check":
        return any(_differs(stored, part, value[part]) for part in value)
    return bool(stored) and (
        not set(value) <= set(stored) if type(value) is tuple else value != stored
    )


def _layer_flag(lesson: Lesson) -> str:
    return f"--repo {shlex.quote(lesson.repo)}" if lesson.repo else "--general"


def _shadow_command(op: Op) -> str:
    return f"pitfalls add {op.key} 'the exception' --repo {shlex.quote(op.repo or '')}"


def _different_words(lesson: Lesson, names: list[str], op: Op) -> Refusal:
    target = f"{lesson.key} {_layer_flag(lesson)}"
    flags = " ".join(f"--{name.removesuffix('s')} …" for name in names if name != "check")
    lines = [
        f"{lesson.key} is already in {layer_name(lesson.repo)}, and differs in: {', '.join(names)}.",
        f"\n{render_lesson(lesson._replace(seen=()))}\n",
        f"If it is the same lesson, seen again:  pitfalls add {target} --note 'your words'",
        f"If the lesson has changed:             pitfalls update {target} {flags or '…'}",
    ]
    if op.repo and not lesson.repo:
        lines.append(f"If this repo is an exception:          {_shadow_command(op)}")
    return Refusal("differs", "\n".join(lines))


def _retired(lesson: Lesson) -> Refusal:
    way_out = f"If it holds again: pitfalls update {lesson.key} {_layer_flag(lesson)} --restore"
    return Refusal("retired", f"{lesson.key} was retired: {lesson.reason}\n{way_out}")
