"""`--forbid-text`: fires on an added line, within the lesson's paths."""

from collections.abc import Iterator

from team_pitfalls.base import globs, regexes
from team_pitfalls.base.text import shorten
from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.kind import Cue, Kind
from team_pitfalls.git.file_change import FileChange, unnumbered
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson

_EVERY_FILE = ("*",)


class ForbidText(Kind):
    label = "Forbid text"
    metavar = "REGEX"
    about = "an added line, within the entry's paths."
    scoped_by_paths = True

    def validate(self, check: Check) -> None:
        for pattern in check.patterns:
            regexes.compiled(pattern)

    def example(self, text: str) -> Action:
        return Action(changes=[FileChange("example", unnumbered(text))])

    def hits(self, check: Check, lesson: Lesson, action: Action) -> Iterator[Hit]:
        for change in action.changes:
            if change.added and globs.matches(lesson.paths or _EVERY_FILE, change.path):
                yield from _hits_in(change, check)

    def cues(self, check: Check, lesson: Lesson) -> Iterator[Cue]:
        return map(Cue.for_glob, lesson.paths or _EVERY_FILE)

    def globs_in(self, check: Check) -> tuple[str, ...]:
        return _EVERY_FILE


def _hits_in(change: FileChange, check: Check) -> Iterator[Hit]:
    for number, line in change.added:
        for pattern in check.patterns:
            if regexes.search(pattern, line):
                # The line is not quoted: the check may exist because it holds a secret.
                yield Hit(f"adds a line matching {shorten(pattern, 80)}", change.path, number)
                break
