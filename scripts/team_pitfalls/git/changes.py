"""What changed between two states of a project. Every caller gets its changes from `compare`."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.git.content import MAX_BYTES, Content, on_disk
from team_pitfalls.git.facts import hash_empty_tree, resolve_commit
from team_pitfalls.git.file_change import FileChange, Step
from team_pitfalls.git.folders import git_folder
from team_pitfalls.git.objects import read_blob
from team_pitfalls.git.run import build_no_programs_env, git_paths, try_git
from team_pitfalls.git.status import read_status

# With these flags, Git prints the modes and hashes of both versions of each file.
# No setting or attribute can change that output.
RAW_DIFF_FLAGS = "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none"
_SUBMODULE_MODE = "160000"
_MAX_NAMED_PATHS = 200  # more might not fit on a command line

Files = Mapping[str, Content | None]  # None for a file that does not exist


class Tree(NamedTuple):
    """A state of the project: a commit, if there is one yet, and the files that differ from it."""

    commit: str | None
    files: Files = MappingProxyType({})

    def with_files(self, files: Files) -> "Tree":
        return Tree(self.commit, {**self.files, **files})


class Move(NamedTuple):
    """Others' work that Git brought in: all that differs between two commits."""

    old: str | None
    new: str | None


def compare(root: Path, old: Tree, new: Tree, brought: Sequence[Move] = ()) -> list[FileChange]:
    """A change for each file that may differ. No file is read until a check asks about it."""
    committed = _diff_commits(root, old.commit, new.commit)
    paths = sorted({*committed, *old.files, *new.files})
    same_in_both = _read_versions(
        root, old.commit, [path for path in paths if path not in committed]
    )
    move_commits = {commit for move in brought for commit in move}
    files_at = {commit: _read_versions(root, commit, paths) for commit in move_commits}

    changes = []
    for path in paths:
        if path in committed:
            before, after = committed[path]
        else:
            before = after = same_in_both.get(path)
        before = old.files.get(path, before)
        after = new.files.get(path, after)
        steps = [(files_at[move.old].get(path), files_at[move.new].get(path)) for move in brought]
        changes.append(FileChange(path, before, after, steps))
    return changes


def compare_with_head(root: Path, tree: Tree) -> list[FileChange]:
    """What committing a tree would change. During a merge, the other side's work is left out."""
    brought = find_merge_moves(root, tree.commit, list_merge_heads(root))
    return compare(root, Tree(tree.commit), tree, brought)


def read_working_tree(root: Path) -> Tree:
    """The files on disk, tracked or not."""
    head, paths = read_status(root)
    return Tree(head, {path: on_disk(root, path) for path in paths})


def read_staged_tree(root: Path) -> Tree:
    """What the next commit would hold."""
    head = resolve_commit(root, "HEAD")
    env = dict(build_no_programs_env(root))
    # `git commit -a` stages in an index of its own, and names that to its hooks.
    if index := os.environ.get("GIT_INDEX_FILE"):
        env["GIT_INDEX_FILE"] = index
    flags = "--cached", "--ita-invisible-in-index", "--diff-filter=u", *RAW_DIFF_FLAGS
    rows = git_paths(root, "diff-index", *flags, head or hash_empty_tree(root), "--", env=env)
    return Tree(head, {path: after for path, (_, after) in parse_raw_diff(root, rows)})


def list_merge_heads(root: Path) -> list[str]:
    """The commits that are being merged into HEAD."""
    return read_or_empty(f"{git_folder(root)}/MERGE_HEAD").split()


def find_merge_moves(root: Path, ours: str | None, others: Sequence[str]) -> list[Move]:
    """The moves that merging the commits `others` into `ours` brings in."""
    return [Move(find_merge_base(root, ours, other), other) for other in others]


def find_merge_base(root: Path, first: str | None, second: str | None) -> str | None:
    """The latest commit that two have in common."""
    if not first or not second:
        return None
    return try_git(root, "merge-base", "--end-of-options", first, second)


def parse_raw_diff(root: Path, rows: Sequence[str]) -> Iterator[tuple[str, Step]]:
    """The versions of each file, from what Git prints with `RAW_DIFF_FLAGS`."""
    for info, path in zip(rows[::2], rows[1::2], strict=True):
        old_mode, new_mode, old_sha, new_sha, _ = info.strip().removeprefix(":").split()
        yield path, (blob(root, old_mode, old_sha), blob(root, new_mode, new_sha))


def blob(root: Path, mode: str, sha: str) -> Content | None:
    """A version that Git has stored. A hash of zeros means that the file does not exist."""
    if not sha.strip("0"):
        return None
    if mode == _SUBMODULE_MODE:
        return Content.from_blob(mode, sha, lambda: f"\0{sha}".encode())  # it has no text
    return Content.from_blob(mode, sha, partial(read_blob, root, sha, MAX_BYTES))


def _diff_commits(root: Path, old: str | None, new: str | None) -> dict[str, Step]:
    if old == new:
        return {}
    old_tree = old or hash_empty_tree(root)
    new_tree = new or hash_empty_tree(root)
    rows = git_paths(root, "diff-tree", "-r", *RAW_DIFF_FLAGS, old_tree, new_tree, "--")
    return dict(parse_raw_diff(root, rows))


def read_tree(root: Path, commit: str, pathspecs: Collection[str]) -> dict[str, Content]:
    """The files of a commit that are at or under some paths. With no paths, all of them."""
    files = {}
    for row in git_paths(root, "ls-tree", "-r", commit, "--", *pathspecs):
        info, path = row.split("\t", 1)
        mode, _, sha = info.split()
        if content := blob(root, mode, sha):
            files[path] = content
    return files


def _read_versions(root: Path, commit: str | None, paths: Collection[str]) -> Files:
    """The versions of `paths` in a commit. A path that the commit lacks is left out."""
    if not commit or not paths:
        return {}
    files = read_tree(root, commit, paths if len(paths) <= _MAX_NAMED_PATHS else ())
    return {path: files[path] for path in paths if path in files}
