"""Asking Git for a patch that no setting or attribute can change, and reading it."""

import codecs
import os
from collections.abc import Callable
from functools import lru_cache, partial

from team_pitfalls.git.file_change import AddedLine, FileChange, net_added

_HIDES_NOTHING = "--no-relative", "--ignore-submodules=none", "--no-ext-diff"
NAMES = "--name-only", "--no-renames", *_HIDES_NOTHING
STATUSES = "--name-status", "--no-renames", *_HIDES_NOTHING
PATCH = (
    "--patch",
    "--text",  # or `-diff` in .gitattributes would hide a file's lines
    "--unified=0",
    "--inter-hunk-context=0",
    "--find-renames",
    "--no-color",
    "--no-textconv",
    "--src-prefix=a/",
    "--dst-prefix=b/",
    "--submodule=short",
    *_HIDES_NOTHING,
)


def changes_in(listed: list[str], patch: bytes, read: Callable[[str], str]) -> list[FileChange]:
    """Each path that `STATUSES` lists, with the lines that the patch adds. A NUL means binary."""
    added = {}
    for section in (b"\n" + patch).split(b"\ndiff --git ")[1:]:
        header, _, hunks = section.partition(b"\n@@ ")
        if hunks and b"\0" not in hunks:
            added[_path_in(header)] = _added_in(b"@@ " + hunks)
    changes = []
    for status, path in zip(listed[::2], listed[1::2], strict=True):
        text = lru_cache(partial(read, path))
        changes.append(FileChange(path, added.get(path, ()), status.strip() == "A", text))
    return changes


def text_of(data: bytes) -> str:
    """A line or a message, without a BOM or a final CR."""
    return data.decode("utf-8-sig", errors="replace").removesuffix("\r")


def _added_in(hunks: bytes) -> list[AddedLine]:
    removed = []
    added: list[AddedLine] = []
    number = 0  # of the next added line
    for line in hunks.split(b"\n"):
        if line.startswith(b"@@ "):
            number = int(line.split()[2].partition(b",")[0])
        elif line.startswith(b"-"):
            removed.append(text_of(line[1:]))
        elif line.startswith(b"+"):
            added.append((number, text_of(line[1:])))
            number += 1
    return net_added(removed, added)


def _path_in(header: bytes) -> str:
    name = header.rpartition(b"\n+++ ")[2].removesuffix(b"\t")
    if name.startswith(b'"'):
        name = codecs.escape_decode(name[1:-1])[0]
    return os.fsdecode(name).removeprefix("b/")
