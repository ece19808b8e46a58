"""What the kinds that look into files share: their scope, their waivers, and what is new."""

from abc import abstractmethod
from collections.abc import Iterator

from team_pitfalls.base import globs
from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.conditions import meets_conditions
from team_pitfalls.checks.kind import Kind
from team_pitfalls.checks.matches import FileMatches, find_new_matches
from team_pitfalls.checks.waivers import waived_lines
from team_pitfalls.git.file_change import FileChange
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson


class AboutContent(Kind):
    """A kind that fires on a new match in a file."""

    scoped_by_paths = True
    is_in_history = True
    is_slow = True
    matches_lines = False  # whether a match is a line, which a formatter may break or join

    @abstractmethod
    def find_matches(self, check: Check, path: str, text: str) -> Iterator[Hit]:
        """Every match in a file, whatever the conditions. Its subject starts with its text."""

    def may_gain_a_match(self, check: Check, lesson: Lesson, change: FileChange) -> bool:
        """A quick way to rule a file out."""
        return True

    def reads_file(self, path: str, check: Check, lesson: Lesson) -> bool:
        return globs.matches(lesson.paths, path) if lesson.paths else not path.startswith("/")

    def hits(self, check: Check, lesson: Lesson, action: Action) -> list[Hit]:
        def find(path: str, text: str) -> list[Hit]:
            hits = self.find_matches(check, path, text)
            firing = [hit for hit in hits if meets_conditions(check, hit, action)]
            waived = waived_lines(lesson.key, text) if firing else set()
            return [hit._replace(is_waived=hit.line in waived) for hit in firing]

        files = []
        suspects = []
        for change in action.changes:
            if self.reads_file(change.path, check, lesson):
                files.append(FileMatches(change, find))
                if change.can_gain_text and self.may_gain_a_match(check, lesson, change):
                    suspects.append(files[-1])
        return find_new_matches(suspects, files, self.matches_lines)
