"""Promotion: which lessons are due for a higher level or the general layer, and the plan for it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.times import parse_time
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.layers.settings import Promotion
from team_pitfalls.knowledge.layers.view import View
from team_pitfalls.lessons.lesson import CONTENT, LEVELS, Lesson, Repo, get_level_strength
from team_pitfalls.lessons.sighting import FIRED
from team_pitfalls.state.places import PROJECT, TEAM

GENERAL = "general"


class Due(NamedTuple):
    """A promotion that is due. `to` is a level, or `GENERAL` for the general layer."""

    key: str
    repo: Repo
    to: str

    def __str__(self) -> str:
        name = f"{self.key} ({self.repo})" if self.repo else self.key
        step = "move to the general layer" if self.to == GENERAL else f"become a {self.to}"
        return f"{name} is due to {step}"


def keeps_recurring(lesson: Lesson, now: datetime, bar: Promotion) -> bool:
    """Whether a lesson keeps coming back across tasks, since it last moved up."""
    if len(lesson.seen) < bar.times:
        return False
    promoted = parse_time(lesson.promoted or "0001-01-01")
    tasks = []
    for sighting in lesson.seen:
        at = parse_time(sighting.at)
        is_recent = at > promoted and now - at <= timedelta(days=bar.days)
        # A firing does not count, because the check may have fired by mistake.
        if is_recent and sighting.note != FIRED:
            tasks.append(sighting.task)
    return len(tasks) >= bar.times and len(set(tasks)) >= bar.tasks


def find_due_promotions(view: View, now: datetime) -> list[Due]:
    """What is due among the lessons that a repo sees. The view must have every layer."""
    visible_due = []
    for base in view.scope.bases:
        lessons = [lesson for lesson in view.stored if lesson.stored_in == base.kind]
        due = [
            *_find_due_for_next_level(lessons, now, base.settings.promote),
            *_find_due_for_general(lessons),
        ]
        for candidate in due:
            if view.scope.repo is None or candidate.repo in base.stack:
                visible_due.append(candidate)
    return visible_due


def promotion(view: View, lesson: Lesson, to: str | None, check: Json, now: datetime) -> list[Json]:
    """The plan that moves a lesson up: as far as `to`, or to where it is due, or by one level."""
    if not lesson.in_force:
        raise Refusal("usage", f"{lesson.key} is retired or a request, so it is never loaded.")
    higher_levels = LEVELS[get_level_strength(lesson.level) + 1 :]
    if to is None:
        due_targets = [due.to for due in find_due_promotions(view, now) if due.key == lesson.key]
        if due_targets:
            to = due_targets[0]
        elif higher_levels:
            to = higher_levels[0]

    if to == GENERAL and (lesson.repo or is_copied_to_team(view.scope, lesson)):
        return _plan_move_to_general(view, lesson)
    if to not in higher_levels:
        hint = " To share it with every repo: --to general" if lesson.repo else ""
        raise Refusal("usage", f"{lesson.key} is a {lesson.level} here already.{hint}")
    if to == "constraint" and not (lesson.check or check):
        flags = "--forbid-command 'npm install' --catches 'npm install' --allows 'pnpm install'"
        message = f"A constraint needs a check that stops the mistake. For example:\n  {flags}"
        raise Refusal("needs-check", message)

    line: Json = {"op": "update", "key": lesson.key, "repo": lesson.repo, "level": to}
    if check:
        line["check"] = check
    return [line]


def is_copied_to_team(scope: Scope, lesson: Lesson) -> bool:
    """Whether a promotion to general copies it to the installed team, which clones may lack."""
    return lesson.stored_in == PROJECT and scope.base(TEAM) is not None and not scope.follower


def _find_due_for_next_level(
    lessons: Iterable[Lesson], now: datetime, threshold: Promotion
) -> Iterator[Due]:
    for lesson in lessons:
        highest = "constraint" if lesson.type == "rule" else "directive"
        strength = get_level_strength(lesson.level)
        can_rise = lesson.in_force and strength < get_level_strength(highest)
        if can_rise and keeps_recurring(lesson, now, threshold):
            yield Due(lesson.key, lesson.repo, LEVELS[strength + 1])


def _find_due_for_general(lessons: Iterable[Lesson]) -> Iterator[Due]:
    """The keys that several repos have, and the general layer never had."""
    repos_by_key = defaultdict(list)
    for lesson in lessons:
        if lesson.active or lesson.repo is None:
            repos_by_key[lesson.key].append(lesson.repo)
    for key, repos in repos_by_key.items():
        if len(repos) > 1 and None not in repos:
            yield Due(key, repos[0], GENERAL)


def _plan_move_to_general(view: View, lesson: Lesson) -> list[Json]:
    """Plan a general lesson, and merge each repo's equal copy into it.

    A copy that differs stays in its repo, where it shadows the general lesson.
    """
    home = TEAM if is_copied_to_team(view.scope, lesson) else lesson.stored_in
    namesakes = [match for match in view.find_all_with_key(lesson.key) if match.stored_in == home]
    if any(namesake.repo is None for namesake in namesakes):
        message = f"The general layer has {lesson.key} already. Change it with: pitfalls update"
        raise Refusal("exists", f"{message} {lesson.key} --general")

    content = {name: value for name, value in lesson.to_json().items() if name in CONTENT and value}
    plan = [{"key": lesson.key, "repo": None, **content, "at": None}]
    for namesake in namesakes:
        if _get_compared_fields(namesake) == _get_compared_fields(lesson):
            merge = {
                "op": "retire",
                "key": namesake.key,
                "repo": namesake.repo,
                "into": namesake.key,
            }
            plan.append(merge | {"reason": "Moved to the general layer."})
    return plan


def _get_compared_fields(lesson: Lesson) -> tuple[object, ...]:
    """Return the fields that must be equal for two lessons to count as copies."""
    return lesson.active, lesson.rule, lesson.level, lesson.paths, lesson.checks
