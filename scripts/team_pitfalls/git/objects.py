"""Reading what Git has stored, through one long-lived process of GitPython's."""

import atexit
import os
from pathlib import Path
from subprocess import PIPE

from git import Git

from team_pitfalls.base.names import RUNS_UNSANDBOXED_ENV
from team_pitfalls.git.folders import common_folder, git_folder
from team_pitfalls.git.run import GitFailed, build_no_programs_env

_CHUNK_BYTES = 1_000_000


class Objects:
    """One repository's objects."""

    def __init__(self, root: Path) -> None:
        self._git = Git(root)
        # GitPython cannot unset an inherited variable, so these are set to the right values.
        self._git.update_environment(
            GIT_DIR=git_folder(root),
            GIT_COMMON_DIR=common_folder(root),
            GIT_OBJECT_DIRECTORY=f"{common_folder(root)}/objects",
        )
        if os.environ.get(RUNS_UNSANDBOXED_ENV):  # a partial clone would fetch what it lacks
            self._git.update_environment(**build_no_programs_env(root))
        self._batch = self._git.cat_file("--batch", istream=PIPE, as_process=True)
        # GitPython ends the process when it is dropped, which fails once Python is shutting down.
        atexit.register(delattr, self, "_batch")

    def read(self, sha: str) -> bytes:
        """The bytes of a blob."""
        size = self._request(sha)
        return bytes(self._batch.stdout.read(size + 1)[:-1])

    def read_if_within(self, sha: str, limit: int) -> bytes | None:
        """The bytes of a blob, or None if it has more than `limit`."""
        size = self._request(sha)
        if size <= limit:
            return bytes(self._batch.stdout.read(size + 1)[:-1])
        # The blob must still be drained from the pipe, since the next one comes after it.
        for start in range(0, size + 1, _CHUNK_BYTES):
            self._batch.stdout.read(min(_CHUNK_BYTES, size + 1 - start))
        return None

    def _request(self, sha: str) -> int:
        """Have Git send a blob, and return its size. A line end follows the blob's bytes."""
        # GitPython's own reader of this stream does not accept SHA-256 hashes.
        self._batch.stdin.write(f"{sha}\n".encode())
        self._batch.stdin.flush()
        match self._batch.stdout.readline().split():
            case _, b"blob", size:
                return int(size)
        raise GitFailed("cat-file", f"{sha} is missing; run `git fetch`, or `git fsck`")
