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

_CONFLICT = r"(?ms)^<{7} [^\n]*\n(.*?)(?:^\|{7}.*?)?^={7}\n(.*?)^>{7} [^\n]*\n?"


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
        """Whether it has changed, and a version of it is too large to compare."""
        if self.after is None or self.is_unchanged:
            return False
        return self.after.data is None or (self.before is not None and self.before.data is None)

    @property
    def can_gain_text(self) -> bool:
        return not (self.is_deleted or self.is_unchanged or self.is_unreadable)

    @cached_property
    def added(self) -> list[AddedLine]:
        """The new lines."""
        lines = split_lines(self.text)
        surplus = Counter(lines) - self.count_expected(lambda text: Counter(split_lines(text)))
        # Of several copies, the new one lies where the texts differ.
        start, end = _find_changed_range(self._old_lines(), lines)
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

        old_lines, lines = self._old_lines(), split_lines(self.text)
        start, end = _find_changed_range(old_lines, lines)
        old_end = len(old_lines) - (len(lines) - end)
        kept = {*range(1, start + 1), *range(end + 1, len(lines) + 1)}
        matcher = SequenceMatcher(None, old_lines[start:old_end], lines[start:end])
        for _, first, size in matcher.get_matching_blocks():
            kept.update(range(start + first + 1, start + first + size + 1))
        return kept

    def count_expected(self, count: Callable[[str], Counter[str]]) -> Counter[str]:
        """How often the file may have each thing, with none of them being new."""

        return reduce(or_, self._count_versions(count))

    def count_least(self, count: Callable[[str], Counter[str]]) -> int:
        """How many things the file must keep, or it has lost some."""
        return min(counts.total() for counts in self._count_versions(count))

    def _count_versions(self, count: Callable[[str], Counter[str]]) -> list[Counter[str]]:
        """What the file had before, what others brought, and what a merge of those would have."""

        def count_in(version: Content | None) -> Counter[str]:
            return count(version.text) if version else Counter()

        versions = [count_in(self.before)]
        if not self.brought and not (self.before and "<<<<<<< " in self.before.text):
            return versions
        merged = versions[0].copy()
        for old, new in self.brought:
            versions.append(count_in(new))
            merged.update(versions[-1])
            merged.subtract(count_in(old))
        # Conflict markers are no code, so each side is also counted alone.
        if self.before and "<<<<<<< " in self.before.text:
            for side in r"\1", r"\2":
                versions.append(count(re.sub(_CONFLICT, side, self.before.text)))
        return [*versions, +merged]

    def without_text(self) -> "FileChange":
        """The same change, to a file that has no text."""
        unknown = Content.from_text("", is_guess=True)
        if not self.is_own:
            return FileChange(self.path, None, None)
        return FileChange(self.path, self.before and unknown, self.after and unknown)

    def _old_lines(self) -> list[str]:
        return split_lines(self.before.text if self.before else "")


def created_file(path: str, text: str = "") -> FileChange:
    """The creation of a file."""
    return FileChange(path, None, Content.from_text(text))


def deleted_file(path: str, text: str = "") -> FileChange:
    """The deletion of a file."""
    return FileChange(path, Content.from_text(text), None)


def touched_file(path: str) -> FileChange:
    """A change of which only the path is known."""
    unknown = Content.from_text("", is_guess=True)
    return FileChange(path, unknown, unknown)


def split_lines(text: str) -> list[str]:
    """Lines as Git divides them, without their ends."""
    return text.removesuffix("\n").split("\n") if text else []


def _find_changed_range(old: list[str], new: list[str]) -> tuple[int, int]:
    """The slice of the new lines that is left without the start and the end that both share."""
    shorter = min(len(old), len(new))
    start = 0
    while start < shorter and old[start] == new[start]:
        start += 1
    shared_end = 0
    while shared_end < shorter - start and old[-1 - shared_end] == new[-1 - shared_end]:
        shared_end += 1
    return start, len(new) - shared_end
