"""What the kinds that look into files share: their scope, their waivers, and what is new."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import partial

from team_pitfalls.base import globs
from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.conditions import covers_file, meets_conditions
from team_pitfalls.checks.kind import READS_FILES, Fact, Kind
from team_pitfalls.checks.matches import FileMatches, find_new_matches, find_removed_matches
from team_pitfalls.checks.waivers import find_waived_lines
from team_pitfalls.git.file_change import FileChange, make_file_creation, make_file_deletion
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson

_MAX_CACHED_VERSIONS = 20_000
# The matches in each version of a file, by check, lesson key, path and hash of the text.
_MATCH_CACHE: dict[tuple[Check, str, str, int], list[Hit]] = {}


class ContentKind(Kind):
    """A kind that fires on a new match in a file."""

    scoped_by_paths = True
    is_in_history = True
    cost = READS_FILES
    matches_lines = False  # whether a match is a line, which a formatter may break or join

    @abstractmethod
    def find_matches(self, check: Check, path: str, text: str) -> Iterator[Hit]:
        """Every match in a file, whatever the conditions. Its subject starts with its text."""

    def may_gain_a_match(self, check: Check, lesson: Lesson, change: FileChange) -> bool:
        """Whether a change may add a match. This is a quick test that rules most files out."""
        return True

    def reads_file(self, path: str, check: Check, lesson: Lesson) -> bool:
        if path.startswith("/") or (lesson.paths and not globs.matches(lesson.paths, path)):
            return False
        return not check.has("in") or covers_file(check.get_condition_values("in"), path)

    def make_example_change(self, check: Check, path: str, text: str) -> FileChange:
        """The change that an example stands for: it adds the text, or with `--removed` drops it."""
        return (
            make_file_deletion(path, text)
            if check.has("removed")
            else make_file_creation(path, text)
        )

    def list_facts(self, check: Check) -> tuple[Fact, ...]:
        return "subject", "branch", "folder", "removal"

    def for_examples(self, check: Check) -> Check:
        conditions = tuple((name, values) for name, values in check.conditions if name != "in")
        return check._replace(conditions=conditions)

    def explain_out_of_scope(self, check: Check, lesson: Lesson) -> str | None:
        in_globs = check.get_condition_values("in")
        if in_globs and lesson.paths and globs.surely_disjoint(in_globs, lesson.paths):
            cause = f"no file is both --in {', '.join(in_globs)} and within the lesson's --path"
            return f"{cause}; add it to --path, or give the lesson none"
        return None

    def covers(self, new: Check, old: Check) -> bool:
        return super().covers(new, old) and new.has("removed") == old.has("removed")

    def get_scope_globs(self, check: Check, lesson: Lesson) -> Sequence[str]:
        """Globs that cover every file that the check reads. Empty means all files."""
        in_globs = check.get_condition_values("in")
        return in_globs if in_globs and "/" not in in_globs else lesson.paths

    def find_hits(self, check: Check, lesson: Lesson, action: Action) -> list[Hit]:
        find = partial(self._find_firing_matches, check, lesson.key)
        files = []
        suspects = []
        for change in action.changes:
            if self.reads_file(change.path, check, lesson):
                file = FileMatches(change, find)
                files.append(file)
                if action.is_in_focus(change) and self._is_suspect(check, lesson, change):
                    suspects.append(file)
        if check.has("removed"):
            return find_removed_matches(files)
        return find_new_matches(suspects, files, self.matches_lines)

    def read_ahead(self, check: Check, lesson: Lesson, change: FileChange) -> None:
        if self.reads_file(change.path, check, lesson) and self._is_suspect(check, lesson, change):
            has_matches = self._find_firing_matches(check, lesson.key, change.path, change.text)
            if has_matches and change.before:
                self._find_firing_matches(check, lesson.key, change.path, change.before.text)

    def _is_suspect(self, check: Check, lesson: Lesson, change: FileChange) -> bool:
        """Whether a changed file must be searched for new matches."""
        if check.has("removed"):
            return False
        return change.can_gain_text and self.may_gain_a_match(check, lesson, change)

    def _find_firing_matches(self, check: Check, key: str, path: str, text: str) -> list[Hit]:
        """The matches that meet the check's conditions. Each version is searched only once."""
        version = check, key, path, hash(text)
        if version not in _MATCH_CACHE:
            hits = self.find_matches(check, path, text) if text else ()
            firing = [hit for hit in hits if meets_conditions(check, hit, Action())]
            waived = find_waived_lines(key, text) if firing else set()
            if len(_MATCH_CACHE) >= _MAX_CACHED_VERSIONS:
                _MATCH_CACHE.clear()
            # Without `is_inside`, a hit does not keep its file's syntax tree in memory.
            _MATCH_CACHE[version] = [
                hit._replace(is_waived=hit.line in waived, is_inside=None) for hit in firing
            ]
        return _MATCH_CACHE[version]
