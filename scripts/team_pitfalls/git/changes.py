"""What changed in a project, by Git's account: staged, in the working tree, or in commits."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import read_bytes
from team_pitfalls.git.facts import commit_at, default_branch, empty_tree, unwatched_files
from team_pitfalls.git.file_change import FileChange, added_between
from team_pitfalls.git.folders import common_folder, git_folder
from team_pitfalls.git.patches import NAMES, PATCH, STATUSES, changes_in, text_of
from team_pitfalls.git.run import git, git_answer, git_paths

_LOG = "log", "--reverse", "--root", "--no-show-signature", "--no-notes", "--encoding=UTF-8"
_INDEX = "--cached"
_Variables = Mapping[str, str] | None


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
        return _own_to_a_merge(root, ["HEAD", *merged], _INDEX, index)
    return _diff(root, None, _INDEX, index)


def working_tree(root: Path, since: str | None = None) -> list[FileChange]:
    """All that differs from a commit, by default the last, with the files that are not tracked."""
    since = since or commit_at(root, "HEAD") or empty_tree(root)
    with TemporaryDirectory() as scratch:
        changes = _diff(root, since, None, _index_that_watches_all(root, scratch))
    for path in git_paths(root, "ls-files", "--others", "--exclude-standard"):
        read = partial(_text_at, root, None, None, path)
        changes.append(FileChange(path, added_between("", read()), True, read))
    return changes


def in_range(root: Path, span: str) -> list[FileChange]:
    """What a range changes as a whole, from where it left its base."""
    start, *end = re.split(r"\.{2,3}", span, maxsplit=1)
    if not end:
        return _diff(root, empty_tree(root), start)
    head = end[0] or "HEAD"
    base = git_answer(root, "merge-base", "--end-of-options", start or "HEAD", head)
    return _diff(root, base or empty_tree(root), commit_at(root, head))


def branch_start(root: Path, commit: str) -> str | None:
    """Where a commit's branch left the default one, as the team has that."""
    default = default_branch(root)
    for name in [default] if default else ["main", "master"]:
        for branch in f"refs/remotes/origin/{name}", f"refs/heads/{name}":
            if start := git_answer(root, "merge-base", branch, commit):
                return start
    return None


def commits(root: Path, span: str) -> Iterator[Commit]:
    """The commits of a range, oldest first."""
    _require_whole(root, span)
    return _commits(root, "--end-of-options", span)


def last_commits(root: Path, number: int) -> list[Commit]:
    """The latest commits but merges, the latest first. Where a clone is cut off, they end."""
    if not commit_at(root, "HEAD"):
        return []
    found = _commits(root, f"--max-count={number}", "--no-merges", "HEAD")
    cut_off = _cut_off(root)
    return [commit for commit in found if commit.sha not in cut_off][::-1]


def _commits(root: Path, *which: str) -> Iterator[Commit]:
    def log(*args: str) -> bytes:
        return git(root, *_LOG, *args, *which, "--")

    # A NUL cannot be in a name or a message, or start a patch's line, so it marks each commit.
    listed: dict[bytes, list[str]] = {}
    for chunk in log("--no-merges", "-z", "--format=%x00%x00%H", *STATUSES).split(b"\0\0"):
        sha, *fields = chunk.strip(b"\0").split(b"\0")
        listed[sha] = list(map(os.fsdecode, fields))
    _, *parts = re.split(rb"(?m)^\0(\w+)$", log("--no-merges", "--format=%x00%H", *PATCH))
    patches = dict(zip(parts[::2], parts[1::2], strict=True))

    for row in log("-z", "--format=%H %P:%B").split(b"\0")[:-1]:
        hashes, _, message = row.partition(b":")
        sha, *parents = hashes.split()
        if len(parents) > 1:
            changes = _own_to_a_merge(root, list(map(bytes.decode, parents)), sha.decode())
        else:
            read = partial(_text_at, root, sha.decode(), None)
            changes = changes_in(listed[sha], patches[sha], read)
        yield Commit(sha.decode(), text_of(message), changes, len(parents) > 1)


def _own_to_a_merge(
    root: Path, parents: Sequence[str], result: str, env: _Variables = None
) -> list[FileChange]:
    """A merge answers only for the lines that no side had, and for files that no side changed."""
    sides = [_ends(parent, result) for parent in parents]
    paths = set(git_paths(root, "diff", *NAMES, *sides[0], "--", env=env))
    for side in sides[1:]:
        paths &= set(git_paths(root, "diff", *NAMES, *side, "--", env=env))
    if not paths:
        return []

    by_parent = [
        {each.path: each for each in _diff(root, parent, result, env)} for parent in parents
    ]
    disputed = git_paths(root, "diff", *NAMES, parents[0], parents[1], "--")
    changes = []
    for path in sorted(paths):
        versions = [side[path] for side in by_parent]
        added = sorted(set.intersection(*(set(each.added) for each in versions)))
        if added or path not in disputed:
            is_created = all(each.is_created for each in versions)
            changes.append(versions[0]._replace(added=added, is_created=is_created))
    return changes


def _cut_off(root: Path) -> set[str]:
    return set(read_or_empty(f"{common_folder(root)}/shallow").split())


def _require_whole(root: Path, span: str) -> None:
    cut_off = _cut_off(root)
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


def _diff(root: Path, old: str | None, new: str | None, env: _Variables = None) -> list[FileChange]:
    """The changes up to a commit, the index, or for None the working tree."""
    listed = git_paths(root, "diff", *STATUSES, *_ends(old, new), "--", env=env)
    patch = git(root, "diff", *PATCH, *_ends(old, new), "--", env=env)
    return changes_in(listed, patch, partial(_text_at, root, new, env))


def _ends(old: str | None, new: str | None) -> list[str]:
    ends = [new, old] if new == _INDEX else [old, new]
    return [end for end in ends if end]


def _text_at(root: Path, where: str | None, env: _Variables, path: str) -> str:
    file = root / path
    if where:
        data = git(
            root, "cat-file", "blob", f"{':0' if where == _INDEX else where}:{path}", env=env
        )
    elif file.is_file() and not file.is_symlink():
        data = read_bytes(file)
    else:
        return ""
    return "" if b"\0" in data else text_of(data)
