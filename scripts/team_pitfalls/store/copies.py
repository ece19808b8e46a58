"""Copies of dirty files, in the project's Git folder: the one version that Git does not have."""

import os
import time

from team_pitfalls.base.state import State, name_for
from team_pitfalls.base.system import HAS_LINKS, replace_file
from team_pitfalls.git.folders import git_folder

MAX_COPY_BYTES = 10_000_000
MAX_BYTES_AT_ONCE = 200_000_000
_UNUSED_SECONDS = 86400


class Copies:
    """A version of a file is known by its path and its stamp."""

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self._root = root
        self._state = State(f"{git_folder(root)}/pitfalls/copies")

    def path(self, path: str, stamp: str) -> str:
        """Where the copy of a version is, if that was kept."""
        return self._state.path(_name(path, stamp))

    def keep(self, stamps: dict[str, str]) -> None:
        """Copy each version that is not kept yet. One that cannot be is later said to be unread."""
        room = MAX_BYTES_AT_ONCE
        for path, stamp in stamps.items():
            try:
                room -= self._keep_one(path, stamp, min(room, MAX_COPY_BYTES))
            except OSError:
                continue
        if room < MAX_BYTES_AT_ONCE:
            self._delete_unused()

    def _keep_one(self, path: str, stamp: str, limit: int) -> int:
        """Gives the number of bytes that it has copied."""
        file, copy = f"{self._root}/{path}", self.path(path, stamp)
        if os.path.lexists(copy):
            os.utime(copy, follow_symlinks=not HAS_LINKS)
            return 0
        size = os.lstat(file).st_size
        if size > limit:
            return 0
        import shutil  # most calls find every copy made

        draft = f"{self._state.prepare(_name(path, stamp))}.{os.getpid()}.tmp"
        shutil.copyfile(file, draft, follow_symlinks=False)
        replace_file(draft, copy)
        return size

    def _delete_unused(self) -> None:
        for entry in list(os.scandir(self._state.folder)):
            try:
                if time.time() - entry.stat(follow_symlinks=False).st_mtime > _UNUSED_SECONDS:
                    self._state.delete(entry.name)
            except OSError:
                continue  # another hook has deleted it


def _name(path: str, stamp: str) -> str:
    return name_for(f"{path} {stamp}")
