"""`--forbid-path`: fires on a change to a matching file."""

from collections.abc import Iterator

from team_pitfalls.base import globs
from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.kind import Cue, Kind
from team_pitfalls.git.file_change import FileChange
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson


class ForbidPath(Kind):
    label = "Forbid path"
    metavar = "GLOB"
    about = "a change to such a file."

    def validate(self, check: Check) -> None:
        for glob in check.patterns:
            globs.regex_of(glob)

    def example(self, text: str) -> Action:
        return Action(changes=[FileChange(text.removeprefix("./"))])

    def hits(self, check: Check, lesson: Lesson, action: Action) -> Iterator[Hit]:
        for change in action.changes:
            if globs.matches(check.patterns, change.path):
                yield Hit("changes a protected file", change.path)

    def cues(self, check: Check, lesson: Lesson) -> Iterator[Cue]:
        return map(Cue.for_glob, check.patterns)

    def covers(self, new: Check, old: Check) -> bool:
        return globs.surely_covers(new.patterns, old.patterns)

    def globs_in(self, check: Check) -> tuple[str, ...]:
        return check.patterns


def protecting(paths: tuple[str, ...]) -> Check:
    """A check of this kind, for a constraint that is not on file."""
    return Check("path", paths)
