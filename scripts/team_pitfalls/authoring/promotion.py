"""The ladder: which lessons are due to move up, and the writes that move one."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from team_pitfalls.base.refusal import Refusal
from team_pitfalls.lessons.lesson import CONTENT, LEVELS, Json, Lesson, parse_time
from team_pitfalls.store.settings import Promotion
from team_pitfalls.store.view import View

GENERAL = "general"


class Due(NamedTuple):
    """`to` is a level, or the general layer."""

    key: str
    repo: str | None
    to: str

    def __str__(self) -> str:
        step = "move to the general layer" if self.to == GENERAL else f"become a {self.to}"
        return f"{self.key}{f' ({self.repo})' if self.repo else ''} is due to {step}"


def recurs(lesson: Lesson, now: datetime, bar: Promotion) -> bool:
    """Whether a lesson keeps coming back across tasks, since it last moved up."""
    if len(lesson.seen) < bar.times:
        return False
    times = ((parse_time(seen.at), seen.task) for seen in lesson.seen)
    since = parse_time(lesson.promoted or "0001-01-01")
    tasks = [task for at, task in times if at > since and now - at <= timedelta(days=bar.days)]
    return len(tasks) >= bar.times and len(set(tasks)) >= bar.tasks


def due(lessons: Iterable[Lesson], now: datetime, bar: Promotion) -> list[Due]:
    """What is due, among the lessons of every layer."""
    found, holders = [], defaultdict(list)
    for lesson in lessons:
        if lesson.active or lesson.repo is None:
            holders[lesson.key].append(lesson.repo)
        can_rise = lesson.level == "consider" or (lesson.level, lesson.type) == (
            "directive",
            "rule",
        )
        if lesson.in_force and can_rise and recurs(lesson, now, bar):
            found.append(Due(lesson.key, lesson.repo, LEVELS[LEVELS.index(lesson.level) + 1]))
    shared = {key: repos for key, repos in holders.items() if len(repos) > 1 and None not in repos}
    return found + [Due(key, repo, GENERAL) for key, repos in shared.items() for repo in repos[:1]]


def due_here(view: View, now: datetime) -> list[Due]:
    """What is due among the lessons that a repo sees. The view must have every layer."""
    found = due(view.stored, now, view.scope.settings.promote)
    return [d for d in found if view.scope.repo is None or d.repo in (view.scope.repo, None)]


def promotion(view: View, lesson: Lesson, to: str | None, check: Json, now: datetime) -> list[Json]:
    """The plan that moves a lesson up: as far as `to`, or to where it is due, or by one level."""
    if not lesson.in_force:
        raise Refusal("usage", f"{lesson.key} is retired or a request, so it is never loaded.")
    steps = [d.to for d in due_here(view, now) if d.key == lesson.key]
    higher = LEVELS[LEVELS.index(lesson.level) + 1 :]
    to = to or next(iter([*steps, *higher]), None)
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
    return [line | ({"check": check} if check else {})]


def _to_general(view: View, lesson: Lesson) -> list[Json]:
    """Copies that say the same merge into the general lesson. One that differs is a shadow."""
    if any(other.id == (None, lesson.key) for other in view.stored):
        said = f"The general layer has {lesson.key} already. Change it with: pitfalls update"
        raise Refusal("exists", f"{said} {lesson.key} --general")

    def essence(each: Lesson) -> tuple[object, ...]:
        return each.key, each.active, each.rule, each.level, each.paths, each.check

    content = {name: value for name, value in lesson.to_json().items() if name in CONTENT and value}
    merge = {"op": "retire", "key": lesson.key, "into": lesson.key}
    merge["reason"] = "Moved to the general layer."
    copies = [other for other in view.stored if essence(other) == essence(lesson)]
    general = {"key": lesson.key, "repo": None, **content, "at": None}
    return [general, *({**merge, "repo": copy.repo} for copy in copies)]
