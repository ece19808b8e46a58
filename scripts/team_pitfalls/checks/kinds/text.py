"""`--forbid-text`: fires on an added line, within the lesson's paths."""

from collections.abc import Iterator

from team_pitfalls.base import globs, regexes
from team_pitfalls.base.text import shorten
from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.kind import Cue, Kind
from team_pitfalls.git.file_change import FileChange, whole_file
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson


class ForbidText(Kind):
    label = "Forbid text"
    metavar = "REGEX"
    about = "An added line, within the lesson's paths."
    is_new = False
    scoped_by_paths = True
    is_in_history = True

    def validate(self, check: Check) -> None:
        for pattern in check.patterns:
            regexes.compiled(pattern)

    def example(self, text: str, check: Check) -> Action:
        return Action(changes=[whole_file("example", text)])

    def hits(self, check: Check, lesson: Lesson, action: Action) -> Iterator[Hit]:
        for change in action.changes:
            if change.added and is_in_scope(change.path, lesson):
                yield from _hits_in(change, check)

    def cues(self, check: Check, lesson: Lesson) -> Iterator[Cue]:
        return map(Cue.for_glob, lesson.paths or ("*",))

    def can_be_waived_in(self, path: str, check: Check, lesson: Lesson) -> bool:
        return is_in_scope(path, lesson)


def is_in_scope(path: str, lesson: Lesson) -> bool:
    """Whether a file is in the project, and within a lesson's paths if it has any."""
    return globs.matches(lesson.paths, path) if lesson.paths else not path.startswith("/")


def _hits_in(change: FileChange, check: Check) -> Iterator[Hit]:
    # One search of all the lines rules most patterns out.
    lines = change.added_text()
    patterns = [each for each in check.patterns if regexes.may_match_a_line(each, lines)]
    for number, line in change.added if patterns else ():
        for pattern in patterns:
            if regexes.search(pattern, line):
                # The line is not quoted: the check may exist because it holds a secret.
                what = f"adds a line matching {shorten(pattern, 80)}"
                yield Hit(what, change.path, number, subject=[line])
                break
