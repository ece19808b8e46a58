"""The Git repository around a knowledge base, seen only through the knowledge base's folder."""

import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import git

from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import decode
from team_pitfalls.store.finding import project_root
from team_pitfalls.team.snapshot import Files, is_shared

Blobs = dict[str, tuple[str, str]]  # mode and hash by path from the knowledge base
SYNCED = "Pitfalls-Synced"
NETWORK_SECONDS = 120
_UNDER_WAY = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


class Clone:
    """`prefix` is the knowledge base's folder, empty when it is the whole repository."""

    def __init__(self, kb: Path) -> None:
        root = project_root(str(kb))
        if root is None:
            raise Refusal("no-repo", f"{kb} is in no Git repository. Run `git init` there.")
        self.kb, self.repo = kb, git.Repo(root)
        self.prefix = "" if kb == Path(root) else f"{kb.relative_to(root).as_posix()}/"
        self.repo.git.update_environment(GIT_LITERAL_PATHSPECS="1")

    def run(self, *args: str, env: Mapping[str, str] | None = None) -> str:
        """The output of a Git command that must succeed."""
        try:
            return str(self.repo.git.execute(["git", *args], env=env))
        except git.GitCommandError as error:
            raise Refusal("git", f"git {args[0]} failed: {_said(error)}") from None

    def ask(self, *args: str) -> str | None:
        """The output of a Git command that may have no answer."""
        try:
            return self.run(*args)
        except Refusal:
            return None

    def commit_at(self, name: str) -> str | None:
        """The commit that a name stands for."""
        return self.ask("rev-parse", "--verify", "-q", "--end-of-options", f"{name}^{{commit}}")

    def contains(self, commit: str | None, ancestor: str) -> bool:
        """Whether one commit has another in its history."""
        return bool(commit) and self.ask("merge-base", ancestor, commit or "") == ancestor

    @property
    def branch(self) -> str | None:
        """The branch that is checked out."""
        return self.ask("symbolic-ref", "--short", "-q", "HEAD")

    @property
    def remote(self) -> str | None:
        """The remote that lessons are shared through."""
        names = [remote.name for remote in self.repo.remotes]
        wanted = self.ask("config", f"branch.{self.branch}.remote"), "origin", *names[:1]
        return next((name for name in wanted if name in names), None)

    def shared_branch(self) -> str:
        """The remote's default branch, as of the last fetch."""
        refs = f"refs/remotes/{self.remote}/"
        default = (self.ask("symbolic-ref", "-q", f"{refs}HEAD") or "").removeprefix(refs)
        names = [name for name in (default, "main", "master", self.branch) if name]
        return next((n for n in names if self.commit_at(refs + n)), self.branch or "main")

    def upstream(self) -> str | None:
        """The commit that the team has, as of the last fetch."""
        return self.commit_at(f"refs/remotes/{self.remote}/{self.shared_branch()}")

    def base(self, upstream: str | None) -> str | None:
        """The latest upstream commit whose lessons this clone has taken in."""
        if not upstream or not self.commit_at("HEAD"):
            return None
        base = self.ask("merge-base", "HEAD", upstream)
        marks = self.run("log", f"--format=%(trailers:key={SYNCED},valueonly)", f"{upstream}..HEAD")
        for mark in marks.split():
            if self.contains(upstream, mark) and (not base or self.contains(mark, base)):
                return mark
        return base

    def require_ready(self) -> str:
        """The remote's name, if the clone is in a state to share."""
        for name, verb in _UNDER_WAY.items():
            if (Path(self.repo.git_dir) / name).exists():
                way_out = f"Finish it, or run `git {verb} --abort`, then try again."
                raise Refusal("git-state", f"A {verb} is in progress in {self.kb}. {way_out}")
        if not self.branch:
            raise Refusal("git-state", f"HEAD is detached in {self.kb}. Run: git switch BRANCH")
        if not self.remote:
            raise Refusal("no-remote", f"{self.kb} has no remote. Run: git remote add origin URL")
        return self.remote

    def fetch(self, counts_as_sync: bool) -> None:
        """Bring the remote's branches up to date."""
        flags = ["--prune", "--no-tags", *([] if counts_as_sync else ["--no-write-fetch-head"])]
        way_out = "Check the network, the URL (`git remote -v`) and your credentials."
        remote = self.require_ready()
        self._over_network("unreachable", way_out, "fetch", *flags, remote)
        if not self.commit_at(f"refs/remotes/{remote}/HEAD"):
            self._over_network(None, "", "remote", "set-head", remote, "--auto")

    def push(self, commit: str, branch: str, way_out: str, replacing: str | None = None) -> None:
        """Move a remote branch; over other work only if that is the commit `replacing`."""
        ref, remote = f"refs/heads/{branch}", self.require_ready()
        lease = [f"--force-with-lease={ref}:{replacing}"] if replacing else []
        self._over_network("rejected", way_out, "push", *lease, remote, f"{commit}:{ref}")
        self.run("update-ref", f"refs/remotes/{remote}/{branch}", commit)

    def blobs(self, commit: str | None) -> Blobs:
        """Every file in the knowledge base's folder at a commit."""
        listed = self.run("ls-tree", "-rz", commit, "--", self.prefix or ".") if commit else ""
        rows = (row.split("\t", 1) for row in listed.split("\0") if row)
        return {p.removeprefix(self.prefix): (info[:6], info.split()[2]) for info, p in rows}

    def files(self, commit: str | None) -> Files:
        """The shared files at a commit."""
        shared = {path: blob for path, blob in self.blobs(commit).items() if is_shared(path)}
        return {path: self.text(sha, path) for path, (_, sha) in shared.items()}

    def text(self, sha: str, path: str) -> str:
        """The text of a blob."""
        return decode(self.repo.odb.stream(bytes.fromhex(sha)).read(), path)

    def with_files(self, blobs: Blobs, files: Files) -> Blobs:
        """Blobs whose shared files are replaced. One with the same text keeps its bytes."""
        result = {path: blob for path, blob in blobs.items() if not is_shared(path)}
        for path, text in files.items():
            same = path in blobs and self.text(blobs[path][1], path) == text
            result[path] = blobs[path] if same else ("100644", self._store(text.encode()))
        return result

    def unshared_files(self) -> Blobs:
        """The folder's other files as they are on disk, for the first commit that has any."""
        listed = self.run("ls-files", "-zco", "--exclude-standard", "--", self.prefix or ".")
        found = {}
        for path in (name.removeprefix(self.prefix) for name in listed.split("\0")):
            if (file := self.kb / path).is_file() and not is_shared(path):
                mode = "100755" if file.stat().st_mode & 0o100 else "100644"
                found[path] = mode, self.run("hash-object", "-w", "--", self.prefix + path)
        return found

    def commit(self, parents: Iterable[str | None], blobs: Blobs, message: str) -> str:
        """A commit like its first parent, with the folder replaced. HEAD and the index stay."""
        known = list(filter(None, parents))
        old = self.blobs(known[0] if known else None)
        if len(known) == 1 and old == blobs and SYNCED not in message:
            return known[0]
        with TemporaryDirectory() as scratch:
            env = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
            self.run("read-tree", known[0] if known else "--empty", env=env)
            gone = [self.prefix + path for path in old if path not in blobs]
            new = [(*blob, self.prefix + p) for p, blob in blobs.items() if old.get(p) != blob]
            added = [word for each in new for word in ("--cacheinfo", ",".join(each))]
            self.run("update-index", "--add", *added, "--force-remove", "--", *gone, env=env)
            tree = self.run("write-tree", env=env)
        return self.run("commit-tree", tree, *(f"-p{each}" for each in known), "-m", message)

    def _store(self, data: bytes) -> str:
        with TemporaryFile() as file:
            file.write(data)
            file.seek(0)
            return str(self.repo.git.hash_object("-w", "--stdin", istream=file))

    def _over_network(self, code: str | None, way_out: str, *args: str) -> None:
        options: dict[str, object] = {}
        if not os.isatty(0) or not sys.stderr.isatty():
            # With no one to answer, a prompt must fail. A new session has no terminal to open.
            env = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "GCM_INTERACTIVE": "never"}
            options = {"env": env | {"SSH_ASKPASS_REQUIRE": "never"}, "start_new_session": True}
            options["kill_after_timeout"] = NETWORK_SECONDS
        try:
            self.repo.git.execute(["git", *args], **options)  # type: ignore[call-overload]
        except git.GitCommandError as error:
            if code:
                said = f"git {args[0]} failed, and your files are as they were. {way_out}"
                raise Refusal(code, f"{said}\n{_said(error)}") from None


def _said(error: git.GitCommandError) -> str:
    return str(error.stderr).strip().removeprefix("stderr: '").removesuffix("'").strip()
