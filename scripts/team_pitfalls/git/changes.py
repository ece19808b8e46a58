"""What changed in a project, by Git's account: staged, in the working tree, or in commits."""

import codecs
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import read_bytes
from team_pitfalls.checks.action import FileChange
from team_pitfalls.git.run import git, git_paths
from team_pitfalls.store.finding import git_dirs, read_or_empty

# Spelled out so that no setting of the user's changes what is parsed.
_PATCH = (
    *("--patch", "--unified=0", "--inter-hunk-context=0", "--find-renames", "--no-color"),
    *("--no-ext-diff", "--no-textconv", "--no-relative", "--src-prefix=a/", "--dst-prefix=b/"),
    "--submodule=short",
)
_NAMES = "--name-only", "--no-renames", "--no-relative"


class Commit(NamedTuple):
    """One commit of a range."""

    sha: str
    message: str
    changes: list[FileChange]


def staged(root: Path) -> list[FileChange]:
    """What the next commit would change. A merge answers only for what neither side had."""
    changes = _diff(root, "--cached")
    if not merging(root):
        return changes
    theirs = {change.path: change for change in _diff(root, "--cached", "MERGE_HEAD")}
    return [
        FileChange(path, sorted(set(added) & set(theirs[path].added)))
        for path, added in changes
        if path in theirs
    ]


def merging(root: Path) -> bool:
    """Whether the next commit is a merge."""
    return os.path.exists(f"{git_dirs(str(root))[0]}/MERGE_HEAD")


def working_tree(root: Path) -> list[FileChange]:
    """All that differs from the last commit, with the files that Git does not track yet."""
    try:
        base = git(root, "rev-parse", "--verify", "HEAD")
    except Refusal:
        base = git(root, "hash-object", "-t", "tree", "--stdin")
    changes = _diff(root, base.decode().strip())
    for path in git_paths(root, "ls-files", "--others", "--exclude-standard"):
        file = root / path
        data = read_bytes(file) if file.is_file() and not file.is_symlink() else b""
        lines = [] if b"\0" in data[:8000] else data.splitlines()
        changes.append(FileChange(path, [(n, _text(line)) for n, line in enumerate(lines, 1)]))
    return changes


def commits(root: Path, span: str) -> Iterator[Commit]:
    """The commits of a range, oldest first, without merges."""
    edge = set(read_or_empty(f"{git_dirs(str(root))[1]}/shallow").split())
    deepen = "This clone is shallow: run `git fetch --unshallow`, or check out with fetch-depth: 0."
    try:
        listed = git(root, "rev-list", "--end-of-options", span, "--").decode().split()
    except Refusal:
        way_out = deepen if edge else "Write it as A..B, with commits that exist."
        raise Refusal("bad-range", f"{span!r} is not a range in this clone. {way_out}") from None
    if edge.intersection(listed):
        raise Refusal("bad-range", f"Part of {span} is missing. {deepen}")

    def log(*args: str) -> bytes:
        plain = "--reverse", "--no-merges", "--root", "--no-show-signature", "--no-notes"
        return git(root, "log", *plain, *args, "--end-of-options", span, "--")

    heads = log("-z", "--format=%H %B").split(b"\0")[:-1]
    names = log("-z", "--format=%x00%x00%H", *_NAMES).split(b"\0\0")
    paths = {sha: rest for sha, *rest in (chunk.strip(b"\0").split(b"\0") for chunk in names)}
    patches = re.split(rb"(?m)^\0(\w+)$", log("--format=%x00%H", *_PATCH))
    patch_of = dict(zip(patches[1::2], patches[2::2], strict=True))
    for head in heads:
        sha, _, message = head.partition(b" ")
        touched = [os.fsdecode(path.removeprefix(b"\n")) for path in paths[sha]]
        yield Commit(sha.decode(), _text(message), _changes(touched, patch_of[sha]))


def _diff(root: Path, *args: str) -> list[FileChange]:
    paths = git_paths(root, "diff", *_NAMES, *args, "--")
    return _changes(paths, git(root, "diff", *_PATCH, *args, "--"))


def _changes(paths: list[str], patch: bytes) -> list[FileChange]:
    added: dict[str, list[tuple[int | None, str]]] = {}
    path, number = "", None
    for line in patch.split(b"\n"):
        if line.startswith(b"diff --"):
            number = None
        elif hunk := line.startswith(b"@@") and re.match(rb"@@ \S+ \+(\d+)", line):
            number = int(hunk[1])
        elif number is None and line.startswith(b"+++ "):
            name = line[4:].removesuffix(b"\t")
            name = codecs.escape_decode(name[1:-1])[0] if name.startswith(b'"') else name
            path = os.fsdecode(name).removeprefix("b/")
        elif number is not None and line.startswith(b"+"):
            added.setdefault(path, []).append((number, _text(line[1:])))
            number += 1
    return [FileChange(path, added.get(path, ())) for path in paths]


def _text(line: bytes) -> str:
    return line.decode("utf-8-sig", errors="replace").removesuffix("\r")
