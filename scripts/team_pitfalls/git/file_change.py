"""A change to one file, whoever makes it: a commit, a shell line or an editor."""

from collections.abc import Sequence
from typing import NamedTuple

AddedLine = tuple[int | None, str]  # its number in the new file, where known, and its text


class FileChange(NamedTuple):
    """A file that is written or deleted, by its path from the project's root."""

    path: str
    added: Sequence[AddedLine] = ()


def unnumbered(text: str) -> list[AddedLine]:
    """Added text whose place in the file is not known."""
    if not text:
        return []
    return [(None, line.removesuffix("\r")) for line in text.removesuffix("\n").split("\n")]
