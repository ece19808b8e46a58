"""What the kinds that look into files share: their scope, their waivers, and what is new."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import partial

from team_pitfalls.base import globs
from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.conditions import meets_conditions
from team_pitfalls.checks.conditions.folder import covers_file
from team_pitfalls.checks.kind import READS_FILES, Fact, Kind
from team_pitfalls.checks.matches import FileMatches, find_new_matches, find_removed_matches
from team_pitfalls.checks.waivers import waived_lines
from team_pitfalls.git.file_change import FileChange, created_file, deleted_file
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson

_MAX_VERSIONS = 20_000
_FOUND: dict[tuple[Check, str, str, int], list[Hit]] = {}


class AboutContent(Kind):
    """A kind that fires on a new match in a file."""

    scoped_by_paths = True
    is_in_history = True
    cost = READS_FILES
    matches_lines = False  # whether a match is a line, which a formatter may break or join

    @abstractmethod
    def find_matches(self, check: Check, path: str, text: str) -> Iterator[Hit]:
        """Every match in a file, whatever the conditions. Its subject starts with its text."""

    def may_gain_a_match(self, check: Check, lesson: Lesson, change: FileChange) -> bool:
        """A quick way to rule a file out."""
        return True

    def reads_file(self, path: str, check: Check, lesson: Lesson) -> bool:
        if path.startswith("/") or (lesson.paths and not globs.matches(lesson.paths, path)):
            return False
        return not check.has("in") or covers_file(check.values_of("in"), path)

    def example_change(self, check: Check, path: str, text: str) -> FileChange:
        """With `--removed`, an example is what was there."""
        return deleted_file(path, text) if check.has("removed") else created_file(path, text)

    def facts(self, check: Check) -> tuple[Fact, ...]:
        return "subject", "branch", "folder", "removal"

    def for_examples(self, check: Check) -> Check:
        conditions = tuple(condition for condition in check.conditions if condition[0] != "in")
        return check._replace(conditions=conditions)

    def why_out_of_scope(self, check: Check, lesson: Lesson) -> str | None:
        own = check.values_of("in")
        if own and lesson.paths and globs.surely_disjoint(own, lesson.paths):
            cause = f"no file is both --in {', '.join(own)} and within the lesson's --path"
            return f"{cause}; add it to --path, or give the lesson none"
        return None

    def is_misread_by_release_2(self, check: Check) -> bool:
        return check.has("in")

    def covers(self, new: Check, old: Check) -> bool:
        return super().covers(new, old) and new.has("removed") == old.has("removed")

    def scope(self, check: Check, lesson: Lesson) -> Sequence[str]:
        """Globs that cover each file that it reads. With none, that is any."""
        own = check.values_of("in")
        return own if own and "/" not in own else lesson.paths

    def hits(self, check: Check, lesson: Lesson, action: Action) -> list[Hit]:
        find = partial(self._find_firing, check, lesson.key)
        files = []
        suspects = []
        for change in action.changes:
            if self.reads_file(change.path, check, lesson):
                files.append(FileMatches(change, find))
                if action.is_about(change) and self._is_suspect(check, lesson, change):
                    suspects.append(files[-1])
        if check.has("removed"):
            return find_removed_matches(files)
        return find_new_matches(suspects, files, self.matches_lines)

    def read_ahead(self, check: Check, lesson: Lesson, change: FileChange) -> None:
        if self.reads_file(change.path, check, lesson) and self._is_suspect(check, lesson, change):
            has_matches = self._find_firing(check, lesson.key, change.path, change.text)
            if has_matches and change.before:
                self._find_firing(check, lesson.key, change.path, change.before.text)

    def _is_suspect(self, check: Check, lesson: Lesson, change: FileChange) -> bool:
        if check.has("removed"):
            return False
        return change.can_gain_text and self.may_gain_a_match(check, lesson, change)

    def _find_firing(self, check: Check, key: str, path: str, text: str) -> list[Hit]:
        """The matches that meet the conditions on a match. Each version is searched only once."""
        version = check, key, path, hash(text)
        if version not in _FOUND:
            hits = self.find_matches(check, path, text) if text else ()
            firing = [hit for hit in hits if meets_conditions(check, hit, Action())]
            waived = waived_lines(key, text) if firing else set()
            if len(_FOUND) >= _MAX_VERSIONS:
                _FOUND.clear()
            # Without `is_inside`, a hit does not keep its file's syntax tree in memory.
            _FOUND[version] = [
                hit._replace(is_waived=hit.line in waived, is_inside=None) for hit in firing
            ]
        return _FOUND[version]
