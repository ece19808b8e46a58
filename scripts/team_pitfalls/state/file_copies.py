"""Copies of files with uncommitted changes, which Git cannot give back.

The caller passes only files that Git does not ignore, since an ignored one may hold secrets.
"""

import os
from contextlib import suppress

from team_pitfalls.git.content import read_file
from team_pitfalls.git.folders import common_folder
from team_pitfalls.state.folder import hash_to_name
from team_pitfalls.state.places import get_user_state

MAX_COPY_BYTES = 10_000_000
MAX_TOTAL_BYTES = 50_000_000  # This holds for all projects together.
_MAX_COPIES = 20_000
_UNUSED_SECONDS = 86400
_FOLDER = "copies"


class Copies:
    """A project's copies. A version of a file is identified by its path and its stamp."""

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self._root = root

    def path(self, path: str, stamp: str) -> str:
        """Return the path that the copy of a version has, if one was made."""
        return get_user_state().path(self._make_name(path, stamp))

    def keep(self, stamps: dict[str, str]) -> None:
        """Copy the versions that fit, the smallest first. Any other is reported if it changes."""
        sizes = {}
        for path in stamps:
            with suppress(OSError):  # It has been deleted.
                sizes[path] = os.lstat(f"{self._root}/{path}").st_size

        bytes_left = MAX_TOTAL_BYTES
        has_copied = False
        for path in sorted(sizes, key=sizes.__getitem__)[:_MAX_COPIES]:
            bytes_left -= sizes[path]
            if sizes[path] > MAX_COPY_BYTES or bytes_left < 0:
                break
            with suppress(OSError):
                has_copied |= self._copy_if_new(path, stamps[path])
        if has_copied:
            prune_copies()

    def _copy_if_new(self, path: str, stamp: str) -> bool:
        copy = self.path(path, stamp)
        if os.path.exists(copy):
            os.utime(copy)  # This keeps it from being deleted as unused.
            return False
        data = read_file(f"{self._root}/{path}")
        return data is not None and get_user_state().write(self._make_name(path, stamp), data)

    def _make_name(self, path: str, stamp: str) -> str:
        return f"{_FOLDER}/{hash_to_name(f'{self._root} {path} {stamp}')}"


def prune_copies() -> None:
    """Delete the copies that were not used for a day, and the oldest of any beyond the limit."""
    get_user_state().prune(_FOLDER, _MAX_COPIES, MAX_TOTAL_BYTES, _UNUSED_SECONDS)


def delete_public_copies(root: str | os.PathLike[str]) -> None:
    """Delete the copies that release 0.3 left in Git's folders, where any user could read them."""
    import glob
    import shutil

    git_folder = glob.escape(common_folder(root))
    for worktree in git_folder, f"{git_folder}/worktrees/*", f"{git_folder}/modules/*":
        for folder in glob.glob(f"{worktree}/pitfalls/copies"):
            shutil.rmtree(folder, ignore_errors=True)
