"""What a person should look at in the lessons on file. Each is a fact, with the way to mend it."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base.text import counted
from team_pitfalls.base.times import parse_time
from team_pitfalls.checks.judge import hits_of
from team_pitfalls.checks.kinds import kind_of
from team_pitfalls.checks.proof import why_broken
from team_pitfalls.git.facts import last_changed
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.lessons.sighting import FIRED
from team_pitfalls.reflect.stale import Stale, find_stale, list_own_lessons
from team_pitfalls.reflect.update_command import start_update
from team_pitfalls.store.view import View

_MISSING_PHRASES = "missing-phrases"


class Finding(NamedTuple):
    """The message ends with the command that mends it."""

    kind: str
    keys: list[str]
    message: str

    @property
    def asks_for_phrases(self) -> bool:
        return self.kind == _MISSING_PHRASES


def attention(view: View) -> list[Finding]:
    """What has gone stale, clashes, or will not be found."""
    found = list(_clashes(view.in_force))
    project = view.scope.project
    own = list_own_lessons(view)
    if doubt := view.doubt:
        found.append(Finding("repo-name", [], doubt))
    if project and own and not view.scope.named:
        found += map(_describe_stale, find_stale(own, project))
        found += _changed_sources(own, project)
    if keys := [lesson.key for lesson in view.in_force if lesson.lacks_phrases]:
        said = f"{counted(len(keys), 'lesson')} loaded by relevance, with no phrases to be found by"
        found.append(
            Finding(_MISSING_PHRASES, keys, f"{said}; have an agent run: pitfalls reflect")
        )
    return found


def _clashes(lessons: list[Lesson]) -> Iterator[Finding]:
    """Two checks that each fire on what the other allows."""
    checked = [(each, check) for each in lessons for check in each.checks if not why_broken(check)]
    for (one, first), (other, second) in combinations(checked, 2):
        can_meet = not one.paths or not other.paths or set(one.paths) & set(other.paths)
        if one is other or first.kind != second.kind or not can_meet:
            continue
        if _forbids(one, first, second) and _forbids(other, second, first):
            said = f"{one.key} and {other.key} each forbid what the other allows"
            way_out = f"pitfalls retire {one.key} --reason 'It contradicts {other.key}.'"
            yield Finding("contradiction", [one.key, other.key], f"{said}; drop one: {way_out}")


def _forbids(lesson: Lesson, check: Check, other: Check) -> bool:
    if check.values_of("on_branch") or check.values_of("in"):
        return False  # an example cannot show that it would
    with suppress(ValueError):
        examples = (kind_of(check).example(text, other) for text in other.allows)
        return any(any(hits_of(check, lesson._replace(paths=()), each)) for each in examples)
    return False


def _describe_stale(stale: Stale) -> Finding:
    key = stale.lesson.key
    fate = f"is now {stale.new_name}" if stale.new_name else "does not exist"
    message = f"{key} names {stale.name}, which {fate}: {stale.command}"
    return Finding(f"missing-{stale.name.kind}", [key], message)


def _changed_sources(lessons: list[Lesson], project: Path) -> Iterator[Finding]:
    """A lesson is as new as its last sighting, or as the last time that its source was checked."""
    for source in sorted({lesson.source for lesson in lessons if lesson.source}):
        taken = [lesson for lesson in lessons if lesson.source == source]
        if not (project / source).exists():
            fact = f"{source}, the source of {counted(len(taken), 'lesson')}, is gone"
            way_out = f"{start_update(taken[0])} --unset source"
            yield Finding("missing-path", [lesson.key for lesson in taken], f"{fact}: {way_out}")
            continue
        changed = last_changed(project, source)
        note = f"Checked all the lessons from {source}."
        checked = [seen.at for lesson in taken for seen in lesson.seen if seen.note == note]
        if any(parse_time(time) >= changed for time in checked):
            continue
        keys = [lesson.key for lesson in taken if (_last_confirmed(lesson) or changed) < changed]
        if keys:
            message = (
                f"{source} has changed since {counted(len(keys), 'lesson')} came from it; go "
                f"through it again with `pitfalls reflect {shlex.quote(source)}`, or confirm them "
                f"all with: pitfalls add {keys[0]} --note {shlex.quote(note)}"
            )
            yield Finding("changed-source", keys, message)


def _last_confirmed(lesson: Lesson) -> datetime | None:
    times = [sighting.at for sighting in lesson.seen if sighting.note != FIRED]
    return parse_time(times[-1]) if times else None
