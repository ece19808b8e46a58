"""Reading what Git has stored, through one long-lived process of GitPython's."""

import atexit
import os
from pathlib import Path
from subprocess import PIPE

from git import Git

from team_pitfalls.base.names import RUNS_ALONE
from team_pitfalls.git.folders import common_folder, git_folder
from team_pitfalls.git.run import GitFailed, without_programs

_CHUNK = 1_000_000


class Objects:
    """One repository's objects."""

    def __init__(self, root: Path) -> None:
        self._git = Git(root)
        # GitPython cannot take a variable out of the environment, so these are put right.
        self._git.update_environment(
            GIT_DIR=git_folder(root),
            GIT_COMMON_DIR=common_folder(root),
            GIT_OBJECT_DIRECTORY=f"{common_folder(root)}/objects",
        )
        if os.environ.get(RUNS_ALONE):  # a partial clone would fetch what it lacks
            self._git.update_environment(**without_programs(root))
        self._batch = self._git.cat_file("--batch", istream=PIPE, as_process=True)
        # GitPython ends the process when it is dropped, which fails once Python is shutting down.
        atexit.register(delattr, self, "_batch")

    def read(self, sha: str) -> bytes:
        """The bytes of a blob."""
        size = self._request(sha)
        return bytes(self._batch.stdout.read(size + 1)[:-1])

    def read_if_within(self, sha: str, limit: int) -> bytes | None:
        """The same, or None for a blob of more than `limit` bytes."""
        size = self._request(sha)
        if size <= limit:
            return bytes(self._batch.stdout.read(size + 1)[:-1])
        for start in range(0, size + 1, _CHUNK):  # the next blob comes after this one
            self._batch.stdout.read(min(_CHUNK, size + 1 - start))
        return None

    def _request(self, sha: str) -> int:
        """Have Git send a blob, and give its size."""
        # GitPython's own reader of this stream takes no SHA-256.
        self._batch.stdin.write(f"{sha}\n".encode())
        self._batch.stdin.flush()
        match self._batch.stdout.readline().split():
            case _, b"blob", size:
                return int(size)
        raise GitFailed("cat-file", f"{sha} is missing; run `git fetch`, or `git fsck`")
