"""The commits of a range, each with its message and its changes."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.git.changes import (
    RAW_DIFF_FLAGS,
    Tree,
    compare,
    find_merge_moves,
    parse_raw_diff,
)
from team_pitfalls.git.facts import resolve_commit
from team_pitfalls.git.file_change import FileChange
from team_pitfalls.git.folders import common_folder
from team_pitfalls.git.run import git, try_git

_LOG_COMMAND = "log", "-z", "--root", "--no-show-signature", "--no-notes", "--encoding=UTF-8"
_UNSHALLOW_HINT = (
    "This clone is shallow: run `git fetch --unshallow`, or check out with fetch-depth: 0."
)


class Commit(NamedTuple):
    sha: str
    parents: list[str]
    message: str

    @property
    def is_merge(self) -> bool:
        return len(self.parents) > 1


def list_commits(root: Path, *revisions: str, paths: Sequence[str] = ()) -> list[Commit]:
    """The commits that `git log` lists for some arguments, the latest first."""
    commits = []
    output = git(root, *_LOG_COMMAND, "--format=%H %P:%B", *revisions, "--", *paths)
    for row in output.split(b"\0")[:-1]:
        hashes, _, message = row.partition(b":")
        sha, *parents = hashes.decode().split()
        commits.append(Commit(sha, parents, message.decode("utf-8-sig", errors="replace")))
    return commits


def list_commits_in_range(root: Path, span: str) -> list[Commit]:
    """The commits of a range that the user named, the oldest first."""
    require_whole_range(root, span)
    return list_commits(root, "--reverse", "--end-of-options", span)


def list_last_commits(root: Path, number: int) -> list[Commit]:
    """The latest commits, the latest first, without merges or a shallow clone's cut-off commits."""
    if not resolve_commit(root, "HEAD"):
        return []
    commits = list_commits(root, f"--max-count={number}", "--no-merges", "HEAD")
    cut_off = _read_shallow_commits(root)
    return [commit for commit in commits if commit.sha not in cut_off]


def pair_with_changes(
    root: Path, commits: list[Commit]
) -> Iterator[tuple[Commit, list[FileChange]]]:
    """Each commit with what it changed. For a merge, that is only what none of its parents had."""
    rows = _read_raw_diffs(root, [commit.sha for commit in commits if not commit.is_merge])
    for commit in commits:
        if commit.is_merge:
            ours, *others = commit.parents
            brought = find_merge_moves(root, ours, others)
            yield commit, compare(root, Tree(ours), Tree(commit.sha), brought)
        else:
            versions = parse_raw_diff(root, rows[commit.sha])
            yield commit, [FileChange(path, before, after) for path, (before, after) in versions]


def require_whole_range(root: Path, span: str) -> None:
    """Refuse a range that does not exist, or that a shallow clone has only a part of."""
    cut_off = _read_shallow_commits(root)
    hashes = try_git(root, "rev-list", "--end-of-options", span, "--")
    if hashes is None:
        hint = _UNSHALLOW_HINT if cut_off else "Name commits that exist; a range is written A..B."
        raise Refusal("bad-range", f"{span!r} is not a range in this clone. {hint}")
    if cut_off.intersection(hashes.split()):
        raise Refusal("bad-range", f"Part of {span} is missing. {_UNSHALLOW_HINT}")


def require_parents(root: Path, commits: Iterable[Commit]) -> None:
    """Refuse commits at which a shallow clone is cut off, since each seems to add every file."""
    if _read_shallow_commits(root).intersection(commit.sha for commit in commits):
        raise Refusal("bad-range", f"Part of the history of {root} is missing. {_UNSHALLOW_HINT}")


def _read_raw_diffs(root: Path, shas: list[str]) -> dict[str, list[str]]:
    """Each commit's difference from its parent, all from one run of Git."""
    flags = "--stdin", "--always", "--root", "-r", "-z", *RAW_DIFF_FLAGS
    stdin = "".join(f"{sha}\n" for sha in shas).encode()
    output = git(root, "diff-tree", *flags, stdin=stdin)
    # Git prints a commit's hash, and then two fields for each file: ":modes hashes" and its path.
    fields = iter(os.fsdecode(output).split("\0")[:-1])
    diffs: dict[str, list[str]] = {}
    rows: list[str] = []
    for field in fields:
        if field.startswith(":"):
            rows += [field, next(fields)]
        else:
            rows = []
            diffs[field] = rows
    return diffs


def _read_shallow_commits(root: Path) -> set[str]:
    return set(read_or_empty(f"{common_folder(root)}/shallow").split())
