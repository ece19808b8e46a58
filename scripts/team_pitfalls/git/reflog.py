"""The reflog, which alone tells the commits that were made here from those that were pulled."""

import os

from team_pitfalls.git.folders import git_folder
from team_pitfalls.git.run import Folder, try_git

_REFLOG_FLAGS = "--walk-reflogs", "--max-count=1000", "--no-show-signature", "--date=unix"


class ReflogEntry:
    """A ref's move to `commit` by an `action`, such as `pull: Fast-forward`, at a Unix `time`."""

    def __init__(self, commit: str, time: int, action: str) -> None:
        self.commit = commit
        self.time = time
        self.action = action

    @property
    def is_new_work(self) -> bool:
        """Whether `git commit` made it, other than to finish a merge."""
        return self.action.startswith(("commit:", "commit (amend):", "commit (initial):"))

    @property
    def is_from_jujutsu(self) -> bool:
        """Whether `jj` made it, which gives one action for a commit and for a switch."""
        return self.action == "export from jj"


def read_reflog(root: Folder, ref: str) -> list[ReflogEntry]:
    """A ref's latest entries, the latest first."""
    entries = []
    log = try_git(root, "log", "-z", *_REFLOG_FLAGS, "--format=%H %gd %gs", ref, "--") or ""
    for row in filter(None, log.split("\0")):
        commit, selector, action = row.split(" ", 2)
        time = selector.rpartition("@{")[2].removesuffix("}")  # from HEAD@{1700000000}
        entries.append(ReflogEntry(commit, int(time), action))
    return entries


def measure_reflog(root: Folder) -> int:
    """The size of the file with HEAD's reflog, which grows with each entry. It may have none."""
    file = f"{git_folder(root)}/logs/HEAD"
    return os.path.getsize(file) if os.path.exists(file) else 0


def read_reflog_since(root: Folder, old: str | None, old_size: int) -> list[ReflogEntry]:
    """Where HEAD has been since it was at `old`, the oldest first, as far as that is recorded.

    HEAD may have come back to `old` meanwhile, which only the reflog's old size can show.
    """
    entries = read_reflog(root, "HEAD")
    if 0 < old_size <= measure_reflog(root):
        with open(f"{git_folder(root)}/logs/HEAD", "rb") as file:
            file.seek(old_size)
            return entries[: len(file.readlines())][::-1]
    commits = [entry.commit for entry in entries]
    if old is None:
        return entries[::-1]
    return entries[: commits.index(old)][::-1] if old in commits else []


def find_head_before_commits(root: Folder, time: int) -> str | None:
    """Where HEAD was before the first commit that was made here since a time, if one was."""
    entries = read_reflog(root, "HEAD")
    for entry in reversed(entries):
        if entry.time >= time and entry.is_new_work:
            return try_git(root, "rev-parse", "--verify", "-q", f"{entry.commit}^")
    return None


def list_files_committed_since(root: Folder, time: int) -> list[str]:
    """The files of the commits that were made here since a time, in seconds."""
    recent = [entry for entry in read_reflog(root, "HEAD") if entry.time >= time]
    commits = "".join(f"{entry.commit}\n" for entry in recent if entry.is_new_work)
    if not commits:
        return []
    flags = "--stdin", "--root", "-r", "-z", "--name-only", "--no-commit-id"
    paths = try_git(root, "diff-tree", *flags, stdin=commits.encode()) or ""
    return list(filter(None, paths.split("\0")))
