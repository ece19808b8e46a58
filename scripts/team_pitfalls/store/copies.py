"""Copies of files with uncommitted changes, which Git cannot give back. They lie in its folder."""

import os
import time

from team_pitfalls.base.state import State, hash_to_name
from team_pitfalls.base.system import HAS_LINKS, replace_file
from team_pitfalls.git.folders import git_folder

MAX_COPY_BYTES = 10_000_000
MAX_BYTES_AT_ONCE = 200_000_000
_UNUSED_SECONDS = 86400


class Copies:
    """A project's copies. A version of a file is identified by its path and its stamp."""

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self._root = root
        self._state = State(f"{git_folder(root)}/pitfalls/copies")

    def path(self, path: str, stamp: str) -> str:
        """Return the path that the copy of a version has, if one was made."""
        return self._state.path(_make_copy_name(path, stamp))

    def keep(self, stamps: dict[str, str]) -> None:
        """Copy each version that has no copy yet. One that fails is later reported as unread."""
        bytes_left = MAX_BYTES_AT_ONCE
        for path, stamp in stamps.items():
            try:
                bytes_left -= self._copy_file(path, stamp, min(bytes_left, MAX_COPY_BYTES))
            except OSError:
                continue
        if bytes_left < MAX_BYTES_AT_ONCE:
            self._delete_unused()

    def _copy_file(self, path: str, stamp: str, limit: int) -> int:
        """Copy one version, and return the number of bytes copied."""
        file = f"{self._root}/{path}"
        copy = self.path(path, stamp)
        if os.path.lexists(copy):
            # Touch the copy, so that it is not deleted as unused.
            os.utime(copy, follow_symlinks=not HAS_LINKS)
            return 0
        size = os.lstat(file).st_size
        if size > limit:
            return 0
        import shutil  # Imported here because most calls have nothing to copy.

        draft = f"{self._state.prepare(_make_copy_name(path, stamp))}.{os.getpid()}.tmp"
        shutil.copyfile(file, draft, follow_symlinks=False)
        replace_file(draft, copy)
        return size

    def _delete_unused(self) -> None:
        for entry in list(os.scandir(self._state.folder)):
            try:
                if time.time() - entry.stat(follow_symlinks=False).st_mtime > _UNUSED_SECONDS:
                    self._state.delete(entry.name)
            except OSError:
                continue  # Another hook has deleted it.


def _make_copy_name(path: str, stamp: str) -> str:
    return hash_to_name(f"{path} {stamp}")
