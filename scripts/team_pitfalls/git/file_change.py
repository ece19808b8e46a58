"""A change to one file, and the one meaning of "added", for a commit, a shell line or an editor.

A line is added if the file has it more often afterwards than before. So a second copy of an old
line is added, and a line that is kept is not, even if it has moved or its line end has changed.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

AddedLine = tuple[int, str]  # its number in the new file, and its text


class FileChange(NamedTuple):
    """A file that is written or deleted, by its path from the project's root."""

    path: str
    added: Sequence[AddedLine] = ()
    is_created: bool = False  # or renamed to this path
    read: Callable[[], str] = str  # gives its text afterwards, which may take a while

    def added_text(self) -> str:
        """The added lines as one text."""
        return "\n".join([line for _, line in self.added])


def whole_file(path: str, text: str) -> FileChange:
    """The creation of a file."""
    return FileChange(path, added_between("", text), True, lambda: text)


def added_between(old: str, new: str) -> list[AddedLine]:
    """The lines that a text has gained."""
    before, after = lines_of(old), lines_of(new)
    # Of several copies, the added one is that which lies where the texts differ.
    start = _common_length(before, after)
    end = _common_length(before[start:][::-1], after[start:][::-1])
    changed = enumerate(after[start : len(after) - end], start + 1)
    return net_added(before[start : len(before) - end], changed)


def net_added(removed: Iterable[str], added: Iterable[AddedLine]) -> list[AddedLine]:
    """Of the lines that a diff adds, those that it does not also remove."""
    unmatched = Counter(removed)
    lines = []
    for number, line in added:
        if unmatched[line]:
            unmatched[line] -= 1
        else:
            lines.append((number, line))
    return lines


def lines_of(text: str) -> list[str]:
    """Lines as Git divides them, without their ends or a BOM."""
    if not text:
        return []
    lines = text.removeprefix("\ufeff").removesuffix("\n").split("\n")
    return [line.removesuffix("\r") for line in lines]


def _common_length(one: list[str], other: list[str]) -> int:
    for at, (left, right) in enumerate(zip(one, other, strict=False)):
        if left != right:
            return at
    return min(len(one), len(other))
