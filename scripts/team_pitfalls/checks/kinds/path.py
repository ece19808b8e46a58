"""`--forbid-path`: fires on a change to a matching file."""

from collections.abc import Iterator

from team_pitfalls.base import globs
from team_pitfalls.checks.action import Action, Cue, FileChange, Hit
from team_pitfalls.lessons.lesson import Check, Lesson


def validate(check: Check) -> None:
    for glob in check.patterns:
        globs.source(glob)


def example(text: str) -> Action:
    return Action(changes=[FileChange(text.removeprefix("./"))])


def hits(check: Check, lesson: Lesson, action: Action) -> Iterator[Hit]:
    for change in action.changes:
        if globs.matches(check.patterns, change.path):
            yield Hit("changes a protected file", change.path)


def cues(check: Check, lesson: Lesson) -> Iterator[Cue]:
    return (Cue("file", [[globs.literal_in(glob)]]) for glob in check.patterns)
