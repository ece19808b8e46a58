"""Moving HEAD to a commit whose lessons are on disk already, and leaving all else as it is."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


class HeadMove(NamedTuple):
    """A move of HEAD from `old` to `new`.

    The files in `checked_out` are taken from the new commit. Paths are relative to Git's root.
    """

    old: str | None
    new: str
    checked_out: list[str]

    def make(self, folder: Path) -> None:
        """Make the move, or finish an interrupted one. Do nothing if HEAD is at a third commit."""
        # Only `sync` comes here, and a plain write must not wait for these imports.
        from team_pitfalls.git.facts import hash_empty_tree, is_on, resolve_commit
        from team_pitfalls.git.run import git, git_paths, git_text

        root = Path(git_text(folder, "rev-parse", "--show-toplevel"))
        head = resolve_commit(root, "HEAD")
        if head not in (self.old, self.new):
            return
        old = self.old or hash_empty_tree(root)
        changed = git_paths(root, "diff-tree", "-r", "--name-only", old, self.new)
        from_stdin = "--pathspec-from-file=-", "--pathspec-file-nul"

        if head == self.old:
            edited = self.edited(root)
            present = set(git_paths(root, "ls-tree", "-r", "--name-only", self.new))
            wanted = [path for path in self.checked_out if path not in edited]
            for path in set(wanted) - present:
                (root / path).unlink(missing_ok=True)
            paths = present.intersection(wanted)
            if paths:
                restore = "restore", "--ignore-skip-worktree-bits", f"--source={self.new}"
                git(root, *restore, *from_stdin, stdin=_join_with_nul(paths))
            git(root, "update-ref", "-m", "pitfalls sync", "HEAD", self.new, self.old or "")
        if changed:
            git(root, "reset", "--quiet", *from_stdin, stdin=_join_with_nul(changed))
        if is_on(root, "core.sparseCheckout"):
            git(root, "update-index", "-q", "--refresh")
            git(root, "sparse-checkout", "reapply")

    def edited(self, root: Path) -> list[str]:
        """The files to be checked out that hold work of the user's, tracked or not.

        `git status` would not do, since several settings make it overlook a file.
        """
        from team_pitfalls.git.run import git_paths, try_git

        if not self.checked_out:
            return []
        staged = git_paths(root, "diff", "--cached", "--name-only", "--no-renames")
        edited = []
        for path in self.checked_out:
            file = root / path
            if file.is_symlink():
                is_clean = try_git(root, "status", "--porcelain", "-uall", "--", path) == ""
            elif file.is_file():
                commits = filter(None, (self.old, self.new))
                shas = [try_git(root, "rev-parse", f"{commit}:{path}") for commit in commits]
                is_clean = try_git(root, "hash-object", "--", path) in shas
            elif file.exists():  # a folder, which must hold no untracked file
                is_clean = not git_paths(root, "ls-files", "--others", "--", path)
            else:
                is_clean = True
            if not is_clean or (self.old and path in staged):
                edited.append(path)
        return edited


def _join_with_nul(paths: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{path}\0" for path in paths))
