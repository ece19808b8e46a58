"""One repository's commits and trees: reading them, and making new ones beside the user's work."""

import atexit
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from git import Git

from team_pitfalls.git import facts
from team_pitfalls.git.folders import common_folder, git_folder
from team_pitfalls.git.run import GitFailed, git, git_paths, git_text, try_git

_SHA1_LENGTH = 40
_COMMAND_BY_STATE_FILE = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


class Blob(NamedTuple):
    """A file in a commit."""

    mode: str
    sha: str

    @property
    def is_link(self) -> bool:
        """Whether its content is the path of another file."""
        return self.mode == "120000"


class Repository:
    """A Git repository. All paths are relative to its root."""

    def __init__(self, root: Path) -> None:
        self.root = root
        # Blobs are cached by hash, since most files are the same in each commit.
        self._blob_cache: dict[str, bytes] = {}

    def run(self, *args: str) -> str:
        """The output of a command that must succeed."""
        return git_text(self.root, *args)

    def ask(self, *args: str) -> str | None:
        """The output of a command that may have no answer."""
        return try_git(self.root, *args)

    def resolve_commit(self, name: str) -> str | None:
        """The commit that a name stands for."""
        return facts.resolve_commit(self.root, name)

    def contains(self, commit: str, ancestor: str) -> bool:
        """Whether one commit has another in its history."""
        return self.ask("merge-base", ancestor, commit) == ancestor

    def find_command_in_progress(self) -> str | None:
        """The Git command that has stopped half-way, if one has."""
        for name, verb in _COMMAND_BY_STATE_FILE.items():
            if Path(git_folder(self.root), name).exists():
                return verb
        return None

    def tree(self, commit: str, folder: str) -> dict[str, Blob]:
        """The files in a folder at a commit."""
        blobs = {}
        for row in git_paths(self.root, "ls-tree", "-r", commit, "--", folder or "."):
            info, path = row.split("\t", 1)
            mode, _, sha = info.split()
            blobs[path] = Blob(mode, sha)
        return blobs

    def read(self, blob: Blob) -> bytes:
        """A file's content."""
        if blob.sha not in self._blob_cache:
            self._blob_cache[blob.sha] = self._read_object(blob.sha)
        return self._blob_cache[blob.sha]

    def store(self, data: bytes) -> Blob:
        """Write some content to Git's object store, for a later commit."""
        return Blob("100644", git_text(self.root, "hash-object", "-w", "--stdin", stdin=data))

    def store_file(self, path: str) -> Blob:
        """Write a file to Git's object store, as `git add` would."""
        is_executable = (self.root / path).stat().st_mode & 0o100
        mode = "100755" if is_executable else "100644"
        return Blob(mode, self.run("hash-object", "-w", "--", path))

    def commit(
        self, parents: Sequence[str], changes: Mapping[str, Blob | None], message: str
    ) -> str:
        """Commit the first parent's tree with `changes`. HEAD and the index are not touched."""
        add_args = []
        deleted = []
        for path, blob in changes.items():
            if blob:
                add_args += ["--cacheinfo", f"{blob.mode},{blob.sha},{path}"]
            else:
                deleted.append(path)
        with TemporaryDirectory() as scratch:
            env = {"GIT_INDEX_FILE": f"{scratch}/index"}
            git_text(self.root, "read-tree", parents[0] if parents else "--empty", env=env)
            update_args = "--add", *add_args, "--force-remove", "--", *deleted
            git_text(self.root, "update-index", *update_args, env=env)
            tree = git_text(self.root, "write-tree", env=env)
        flags = [f"-p{parent}" for parent in parents]
        if facts.is_on(self.root, "commit.gpgSign"):  # commit-tree does not look at it
            flags.append("-S")
        return self.run("commit-tree", tree, *flags, "-m", message)

    def _read_object(self, sha: str) -> bytes:
        try:
            if len(sha) == _SHA1_LENGTH:
                return self._reader.get_object_data(sha)[3]
            return git(self.root, "cat-file", "blob", sha)  # GitPython's reader knows only SHA-1.
        except ValueError:
            cause = f"{sha} is missing; run `git fetch`, or `git fsck`"
            raise GitFailed("cat-file", cause) from None

    @cached_property
    def _reader(self) -> Git:
        reader = Git(self.root)
        # GitPython cannot unset an inherited variable, so these are set to the right values.
        reader.update_environment(
            GIT_DIR=git_folder(self.root),
            GIT_COMMON_DIR=common_folder(self.root),
            GIT_OBJECT_DIRECTORY=f"{common_folder(self.root)}/objects",
        )
        # GitPython would end its process when it is dropped, which fails while Python shuts down.
        atexit.register(reader.clear_cache)
        return reader
