"""`--forbid-path`: fires on a change to a matching file."""

from collections.abc import Iterator

from team_pitfalls.base import globs
from team_pitfalls.checks.action import Action, Change, Cue, Hit
from team_pitfalls.lessons.lesson import Check, Entry


def validate(check: Check) -> None:
    for glob in check.patterns:
        globs.source(glob)


def example(text: str) -> Action:
    return Action(changes=[Change(text.removeprefix("./"))])


def hits(check: Check, entry: Entry, action: Action) -> Iterator[Hit]:
    for change in action.changes:
        if globs.matches(check.patterns, change.path):
            yield Hit("changes a protected file", change.path)


def cues(check: Check, entry: Entry) -> Iterator[Cue]:
    return (Cue("file", [[globs.literal_in(glob)]]) for glob in check.patterns)
