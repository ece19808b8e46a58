"""`--forbid-path`: fires on a change to a matching file."""

from collections.abc import Iterator

from team_pitfalls.base import globs
from team_pitfalls.checks.action import Action, Hit, changed_files
from team_pitfalls.checks.kind import Cue, Fact, Kind, cues_for_files
from team_pitfalls.git.file_change import FileChange, created_file
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson


class AboutFiles(Kind):
    """A kind whose patterns are globs."""

    metavar = "GLOB"

    def validate(self, check: Check) -> None:
        for glob in self.globs_in(check):
            globs.regex_of(glob)

    def why_idle(self, check: Check) -> str | None:
        return globs.why_idle(check.patterns)

    def covers(self, new: Check, old: Check) -> bool:
        return new.require == old.require and globs.surely_covers(new.patterns, old.patterns)

    def globs_in(self, check: Check) -> tuple[str, ...]:
        return check.patterns


class ForbidPath(AboutFiles):
    label = "Forbid path"
    about = "A change to such a file."
    is_new = False
    is_in_history = True

    def example(self, text: str, check: Check) -> Action:
        return Action(changes=[created_file(text.removeprefix("./"))])

    def hits(self, check: Check, lesson: Lesson, action: Action) -> Iterator[Hit]:
        for change in changed_files(check.patterns, action.changes):
            what = "changes a protected file"
            if check.conditions and change.is_created:
                what = "creates a file at a forbidden path"
            yield Hit(what, change.path, subject=[change.path], change=change)

    def cues(self, check: Check, lesson: Lesson) -> list[Cue]:
        return cues_for_files(check.patterns)

    def facts(self, check: Check) -> tuple[Fact, ...]:
        return "subject", "branch", "creation"


def protecting(paths: tuple[str, ...]) -> Check:
    """A check of this kind, for a constraint that is not on file."""
    return Check("path", paths)


def paths_in(example: str) -> list[str]:
    """The paths of an example that has several, with spaces between."""
    return [path.removeprefix("./") for path in example.split()]


def added_lines(change: FileChange, check: Check) -> list[str]:
    """What the regexes of a check on `--changing` see. Without any, the file is not read."""
    if check.values_of("matching") or check.values_of("unless"):
        return [line for _, line in change.added]
    return []
