"""Reading what Git has stored, through one long-lived process of GitPython's."""

from pathlib import Path
from subprocess import PIPE

from git import Git

from team_pitfalls.git.folders import common_folder, git_folder
from team_pitfalls.git.run import GitFailed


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
        self._batch = self._git.cat_file("--batch", istream=PIPE, as_process=True)

    def read(self, sha: str) -> bytes:
        """The bytes of a blob."""
        # GitPython's own reader of this stream takes no SHA-256.
        self._batch.stdin.write(f"{sha}\n".encode())
        self._batch.stdin.flush()
        match self._batch.stdout.readline().split():
            case _, b"blob", size:
                return bytes(self._batch.stdout.read(int(size) + 1)[:-1])
        raise GitFailed("cat-file", f"{sha} is missing; run `git fetch`, or `git fsck`")
