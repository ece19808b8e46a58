"""The warning beside a lesson that names something which the project has lost.

Finding that out starts Git, so each lesson's answer is cached with its *witnesses*: the few files
on which it depends. A hook then only looks at those.
"""

import os
import re
from collections.abc import Iterable

from team_pitfalls.base.disk import stamp
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.system import start_detached
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.lessons.lesson import Lesson, LessonId
from team_pitfalls.state.folder import hash_to_name
from team_pitfalls.state.freshness import make_cache_key
from team_pitfalls.state.places import PROJECT

Warnings = dict[LessonId, str]

WAIT_SECONDS = 1.5  # Searching a long history can take longer than an agent should wait.
_MAX_CACHED = 5000
_MAY_NAME_SOMETHING = r"[./]\w|\w/|`|\b(?:make|npm|pnpm|yarn|bun) "
_POSTPONED = {"warning": "", "files": {}, "stamps": {}, "is_postponed": True}


def list_own_lessons(lessons: Iterable[Lesson], scope: Scope) -> list[Lesson]:
    """The lessons that are about this very project. A general one of the team's is about none."""
    return [lesson for lesson in lessons if lesson.in_force and _is_about_project(lesson, scope)]


def describe_stale(
    scope: Scope, lessons: Iterable[Lesson], seconds: float | None = None
) -> Warnings:
    """Return each stale lesson's warning. A search that takes over `seconds` goes on detached."""
    if not scope.project or scope.named:
        return {}
    by_cache_key = {
        make_cache_key(repr((lesson.id, lesson.rule, lesson.paths, lesson.checks)).encode()): lesson
        for lesson in filter(_may_name_something, list_own_lessons(lessons, scope))
    }
    if not by_cache_key:
        return {}
    name = f"cache/stale-{hash_to_name(str(scope.project))}.json"
    cache = scope.state.load(name)
    outdated = {
        key: lesson
        for key, lesson in by_cache_key.items()
        if key not in cache or not _still_holds(cache[key], str(scope.project), seconds)
    }
    if outdated:
        cache |= _examine_within(scope, outdated, seconds)
        scope.state.save(name, dict(list(cache.items())[-_MAX_CACHED:]))
    warnings = {lesson.id: cache[key]["warning"] for key, lesson in by_cache_key.items()}
    return {id: warning for id, warning in warnings.items() if warning}


def _is_about_project(lesson: Lesson, scope: Scope) -> bool:
    if lesson.repo:
        return lesson.repo in scope.layers
    return lesson.stored_in == PROJECT and not scope.follower


def _may_name_something(lesson: Lesson) -> bool:
    return bool(lesson.paths or lesson.checks or re.search(_MAY_NAME_SOMETHING, lesson.rule))


def _still_holds(answer: Json, project: str, seconds: float | None) -> bool:
    if answer.get("is_postponed"):
        return seconds is not None
    files, stamps = answer["files"].items(), answer["stamps"].items()
    has_same_files = all(os.path.lexists(f"{project}/{path}") == was for path, was in files)
    return has_same_files and all(stamp(f"{project}/{path}") == old for path, old in stamps)


def _examine_within(scope: Scope, lessons: dict[str, Lesson], seconds: float | None) -> Json:
    # Most hooks find every answer in the cache.
    from threading import Thread

    from team_pitfalls.knowledge.stale.witnesses import examine

    answers: Json = {}
    project = scope.require_project()
    search = Thread(target=lambda: answers.update(examine(lessons, project)), daemon=True)
    search.start()
    search.join(seconds)
    if search.is_alive():
        start_detached(["list"], str(scope.cwd))
    return dict.fromkeys(lessons, _POSTPONED) | answers
