"""`--forbid-text`: fires on a new line that matches, within the lesson's paths."""

from collections.abc import Iterator

from team_pitfalls.base import regexes
from team_pitfalls.base.text import shorten
from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.kind import Cue, make_file_cues
from team_pitfalls.checks.kinds.content import ContentKind
from team_pitfalls.checks.waivers import find_waived_lines
from team_pitfalls.git.file_change import FileChange
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson


class ForbidText(ContentKind):
    label = "Forbid text"
    example_hint = "Each line is matched alone."
    metavar = "REGEX"
    about = "An added line, within the lesson's paths."
    plan_hint = "regexes"
    has_plain_form = True
    matches_lines = True

    def validate(self, check: Check) -> None:
        for pattern in check.patterns:
            regexes.compile_regex(pattern)

    def example(self, text: str, check: Check) -> Action:
        return Action(changes=[self.make_example_change(check, "example", text)])

    def may_gain_a_match(self, check: Check, lesson: Lesson, change: FileChange) -> bool:
        if change.added and _find_candidate_patterns(check, change.added_text):
            return True
        # Removing a waiver makes a match new, even though no line was added.
        return change.before is not None and bool(find_waived_lines(lesson.key, change.before.text))

    def find_matches(self, check: Check, path: str, text: str) -> Iterator[Hit]:
        patterns = _find_candidate_patterns(check, text)
        hits_by_line: dict[int, Hit] = {}
        for pattern in patterns:
            # The line is not quoted: the check may exist because it holds a secret.
            what = f"adds a line matching {shorten(pattern, 80)}"
            for number, line in _find_lines_with(regexes.find_required_literal(pattern), text):
                if number not in hits_by_line and regexes.search(pattern, line):
                    hits_by_line[number] = Hit(what, path, number, subject=[line])
        return (hits_by_line[number] for number in sorted(hits_by_line))

    def make_cues(self, check: Check, lesson: Lesson) -> list[Cue]:
        words = [regexes.find_required_literal(pattern) for pattern in check.patterns]
        return make_file_cues(self.get_scope_globs(check, lesson), words=words)


def _find_candidate_patterns(check: Check, lines: str) -> list[str]:
    """One search of all the lines rules most patterns out."""
    return [pattern for pattern in check.patterns if regexes.may_match_a_line(pattern, lines)]


def _find_lines_with(literal: str, text: str) -> Iterator[tuple[int, str]]:
    """Yield the number and text of each line with a literal, without splitting a large file."""
    number = 1
    start = 0
    while start < len(text):
        position = text.find(literal, start)
        if position < 0:
            return
        number += text.count("\n", start, position)
        line_start = text.rfind("\n", 0, position) + 1
        line_end = text.find("\n", position)
        if line_end < 0:
            line_end = len(text)
        yield number, text[line_start:line_end]
        number += 1
        start = line_end + 1
