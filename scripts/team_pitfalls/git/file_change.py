"""A change to one file, and the one meaning of "new", for a commit, a shell line or an editor.

Something is new if the file has it more often afterwards than before. So a second copy of an old
line is new, and a line that is kept is not, even if it has moved or its line end has changed.

What Git brought in meanwhile is not new either. In a merge, for one line:

    our side    common ancestor    their side    expected    the result    new
    1           0                  1             2           3             1
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from operator import or_

from team_pitfalls.git.content import Content, are_same

AddedLine = tuple[int, str]  # its number in the new file, and its text
Step = tuple[Content | None, Content | None]  # from one version of a file to another

# Group 1 is our side of a conflict, and group 2 is theirs.
_CONFLICT_BLOCK = r"(?ms)^<{7} [^\n]*\n(.*?)(?:^\|{7}.*?)?^={7}\n(.*?)^>{7} [^\n]*\n?"


class FileChange:
    """A file by its path from the project's root. A version is None where it does not exist.

    `brought` has the steps that others made, and that a merge, pull or checkout brought in.
    """

    def __init__(
        self,
        path: str,
        before: Content | None,
        after: Content | None,
        brought: Sequence[Step] = (),
    ) -> None:
        self.path = path
        self.before = before
        self.after = after
        self.brought = brought

    @property
    def is_created(self) -> bool:
        """Whether it is created, or renamed to this path."""
        return self.before is None and self.after is not None

    @property
    def is_deleted(self) -> bool:
        """Whether it is deleted, or renamed away."""
        return self.after is None

    @property
    def text(self) -> str:
        """Its text afterwards."""
        return self.after.text if self.after else ""

    @cached_property
    def is_unchanged(self) -> bool:
        """Whether it ends as it began, or just as Git brought it."""
        versions = [self.before, *(new for _, new in self.brought)]
        return any(are_same(version, self.after) for version in versions)

    @cached_property
    def is_own(self) -> bool:
        """Whether it changed, and a merge of two sides' changes does not explain that."""
        if self.is_unchanged:
            return False
        for old, new in self.brought:
            if not are_same(old, new) and not are_same(old, self.before):
                return False
        return True

    @cached_property
    def is_unreadable(self) -> bool:
        """Whether it has changed, and a version of it is too large to compare, or lies in LFS."""
        if self.after is None or self.is_unchanged:
            return False
        if self.after.data is None:
            return True
        if self.before is None:
            return False
        is_old_text_in_lfs = self.before.lfs_pointer and self.text and not self.after.lfs_pointer
        return self.before.data is None or bool(is_old_text_in_lfs)

    @property
    def can_gain_text(self) -> bool:
        return not (self.is_deleted or self.is_unchanged or self.is_unreadable)

    @cached_property
    def added(self) -> list[AddedLine]:
        """The new lines."""
        lines = split_lines(self.text)
        expected = self.count_expected(lambda text: Counter(split_lines(text)))
        surplus = Counter(lines) - expected
        # If a line has several copies, the new one is in the range where the texts differ.
        start, end = _find_changed_range(self._split_old_lines(), lines)
        added = []
        for index in reversed(range(start, end)):
            if surplus[lines[index]] > 0:
                surplus[lines[index]] -= 1
                added.append((index + 1, lines[index]))
        return added[::-1]

    @cached_property
    def added_text(self) -> str:
        return "\n".join(line for _, line in self.added)

    @cached_property
    def kept_lines(self) -> set[int]:
        """The numbers of the lines that a diff shows as unchanged. This is slow in a large file."""
        from difflib import SequenceMatcher  # needed only to tell equal matches apart

        old_lines = self._split_old_lines()
        lines = split_lines(self.text)
        start, end = _find_changed_range(old_lines, lines)
        old_end = len(old_lines) - (len(lines) - end)
        kept = {*range(1, start + 1), *range(end + 1, len(lines) + 1)}
        matcher = SequenceMatcher(None, old_lines[start:old_end], lines[start:end])
        for _, offset, size in matcher.get_matching_blocks():
            first_number = start + offset + 1
            kept.update(range(first_number, first_number + size))
        return kept

    def count_expected(self, count: Callable[[str], Counter[str]]) -> Counter[str]:
        """How often the file may have each item that `count` finds, with none of them being new."""
        # The union of counters keeps the highest count of each item.
        return reduce(or_, self._count_versions(count))

    def count_minimum(self, count: Callable[[str], Counter[str]]) -> int:
        """The fewest items that the file may have without having lost any."""
        return min(counts.total() for counts in self._count_versions(count))

    def _count_versions(self, count: Callable[[str], Counter[str]]) -> list[Counter[str]]:
        """What the file had before, what others brought, and what a merge of those would have."""

        def count_version(version: Content | None) -> Counter[str]:
            return count(version.text) if version else Counter()

        before_counts = count_version(self.before)
        old_text = self.before.text if self.before else ""
        has_conflict = "<<<<<<< " in old_text
        if not self.brought and not has_conflict:
            return [before_counts]

        all_counts = [before_counts]
        merged = before_counts.copy()
        for old, new in self.brought:
            new_counts = count_version(new)
            all_counts.append(new_counts)
            merged.update(new_counts)
            merged.subtract(count_version(old))
        # Conflict markers are not code, so each side of a conflict is also counted alone.
        if has_conflict:
            for side in r"\1", r"\2":
                all_counts.append(count(re.sub(_CONFLICT_BLOCK, side, old_text)))
        all_counts.append(+merged)  # the unary plus drops counts of zero or less
        return all_counts

    def without_text(self) -> "FileChange":
        """The same change, to a file that has no text."""
        unknown = Content.from_text("", is_guess=True)
        if not self.is_own:
            return FileChange(self.path, None, None)
        before = unknown if self.before else None
        after = unknown if self.after else None
        return FileChange(self.path, before, after)

    def _split_old_lines(self) -> list[str]:
        return split_lines(self.before.text if self.before else "")


def make_file_creation(path: str, text: str = "") -> FileChange:
    """The creation of a file."""
    return FileChange(path, None, Content.from_text(text))


def make_file_deletion(path: str, text: str = "") -> FileChange:
    """The deletion of a file."""
    return FileChange(path, Content.from_text(text), None)


def make_unknown_change(path: str) -> FileChange:
    """A change of which only the path is known."""
    unknown = Content.from_text("", is_guess=True)
    return FileChange(path, unknown, unknown)


def split_lines(text: str) -> list[str]:
    """Lines as Git divides them, without their ends."""
    return text.removesuffix("\n").split("\n") if text else []


def _find_changed_range(old: list[str], new: list[str]) -> tuple[int, int]:
    """The start and end of the slice of `new` that lies between the common prefix and suffix."""
    shorter = min(len(old), len(new))
    start = 0
    while start < shorter and old[start] == new[start]:
        start += 1
    shared_end = 0
    while shared_end < shorter - start and old[-1 - shared_end] == new[-1 - shared_end]:
        shared_end += 1
    return start, len(new) - shared_end
