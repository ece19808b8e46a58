"""Problems with the stored lessons that a person should look at, each with a way to fix it."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base.text import format_count
from team_pitfalls.base.times import parse_time
from team_pitfalls.checks.judge import find_hits
from team_pitfalls.checks.kinds import get_kind
from team_pitfalls.checks.proof import explain_broken_check
from team_pitfalls.git.facts import find_last_change_time
from team_pitfalls.knowledge.layers.view import View
from team_pitfalls.knowledge.stale.inventory import Inventory
from team_pitfalls.knowledge.stale.stale import Stale, find_stale
from team_pitfalls.knowledge.stale.update_command import format_update_prefix
from team_pitfalls.knowledge.stale.warnings import list_own_lessons
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.lessons.sighting import FIRED


class Finding(NamedTuple):
    """A problem with some lessons. The message ends with the command that fixes it."""

    kind: str
    keys: list[str]
    message: str


class _LessonCheck(NamedTuple):
    """A lesson with one of its checks."""

    lesson: Lesson
    check: Check


def find_problems(view: View) -> list[Finding]:
    """Find lessons that have expired, are stale or contradict each other."""
    findings = list(_find_contradictions(view.in_force))
    project = view.scope.project
    own_lessons = list_own_lessons(view.in_force, view.scope)
    if doubt := view.doubt:
        findings.append(Finding("repo-name", [], doubt))
    for lesson in view.stored:
        if lesson.active and lesson.expired and lesson.repo in view.scope.layers:
            way_out = f"retire it, or: {format_update_prefix(lesson)} --until DATE"
            message = f"{lesson.key} expired after {lesson.until}; {way_out}"
            findings.append(Finding("expired", [lesson.key], message))
    if project and own_lessons and not view.scope.named:
        findings += map(_describe_stale, find_stale(own_lessons, Inventory(project)))
        findings += _find_changed_sources(own_lessons, project)
    return findings


def _find_contradictions(lessons: list[Lesson]) -> Iterator[Finding]:
    """Find pairs of checks in which each fires on an example that the other allows."""
    working_checks = []
    for lesson in lessons:
        for check in lesson.checks:
            if not explain_broken_check(check):
                working_checks.append(_LessonCheck(lesson, check))

    for first, second in combinations(working_checks, 2):
        if _are_contradictory(first, second):
            first_key, second_key = first.lesson.key, second.lesson.key
            fact = f"{first_key} and {second_key} each forbid what the other allows"
            way_out = f"pitfalls retire {first_key} --reason 'It contradicts {second_key}.'"
            yield Finding("contradiction", [first_key, second_key], f"{fact}; drop one: {way_out}")


def _are_contradictory(first: _LessonCheck, second: _LessonCheck) -> bool:
    if first.lesson is second.lesson or first.check.kind != second.check.kind:
        return False
    both_have_paths = first.lesson.paths and second.lesson.paths
    if both_have_paths and set(first.lesson.paths).isdisjoint(second.lesson.paths):
        return False
    if not _forbids_allowed_example(first.lesson, first.check, second.check):
        return False
    return _forbids_allowed_example(second.lesson, second.check, first.check)


def _forbids_allowed_example(lesson: Lesson, check: Check, other_check: Check) -> bool:
    """Whether `check` fires on an example that `other_check` allows."""
    if check.get_condition_values("on_branch") or check.get_condition_values("in"):
        return False  # An example cannot show whether these conditions would hold.
    with suppress(ValueError):
        for text in other_check.allows:
            example = get_kind(check).example(text, other_check)
            if any(find_hits(check, lesson._replace(paths=()), example)):
                return True
    return False


def _describe_stale(stale: Stale) -> Finding:
    key = stale.lesson.key
    message = f"{key} names {stale.name}, which {stale.fate}: {stale.command}"
    return Finding(f"missing-{stale.name.kind}", [key], message)


def _find_changed_sources(lessons: list[Lesson], project: Path) -> Iterator[Finding]:
    """Find source files that are gone, or that changed after their lessons were confirmed.

    A lesson is confirmed by its last sighting, or by a note that its whole source was checked.
    """
    for source in sorted({lesson.source for lesson in lessons if lesson.source}):
        from_source = [lesson for lesson in lessons if lesson.source == source]
        if not (project / source).exists():
            fact = f"{source}, the source of {format_count(len(from_source), 'lesson')}, is gone"
            way_out = f"{format_update_prefix(from_source[0])} --unset source"
            keys = [lesson.key for lesson in from_source]
            yield Finding("missing-path", keys, f"{fact}: {way_out}")
            continue

        changed_at = find_last_change_time(project, source)
        note = f"Checked all the lessons from {source}."
        check_times = []
        for lesson in from_source:
            check_times += [sighting.at for sighting in lesson.seen if sighting.note == note]
        if any(parse_time(time) >= changed_at for time in check_times):
            continue

        keys = []
        for lesson in from_source:
            confirmed_at = _find_last_confirmation(lesson)
            if confirmed_at and confirmed_at < changed_at:
                keys.append(lesson.key)
        if keys:
            message = (
                f"{source} has changed since {format_count(len(keys), 'lesson')} came from it; go "
                f"through it again with `pitfalls reflect {shlex.quote(source)}`, or confirm them "
                f"all with: pitfalls add {keys[0]} --note {shlex.quote(note)}"
            )
            yield Finding("changed-source", keys, message)


def _find_last_confirmation(lesson: Lesson) -> datetime | None:
    times = [sighting.at for sighting in lesson.seen if sighting.note != FIRED]
    return parse_time(times[-1]) if times else None
