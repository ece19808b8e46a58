"""The ladder: which lessons are due to move up, and the writes that move one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.times import parse_time
from team_pitfalls.lessons.lesson import CONTENT, LEVELS, Lesson, Repo, strength
from team_pitfalls.lessons.sighting import FIRED
from team_pitfalls.store.finding import PROJECT, TEAM
from team_pitfalls.store.settings import Promotion
from team_pitfalls.store.view import View

GENERAL = "general"


class Due(NamedTuple):
    """`to` is a level, or the general layer."""

    key: str
    repo: Repo
    to: str

    def __str__(self) -> str:
        name = f"{self.key} ({self.repo})" if self.repo else self.key
        step = "move to the general layer" if self.to == GENERAL else f"become a {self.to}"
        return f"{name} is due to {step}"


def recurs(lesson: Lesson, now: datetime, bar: Promotion) -> bool:
    """Whether a lesson keeps coming back across tasks, since it last moved up."""
    if len(lesson.seen) < bar.times:
        return False
    promoted = parse_time(lesson.promoted or "0001-01-01")
    tasks = []
    for sighting in lesson.seen:
        at = parse_time(sighting.at)
        # A check that fired may have been wrong.
        if at > promoted and now - at <= timedelta(days=bar.days) and sighting.note != FIRED:
            tasks.append(sighting.task)
    return len(tasks) >= bar.times and len(set(tasks)) >= bar.tasks


def due_here(view: View, now: datetime) -> list[Due]:
    """What is due among the lessons that a repo sees. The view must have every layer."""
    found = []
    for base in view.scope.bases:
        lessons = [lesson for lesson in view.stored if lesson.stored_in == base.kind]
        due = [*_due_to_rise(lessons, now, base.settings.promote), *_shared(lessons)]
        found += [each for each in due if view.scope.repo is None or each.repo in base.stack]
    return found


def promotion(view: View, lesson: Lesson, to: str | None, check: Json, now: datetime) -> list[Json]:
    """The plan that moves a lesson up: as far as `to`, or to where it is due, or by one level."""
    if not lesson.in_force:
        raise Refusal("usage", f"{lesson.key} is retired or a request, so it is never loaded.")
    higher = LEVELS[strength(lesson.level) + 1 :]
    if to is None:
        due = [each.to for each in due_here(view, now) if each.key == lesson.key]
        to = next(iter([*due, *higher]), None)

    if to == GENERAL and lesson.repo:
        return _to_general(view, lesson)
    if to not in higher:
        hint = " To share it with every repo: --to general" if lesson.repo else ""
        raise Refusal("usage", f"{lesson.key} is a {lesson.level} here already.{hint}")
    if to == "constraint" and not (lesson.check or check):
        flags = "--forbid-command 'npm install' --catches 'npm install' --allows 'pnpm install'"
        said = f"A constraint needs a check that stops the mistake. For example:\n  {flags}"
        raise Refusal("needs-check", said)

    line: Json = {"op": "update", "key": lesson.key, "repo": lesson.repo, "level": to}
    if check:
        line["check"] = check
    return [line]


def _due_to_rise(lessons: Iterable[Lesson], now: datetime, bar: Promotion) -> Iterator[Due]:
    for lesson in lessons:
        highest = "constraint" if lesson.type == "rule" else "directive"
        can_rise = lesson.in_force and strength(lesson.level) < strength(highest)
        if can_rise and recurs(lesson, now, bar):
            yield Due(lesson.key, lesson.repo, LEVELS[strength(lesson.level) + 1])


def _shared(lessons: Iterable[Lesson]) -> Iterator[Due]:
    """The keys that several repos have, and the general layer never had."""
    holders = defaultdict(list)
    for lesson in lessons:
        if lesson.active or lesson.repo is None:
            holders[lesson.key].append(lesson.repo)
    for key, repos in holders.items():
        if len(repos) > 1 and None not in repos:
            yield Due(key, repos[0], GENERAL)


def _to_general(view: View, lesson: Lesson) -> list[Json]:
    """Copies that say the same merge into the general lesson. One that differs is a shadow."""
    if lesson.stored_in == PROJECT and view.scope.base(TEAM):
        said = (
            f"{lesson.key} is this project's own. Record it anew under another key, with --general"
        )
        raise Refusal("usage", f"{said}, to give it to the team's other repos.")
    namesakes = [each for each in view.with_key(lesson.key) if each.stored_in == lesson.stored_in]
    if any(other.repo is None for other in namesakes):
        said = f"The general layer has {lesson.key} already. Change it with: pitfalls update"
        raise Refusal("exists", f"{said} {lesson.key} --general")

    content = {name: value for name, value in lesson.to_json().items() if name in CONTENT and value}
    plan = [{"key": lesson.key, "repo": None, **content, "at": None}]
    for other in namesakes:
        if _essence(other) == _essence(lesson):
            merge = {"op": "retire", "key": other.key, "repo": other.repo, "into": other.key}
            plan.append(merge | {"reason": "Moved to the general layer."})
    return plan


def _essence(lesson: Lesson) -> tuple[object, ...]:
    return lesson.active, lesson.rule, lesson.level, lesson.paths, lesson.checks
