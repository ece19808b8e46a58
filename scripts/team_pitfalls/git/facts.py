"""Plain questions about a repository."""

import os
from datetime import UTC, datetime
from pathlib import Path

from team_pitfalls.git.folders import config_file
from team_pitfalls.git.run import GitFailed, git_paths, git_text, try_git


def read_git_config(root: Path, name: str) -> str | None:
    """A value in Git's config."""
    return try_git(root, "config", "--get", name)


def is_on(root: Path, name: str) -> bool:
    """Whether a boolean in Git's config is true."""
    return try_git(root, "config", "--type=bool", "--get", name) == "true"


def read_local_setting(root: Path, name: str) -> str | None:
    """A value in the repository's own config, and not the user's."""
    return try_git(root, "config", "--local", "--get", name)


def read_origin_url(root: Path) -> str:
    """The URL of the remote `origin`, or "" if there is none."""
    return read_remote_urls(root).get("origin", "")


def read_remote_urls(root: Path) -> dict[str, str]:
    """The URL of each remote. If one has several, this is the first, which Git fetches from."""
    # Naming the file keeps the answer when Git distrusts the folder's owner, as in a container.
    config = "--file", config_file(root), "--includes"
    rows = try_git(root, "config", *config, "--get-regexp", r"^remote\..*\.url$") or ""
    urls: dict[str, str] = {}
    for row in rows.splitlines():
        name, _, url = row.partition(" ")
        urls.setdefault(name.removeprefix("remote.").removesuffix(".url"), url)
    return urls


def current_branch(root: Path) -> str | None:
    """The branch that is checked out."""
    ref = try_git(root, "symbolic-ref", "--quiet", "HEAD")
    return ref and ref.removeprefix("refs/heads/")


def is_a_branch(root: Path, name: str) -> bool:
    """Whether `git checkout` would take a name for a branch, here or at `origin`."""
    return any(
        resolve_commit(root, f"refs/{place}/{name}") for place in ("heads", "remotes/origin")
    )


def default_branch(root: Path, remote: str = "origin") -> str | None:
    """A remote's default branch, as far as this clone knows."""
    branches = f"refs/remotes/{remote}/"
    ref = try_git(root, "symbolic-ref", "--quiet", f"{branches}HEAD")
    return ref and ref.removeprefix(branches)


def resolve_commit(root: Path, name: str) -> str | None:
    """The commit that a name stands for."""
    return try_git(root, "rev-parse", "--verify", "-q", "--end-of-options", f"{name}^{{commit}}")


def find_last_change_time(root: Path, path: str) -> datetime:
    """When a commit last changed a file. If none has, this is the Unix epoch."""
    seconds = try_git(root, "log", "-1", "--no-show-signature", "--format=%at", "--", path)
    return datetime.fromtimestamp(int(seconds or 0), UTC)


def find_superproject(root: Path) -> Path | None:
    """The worktree that has this one as a submodule."""
    outer = try_git(root, "rev-parse", "--show-superproject-working-tree")
    return Path(outer) if outer else None


def hash_empty_tree(root: Path) -> str:
    """The hash of a tree with no files, which depends on the repository's kind of hash."""
    return git_text(root, "hash-object", "-t", "tree", "--stdin")


def list_project_files(root: Path) -> list[str]:
    """The files on disk that Git does not ignore."""
    known = git_paths(root, "ls-files", "--cached", "--others", "--exclude-standard")
    deleted = git_paths(root, "ls-files", "--deleted")
    return sorted(set(known) - set(deleted))


def list_tracked_under(root: Path, folder: str) -> list[str]:
    """The tracked files in a folder, at any depth."""
    return git_paths(root, "ls-files", "--", folder)


def left_out(folder: Path) -> list[str]:
    """The tracked files under a folder that Git keeps off the disk, as in a sparse checkout."""
    paths = []
    for row in git_paths(folder, "ls-files", "-t"):
        tag, path = row[0], row[2:]
        if tag == "S" and not os.path.lexists(folder / path):  # S stands for skip-worktree
            paths.append(path)
    return paths


def is_ignored(root: Path, path: str) -> bool:
    """Whether Git ignores a path."""
    try:
        git_text(root, "check-ignore", "--", f"./{path}", env={"GIT_LITERAL_PATHSPECS": "0"})
    except GitFailed:
        return False
    return True


def select_unignored(root: Path, paths: list[str]) -> set[str]:
    """Those of some files that Git surely does not ignore."""
    flags = "-z", "--cached", "--others", "--exclude-standard"
    listed = try_git(root, "-c", "core.fsmonitor=false", "ls-files", *flags, "--", *paths) or ""
    return set(paths).intersection(listed.split("\0"))
