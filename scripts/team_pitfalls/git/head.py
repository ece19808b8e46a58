"""Moving HEAD to a commit whose lessons are on disk already, and leaving all else as it is."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


class HeadMove(NamedTuple):
    """The files in `checked_out` are taken from the new commit. Paths start at Git's root."""

    old: str | None
    new: str
    checked_out: list[str]

    def make(self, folder: Path) -> None:
        """Make the move, or what is left of it. If HEAD has gone elsewhere, there is none."""
        # Only `sync` comes here, and a plain write must not wait for these imports.
        from team_pitfalls.git.facts import commit_at, empty_tree, is_on
        from team_pitfalls.git.run import git, git_paths, git_text

        root = Path(git_text(folder, "rev-parse", "--show-toplevel"))
        now = commit_at(root, "HEAD")
        if now not in (self.old, self.new):
            return
        old = self.old or empty_tree(root)
        changed = git_paths(root, "diff-tree", "-r", "--name-only", old, self.new)
        from_stdin = "--pathspec-from-file=-", "--pathspec-file-nul"

        if now == self.old:
            edited = self.edited(root)
            present = set(git_paths(root, "ls-tree", "-r", "--name-only", self.new))
            wanted = [path for path in self.checked_out if path not in edited]
            for path in set(wanted) - present:
                (root / path).unlink(missing_ok=True)
            if paths := present.intersection(wanted):
                restore = "restore", "--ignore-skip-worktree-bits", f"--source={self.new}"
                git(root, *restore, *from_stdin, stdin=_listed(paths))
            git(root, "update-ref", "-m", "pitfalls sync", "HEAD", self.new, self.old or "")
        if changed:
            git(root, "reset", "--quiet", *from_stdin, stdin=_listed(changed))
        if is_on(root, "core.sparseCheckout"):
            git(root, "update-index", "-q", "--refresh")
            git(root, "sparse-checkout", "reapply")

    def edited(self, root: Path) -> list[str]:
        """The files to be checked out that hold work of the user's, tracked or not.

        `git status` would not do, since several settings make it overlook a file.
        """
        from team_pitfalls.git.run import git_answer, git_paths

        if not self.checked_out:
            return []
        staged = git_paths(root, "diff", "--cached", "--name-only", "--no-renames")
        edited = []
        for path in self.checked_out:
            if (root / path).is_symlink():
                is_known = git_answer(root, "status", "--porcelain", "-uall", "--", path) == ""
            elif (root / path).is_file():
                commits = filter(None, (self.old, self.new))
                known = [git_answer(root, "rev-parse", f"{commit}:{path}") for commit in commits]
                is_known = git_answer(root, "hash-object", "--", path) in known
            else:
                is_known = not (root / path).exists() or not git_paths(root, *_UNTRACKED, path)
            if not is_known or (self.old and path in staged):
                edited.append(path)
        return edited


_UNTRACKED = "ls-files", "--others", "--"


def _listed(paths: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{path}\0" for path in paths))
