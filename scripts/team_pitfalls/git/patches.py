"""Asking Git for a patch that no setting or attribute can change, and reading it."""

import codecs
import os

from team_pitfalls.git.file_change import AddedLine, FileChange, net_added

_HIDES_NOTHING = "--no-relative", "--ignore-submodules=none", "--no-ext-diff"
NAMES = "--name-only", "--no-renames", *_HIDES_NOTHING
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


def changes_in(paths: list[str], patch: bytes) -> list[FileChange]:
    """Each path, with the lines that the patch adds to it. A file with a NUL is binary."""
    added = {}
    for section in (b"\n" + patch).split(b"\ndiff --git ")[1:]:
        header, _, hunks = section.partition(b"\n@@ ")
        if hunks and b"\0" not in hunks:
            added[_path_in(header)] = _added_in(b"@@ " + hunks)
    return [FileChange(path, added.get(path, ())) for path in paths]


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
