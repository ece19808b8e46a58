"""A branch: where it left its base, and its net result since then.

The base is the nearest branch that it grew from:

    main ──A──B
            ╲
    1.x      C──D
                 ╲
    typo          E──F      the base is D, so only E and F are judged

A branch that has E, such as a backup or the remote copy of `typo`, grew from it and is no base.
"""

from functools import cached_property
from pathlib import Path

from team_pitfalls.git.changes import (
    Tree,
    compare,
    find_merge_base,
    find_merge_moves,
    list_merge_heads,
)
from team_pitfalls.git.commits import Commit, list_commits
from team_pitfalls.git.facts import current_branch, default_branch
from team_pitfalls.git.file_change import FileChange
from team_pitfalls.git.reflog import read_reflog
from team_pitfalls.git.run import try_git

# How the reflog of a branch starts the entry for a commit that was made on it.
_OWN_COMMIT_ACTIONS = "commit", "cherry-pick", "revert"


class Branch:
    """A branch's own work.

    `bases` are the commits that it has from other branches: its base, then any that it merged.
    """

    def __init__(self, root: Path, tip: Tree, bases: list[str], name: str | None = None) -> None:
        self.root = root
        self.tip = tip
        self.bases = bases
        self.name = name

    @cached_property
    def changes(self) -> list[FileChange]:
        """Its net result. With no base, that is only what is not committed yet."""
        start = self.bases[0] if self.bases else self.tip.commit
        return self.list_changes_after(start)

    @cached_property
    def commits(self) -> list[Commit]:
        """Its own commits, the latest first."""
        if not self.bases or not self.tip.commit:
            return []
        return list_commits(self.root, self.tip.commit, *(f"^{base}" for base in self.bases))

    def list_commits_after(self, commit: str) -> set[str]:
        """The hashes of the branch's commits that are not in the history of `commit`."""
        return {later.sha for later in list_commits(self.root, f"{commit}..{self.tip.commit}")}

    def list_changes_after(self, commit: str | None) -> list[FileChange]:
        """What it has changed since one of its commits, leaving out what merges brought."""
        merged_commits = self.bases + (list_merge_heads(self.root) if self.tip.files else [])
        moves = find_merge_moves(self.root, commit, merged_commits)
        brought = [move for move in moves if move.old != move.new]
        return compare(self.root, Tree(commit), self.tip, brought)


def find_branch(root: Path, tip: Tree, name: str | None = None, pushed_as: str = "") -> Branch:
    """The branch whose latest state is `tip`. By default, it is the one that is checked out."""
    name = name or current_branch(root)
    if tip.commit is None:
        return Branch(root, tip, [], name)
    candidates = _list_candidates(root, tip.commit, name, pushed_as)
    return Branch(root, tip, _find_bases(root, tip.commit, candidates), pushed_as or name)


def find_branch_against(root: Path, tip: Tree, base: str) -> Branch:
    """The branch as a pull request into `base` shows it."""
    start = find_merge_base(root, base, tip.commit)
    return Branch(root, tip, [start] if start else [])


def _list_candidates(root: Path, tip: str, name: str | None, pushed_as: str) -> list[str]:
    """The refs of the branches that it may have grown from."""
    refs = _list_refs(root)
    default = _find_default_branch(root, refs)
    copies_of_default = [ref for ref in refs if _parse_branch_name(ref) == default]
    # Remote copies are preferred: a commit that is only on the local one is not the team's yet.
    published = [ref for ref in copies_of_default if ref.startswith("refs/remotes/")]
    if default and (pushed_as or name) == default:
        upstream = try_git(root, "rev-parse", "--symbolic-full-name", f"{default}@{{upstream}}")
        return [upstream] if upstream else published

    trunk = published or copies_of_default
    first_own = _find_first_own_commit(root, tip, name, trunk) if name else tip
    # A branch that contains this one's first commit grew from it, and so cannot be its base.
    other_refs = _list_refs(root, f"--no-contains={first_own}") if first_own else refs
    excluded_names = name, pushed_as, default
    return trunk + [ref for ref in other_refs if _parse_branch_name(ref) not in excluded_names]


def _find_bases(root: Path, tip: str, candidates: list[str]) -> list[str]:
    """The latest commits of a branch that others have too."""
    if not candidates:
        return []
    excluded = "".join(f"^{ref}\n" for ref in candidates).encode(errors="surrogateescape")
    output = try_git(root, "rev-list", "--boundary", "--stdin", tip, stdin=excluded)
    if output == "":  # it has no commit of its own
        return [tip]
    # Git prints "-" before each boundary commit.
    shared = [row[1:] for row in (output or "").split() if row.startswith("-")]
    if len(shared) < 2:
        return shared
    return (try_git(root, "merge-base", "--independent", *shared) or "").split()


def _find_first_own_commit(root: Path, tip: str, name: str, trunk: list[str]) -> str | None:
    """The oldest commit that was made on a branch. Only its reflog can tell."""
    unmerged = try_git(root, "rev-list", tip, *(f"^{ref}" for ref in trunk), "--") or ""
    for entry in reversed(read_reflog(root, f"refs/heads/{name}")):
        if entry.action.startswith(_OWN_COMMIT_ACTIONS) and entry.commit in unmerged:
            return entry.commit
    return None


def _find_default_branch(root: Path, refs: list[str]) -> str | None:
    names = set(map(_parse_branch_name, refs))
    if default := default_branch(root):
        return default
    for name in "main", "master", "trunk":
        if name in names:
            return name
    return None


def _list_refs(root: Path, *filters: str) -> list[str]:
    namespaces = "refs/heads", "refs/remotes"
    output = try_git(root, "for-each-ref", "--format=%(refname)", *filters, *namespaces) or ""
    return [ref for ref in output.split("\n") if ref and not ref.endswith("/HEAD")]


def _parse_branch_name(ref: str) -> str:
    """`fix/a` for both refs/heads/fix/a and refs/remotes/origin/fix/a."""
    folders_before_name = 3 if ref.startswith("refs/remotes/") else 2
    return ref.split("/", folders_before_name)[-1]
