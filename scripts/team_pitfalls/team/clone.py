"""The Git repository around a knowledge base, seen only through the knowledge base's folder."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import decode
from team_pitfalls.git import facts
from team_pitfalls.git.repository import Blob, Repository
from team_pitfalls.git.run import GitFailed, git_over_network
from team_pitfalls.store.scope import project_at
from team_pitfalls.team.snapshot import Files, is_shared

Blobs = dict[str, Blob]  # by path from the knowledge base

SYNCED = "Pitfalls-Synced"  # a trailer that names the upstream commit whose lessons a commit has


class Clone:
    """`prefix` is the knowledge base's folder, empty when it is the whole repository."""

    def __init__(self, kb: Path) -> None:
        root = project_at(kb)
        if root is None:
            raise Refusal("no-repo", f"{kb} is in no Git repository. Run `git init` there.")
        self.kb = kb
        self.git = Repository(root)
        self.prefix = "" if kb == root else f"{kb.relative_to(root).as_posix()}/"
        self.branch = facts.current_branch(root)
        self.remote = self._find_remote()

    def setting(self, name: str) -> str | None:
        """A value in Git's config."""
        return facts.setting(self.git.root, name)

    def remote_branch(self, name: str) -> str | None:
        """The commit of one of the remote's branches, as of the last fetch."""
        return self.git.commit_at(f"refs/remotes/{self.remote}/{name}")

    def shared_branch(self) -> str:
        """The remote's default branch, as of the last fetch."""
        default = facts.default_branch(self.git.root, self.remote or "origin")
        for name in default, "main", "master":
            if name and self.remote_branch(name):
                return name
        return self.branch or "main"

    def upstream(self) -> str | None:
        """The commit that the team has, as of the last fetch."""
        return self.remote_branch(self.shared_branch())

    def base(self, upstream: str | None) -> str | None:
        """The latest upstream commit whose lessons this clone has taken in."""
        if not upstream or not self.git.commit_at("HEAD"):
            return None
        base = self.git.ask("merge-base", "HEAD", upstream)
        trailers = f"--format=%(trailers:key={SYNCED},valueonly)"
        for mark in self.git.run("log", trailers, f"{upstream}..HEAD").split():
            if self.git.contains(upstream, mark) and (not base or self.git.contains(mark, base)):
                return mark
        return base

    def require_ready(self) -> str:
        """The remote's name, if the clone is in a state to share."""
        if verb := self.git.verb_under_way():
            way_out = f"Finish it, or run `git {verb} --abort`, then try again."
            raise Refusal("git-state", f"A {verb} is in progress in {self.kb}. {way_out}")
        if not self.branch:
            raise Refusal("git-state", f"HEAD is detached in {self.kb}. Run: git switch BRANCH")
        if not self.remote:
            raise Refusal("no-remote", f"{self.kb} has no remote. Run: git remote add origin URL")
        return self.remote

    def fetch(self, counts_as_sync: bool) -> None:
        """Bring the remote's branches up to date."""
        remote = self.require_ready()
        flags = ["--prune", "--no-tags"]
        if not counts_as_sync:
            flags.append("--no-write-fetch-head")
        way_out = "Check the network, the URL (`git remote -v`) and your credentials."
        self._over_network("unreachable", way_out, "fetch", *flags, remote)
        if not self.remote_branch("HEAD"):
            with suppress(GitFailed):  # an empty remote has no default branch
                git_over_network(self.git.root, "remote", "set-head", remote, "--auto")

    def push(self, commit: str, branch: str, way_out: str, replacing: str | None = None) -> None:
        """Move a remote branch; over other work only if that is the commit `replacing`."""
        remote = self.require_ready()
        ref = f"refs/heads/{branch}"
        lease = [f"--force-with-lease={ref}:{replacing}"] if replacing else []
        self._over_network("rejected", way_out, "push", *lease, remote, f"{commit}:{ref}")
        self.git.run("update-ref", f"refs/remotes/{remote}/{branch}", commit)

    def blobs(self, commit: str | None) -> Blobs:
        """Every file in the knowledge base's folder at a commit."""
        tree = self.git.tree(commit, self.prefix) if commit else {}
        return {path.removeprefix(self.prefix): blob for path, blob in tree.items()}

    def files(self, commit: str | None) -> Files:
        """The shared files at a commit."""
        blobs = self.blobs(commit)
        return {path: self._text(blobs[path], path) for path in blobs if is_shared(path)}

    def with_files(self, blobs: Blobs, files: Files) -> Blobs:
        """Blobs whose shared files are replaced. One with the same text keeps its bytes."""
        result = {path: blob for path, blob in blobs.items() if not is_shared(path)}
        for path, text in files.items():
            if path in blobs and self._text(blobs[path], path) == text:
                result[path] = blobs[path]
            else:
                result[path] = self.git.store(text.encode())
        return result

    def to_build_on(self, commit: str | None) -> Blobs:
        """A commit's files. If it has no knowledge base yet, the skill's other files join them."""
        blobs = self.blobs(commit)
        if "SKILL.md" in blobs:
            return blobs
        for path in facts.project_files(self.kb):
            if (self.kb / path).is_file() and not is_shared(path):
                blobs.setdefault(path, self.git.store_file(self.prefix + path))
        return blobs

    def commit(self, parents: Iterable[str | None], blobs: Blobs, message: str) -> str:
        """A commit like its first parent, with the folder replaced. HEAD and the index stay."""
        known = [parent for parent in parents if parent]
        old = self.blobs(known[0] if known else None)
        if len(known) == 1 and old == blobs and SYNCED not in message:
            return known[0]
        changes = {self.prefix + path: blobs.get(path) for path in differing(old, blobs)}
        return self.git.commit(known, changes, message)

    def _find_remote(self) -> str | None:
        """The remote that lessons are shared through."""
        names = self.git.run("remote").split()
        for name in self.setting(f"branch.{self.branch}.remote"), "origin", *names:
            if name in names:
                return name
        return None

    def _text(self, blob: Blob, path: str) -> str:
        return decode(self.git.read(blob), path)

    def _over_network(self, code: str, way_out: str, *args: str) -> None:
        try:
            git_over_network(self.git.root, *args)
        except GitFailed as failure:
            said = f"git {args[0]} failed, and your files are as they were. {way_out}"
            raise Refusal(code, f"{said}\n{failure.said}") from None


def differing(old: Blobs, new: Blobs) -> list[str]:
    """The paths that were added, changed or deleted."""
    return sorted(path for path in old.keys() | new.keys() if old.get(path) != new.get(path))
