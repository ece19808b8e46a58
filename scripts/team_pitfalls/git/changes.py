"""What changed in a project, by Git's account: staged, in the working tree, or in commits."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import read_bytes
from team_pitfalls.git.facts import commit_at, empty_tree, unwatched_files
from team_pitfalls.git.file_change import AddedLine, FileChange, added_between
from team_pitfalls.git.folders import common_folder, git_folder
from team_pitfalls.git.patches import NAMES, PATCH, changes_in, text_of
from team_pitfalls.git.run import git, git_answer, git_paths

_LOG = "log", "--reverse", "--root", "--no-show-signature", "--no-notes", "--encoding=UTF-8"


class Commit(NamedTuple):
    """One commit of a range."""

    sha: str
    message: str
    changes: list[FileChange]
    is_merge: bool = False


def staged(root: Path) -> list[FileChange]:
    """What the next commit would change."""
    index = _index_being_committed()
    merged = read_or_empty(f"{git_folder(root)}/MERGE_HEAD").split()
    if merged:
        return _own_to_a_merge(root, ["HEAD", *merged], "--cached", index)
    return _diff(root, "--cached", env=index)


def working_tree(root: Path) -> list[FileChange]:
    """All that differs from the last commit, with the files that Git does not track yet."""
    last = commit_at(root, "HEAD") or empty_tree(root)
    with TemporaryDirectory() as scratch:
        changes = _diff(root, last, env=_index_that_watches_all(root, scratch))
    for path in git_paths(root, "ls-files", "--others", "--exclude-standard"):
        changes.append(FileChange(path, _lines_of(root / path)))
    return changes


def commits(root: Path, span: str) -> Iterator[Commit]:
    """The commits of a range, oldest first."""
    _require_whole(root, span)

    def log(*args: str) -> bytes:
        return git(root, *_LOG, *args, "--end-of-options", span, "--")

    # A NUL cannot be in a name or a message, or start a patch's line, so it marks each commit.
    paths: dict[bytes, list[str]] = {}
    for chunk in log("--no-merges", "-z", "--format=%x00%x00%H", *NAMES).split(b"\0\0"):
        sha, *names = chunk.strip(b"\0").split(b"\0")
        paths[sha] = [os.fsdecode(name.removeprefix(b"\n")) for name in names]
    _, *parts = re.split(rb"(?m)^\0(\w+)$", log("--no-merges", "--format=%x00%H", *PATCH))
    patches = dict(zip(parts[::2], parts[1::2], strict=True))

    for row in log("-z", "--format=%H %P:%B").split(b"\0")[:-1]:
        hashes, _, message = row.partition(b":")
        sha, *parents = hashes.split()
        if len(parents) > 1:
            changes = _own_to_a_merge(root, list(map(bytes.decode, parents)), sha.decode())
        else:
            changes = changes_in(paths[sha], patches[sha])
        yield Commit(sha.decode(), text_of(message), changes, len(parents) > 1)


def _own_to_a_merge(
    root: Path, parents: Sequence[str], result: str, env: Mapping[str, str] | None = None
) -> list[FileChange]:
    """A merge answers only for the lines that no side had, and for files that no side changed."""
    sides = [(result, parent) if result == "--cached" else (parent, result) for parent in parents]
    paths = set(git_paths(root, "diff", *NAMES, *sides[0], "--", env=env))
    for side in sides[1:]:
        paths &= set(git_paths(root, "diff", *NAMES, *side, "--", env=env))
    if not paths:
        return []

    by_parent = [dict(_diff(root, *side, env=env)) for side in sides]
    disputed = git_paths(root, "diff", *NAMES, parents[0], parents[1], "--")
    changes = []
    for path in sorted(paths):
        added = sorted(set.intersection(*(set(side[path]) for side in by_parent)))
        if added or path not in disputed:
            changes.append(FileChange(path, added))
    return changes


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


def _index_that_watches_all(root: Path, scratch: str) -> dict[str, str]:
    """The variable for a copy of the index in which no file is assumed to be unchanged."""
    unwatched = os.fsencode("".join(f"{path}\0" for path in unwatched_files(root)))
    if not unwatched:
        return {}
    env = {"GIT_INDEX_FILE": shutil.copy2(f"{git_folder(root)}/index", scratch)}
    for flag in "--no-assume-unchanged", "--no-skip-worktree":
        git(root, "update-index", flag, "-z", "--stdin", stdin=unwatched, env=env)
    return env


def _diff(root: Path, *args: str, env: Mapping[str, str] | None = None) -> list[FileChange]:
    paths = git_paths(root, "diff", *NAMES, *args, "--", env=env)
    return changes_in(paths, git(root, "diff", *PATCH, *args, "--", env=env))


def _lines_of(file: Path) -> list[AddedLine]:
    if file.is_symlink() or not file.is_file():
        return []
    data = read_bytes(file)
    return [] if b"\0" in data else added_between("", text_of(data))
