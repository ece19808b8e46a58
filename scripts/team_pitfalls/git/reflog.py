"""The reflog, which alone tells the commits that were made here from those that were pulled."""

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


def read_reflog(root: Folder, ref: str) -> list[ReflogEntry]:
    """A ref's latest entries, the latest first."""
    entries = []
    log = try_git(root, "log", "-z", *_REFLOG_FLAGS, "--format=%H %gd %gs", ref, "--") or ""
    for row in filter(None, log.split("\0")):
        commit, selector, action = row.split(" ", 2)
        time = selector.rpartition("@{")[2].removesuffix("}")  # from HEAD@{1700000000}
        entries.append(ReflogEntry(commit, int(time), action))
    return entries


def list_files_committed_since(root: Folder, time: int) -> list[str]:
    """The files of the commits that were made here since a time, in seconds."""
    recent = [entry for entry in read_reflog(root, "HEAD") if entry.time >= time]
    commits = "".join(f"{entry.commit}\n" for entry in recent if entry.is_new_work)
    if not commits:
        return []
    flags = "--stdin", "--root", "-r", "-z", "--name-only", "--no-commit-id"
    paths = try_git(root, "diff-tree", *flags, stdin=commits.encode()) or ""
    return list(filter(None, paths.split("\0")))
