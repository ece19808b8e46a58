"""Reading what Git has stored, through one long-lived process of GitPython's."""

from pathlib import Path

from git import Git

from team_pitfalls.git.folders import common_folder, git_folder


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

    def read(self, sha: str) -> bytes:
        """The bytes of a blob."""
        *_, data = self._git.get_object_data(sha)
        return data
