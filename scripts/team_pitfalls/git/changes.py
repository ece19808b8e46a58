"""What changed in a project, by Git's account: staged, in the working tree, or in commits."""

import codecs
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import read_bytes
from team_pitfalls.git.facts import commit_at, empty_tree, is_merging
from team_pitfalls.git.file_change import AddedLine, FileChange
from team_pitfalls.git.folders import common_folder
from team_pitfalls.git.run import git, git_answer, git_paths

# Spelled out, so that no setting of the user's changes what is parsed.
_PATCH = (
    "--patch",
    "--unified=0",
    "--inter-hunk-context=0",
    "--find-renames",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--no-relative",
    "--src-prefix=a/",
    "--dst-prefix=b/",
    "--submodule=short",
)
_NAMES = "--name-only", "--no-renames", "--no-relative"
_LOG = "log", "--reverse", "--no-merges", "--root", "--no-show-signature", "--no-notes"
_BINARY_TEST_BYTES = 8000  # Git takes a file for binary if it has a NUL this early


class Commit(NamedTuple):
    """One commit of a range."""

    sha: str
    message: str
    changes: list[FileChange]


def staged(root: Path) -> list[FileChange]:
    """What the next commit would change. A merge answers only for what neither side had."""
    index = _index_being_committed()
    ours = _diff(root, "--cached", env=index)
    if not is_merging(root):
        return ours
    theirs = dict(_diff(root, "--cached", "MERGE_HEAD", env=index))
    changes = []
    for path, added in ours:
        if path in theirs:
            changes.append(FileChange(path, sorted(set(added) & set(theirs[path]))))
    return changes


def working_tree(root: Path) -> list[FileChange]:
    """All that differs from the last commit, with the files that Git does not track yet."""
    changes = _diff(root, commit_at(root, "HEAD") or empty_tree(root))
    for path in git_paths(root, "ls-files", "--others", "--exclude-standard"):
        changes.append(FileChange(path, _lines_of(root / path)))
    return changes


def commits(root: Path, span: str) -> Iterator[Commit]:
    """The commits of a range, oldest first, without merges."""
    _require_whole(root, span)

    def log(*args: str) -> bytes:
        return git(root, *_LOG, *args, "--end-of-options", span, "--")

    # A NUL cannot be in a name or a message, so it marks where each commit starts.
    paths: dict[bytes, list[str]] = {}
    for chunk in log("-z", "--format=%x00%x00%H", *_NAMES).split(b"\0\0"):
        sha, *names = chunk.strip(b"\0").split(b"\0")
        paths[sha] = [os.fsdecode(name.removeprefix(b"\n")) for name in names]
    _, *parts = re.split(rb"(?m)^\0(\w+)$", log("--format=%x00%H", *_PATCH))
    patches = dict(zip(parts[::2], parts[1::2], strict=True))
    for row in log("-z", "--format=%H %B").split(b"\0")[:-1]:
        sha, _, message = row.partition(b" ")
        yield Commit(sha.decode(), _text(message), _changes(paths[sha], patches[sha]))


def _require_whole(root: Path, span: str) -> None:
    cut_off = set(read_or_empty(f"{common_folder(root)}/shallow").split())
    deepen = "This clone is shallow: run `git fetch --unshallow`, or check out with fetch-depth: 0."
    listed = git_answer(root, "rev-list", "--end-of-options", span, "--")
    if listed is None:
        way_out = deepen if cut_off else "Write it as A..B, with commits that exist."
        raise Refusal("bad-range", f"{span!r} is not a range in this clone. {way_out}")
    if cut_off.intersection(listed.split()):
        raise Refusal("bad-range", f"Part of {span} is missing. {deepen}")


def _index_being_committed() -> dict[str, str]:
    """`git commit -a` stages in an index of its own, and names that to its hooks."""
    index = os.environ.get("GIT_INDEX_FILE")
    return {"GIT_INDEX_FILE": index} if index else {}


def _diff(root: Path, *args: str, env: Mapping[str, str] | None = None) -> list[FileChange]:
    paths = git_paths(root, "diff", *_NAMES, *args, "--", env=env)
    return _changes(paths, git(root, "diff", *_PATCH, *args, "--", env=env))


def _changes(paths: list[str], patch: bytes) -> list[FileChange]:
    added: dict[str, list[AddedLine]] = {}
    path = ""
    number = None  # of the next added line; None while in a file's header
    for line in patch.split(b"\n"):
        if line.startswith(b"diff --"):
            number = None
        elif line.startswith(b"@@ "):
            number = int(line.split()[2].partition(b",")[0])
        elif number is None and line.startswith(b"+++ "):
            path = _path_in_header(line)
        elif number is not None and line.startswith(b"+"):
            added.setdefault(path, []).append((number, _text(line[1:])))
            number += 1
    return [FileChange(path, added.get(path, ())) for path in paths]


def _path_in_header(line: bytes) -> str:
    name = line.removeprefix(b"+++ ").removesuffix(b"\t")
    if name.startswith(b'"'):
        name = codecs.escape_decode(name[1:-1])[0]
    return os.fsdecode(name).removeprefix("b/")


def _lines_of(file: Path) -> list[AddedLine]:
    if file.is_symlink() or not file.is_file():
        return []
    data = read_bytes(file)
    if b"\0" in data[:_BINARY_TEST_BYTES]:
        return []
    return [(number, _text(line)) for number, line in enumerate(data.splitlines(), 1)]


def _text(line: bytes) -> str:
    return line.decode("utf-8-sig", errors="replace").removesuffix("\r")
