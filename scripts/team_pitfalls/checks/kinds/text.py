"""`--forbid-text`: fires on a new line that matches, within the lesson's paths."""

from collections.abc import Iterator

from team_pitfalls.base import regexes
from team_pitfalls.base.text import shorten
from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.kind import Cue, cues_for_files
from team_pitfalls.checks.kinds.content import AboutContent
from team_pitfalls.checks.waivers import waived_lines
from team_pitfalls.git.file_change import FileChange
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson


class ForbidText(AboutContent):
    label = "Forbid text"
    example_is = "Each line is matched alone."
    metavar = "REGEX"
    about = "An added line, within the lesson's paths."
    is_new = False
    matches_lines = True

    def validate(self, check: Check) -> None:
        for pattern in check.patterns:
            regexes.compiled(pattern)

    def example(self, text: str, check: Check) -> Action:
        return Action(changes=[self.example_change(check, "example", text)])

    def may_gain_a_match(self, check: Check, lesson: Lesson, change: FileChange) -> bool:
        if change.added and _patterns_that_may_match(check, change.added_text):
            return True
        return change.before is not None and bool(waived_lines(lesson.key, change.before.text))

    def find_matches(self, check: Check, path: str, text: str) -> Iterator[Hit]:
        patterns = _patterns_that_may_match(check, text)
        found: dict[int, Hit] = {}
        for pattern in patterns:
            # The line is not quoted: the check may exist because it holds a secret.
            what = f"adds a line matching {shorten(pattern, 80)}"
            for number, line in _find_lines_with(regexes.literal_in(pattern), text):
                if number not in found and regexes.search(pattern, line):
                    found[number] = Hit(what, path, number, subject=[line])
        return (found[number] for number in sorted(found))

    def cues(self, check: Check, lesson: Lesson) -> list[Cue]:
        return cues_for_files(self.scope(check, lesson))


def _patterns_that_may_match(check: Check, lines: str) -> list[str]:
    """One search of all the lines rules most patterns out."""
    return [pattern for pattern in check.patterns if regexes.may_match_a_line(pattern, lines)]


def _find_lines_with(literal: str, text: str) -> Iterator[tuple[int, str]]:
    """Each line that has some text, with its number. This spares splitting a large file."""
    number = 1
    start = 0
    while start < len(text) and (position := text.find(literal, start)) >= 0:
        number += text.count("\n", start, position)
        end = text.find("\n", position)
        end = len(text) if end < 0 else end
        yield number, text[text.rfind("\n", 0, position) + 1 : end]
        number += 1
        start = end + 1
