"""Where a clone shares its lessons, and the only commands of ours that use the network."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from team_pitfalls.base.refusal import NO_SPACE, Refusal
from team_pitfalls.git import facts
from team_pitfalls.git.folders import git_folder
from team_pitfalls.git.run import GitFailed, git_over_network
from team_pitfalls.git.urls import to_web_url
from team_pitfalls.team.repository import Repository

PROPOSAL_BRANCH = "pitfalls.branch"  # the Git setting that names this clone's proposal branch


class Remote:
    """A clone's remotes.

    `name` is the team's remote. `own_name` is where proposals go: the same one, or the user's fork.
    """

    def __init__(self, git: Repository) -> None:
        self.git = git
        self.branch = facts.current_branch(git.root)
        self.names = git.run("remote").split()
        tracked = self._read_setting(f"branch.{self.branch}.remote")
        self.name = self._pick_known_remote(tracked, "origin", *self.names)
        pushed_to = self._read_setting(f"branch.{self.branch}.pushRemote")
        self.own_name = self._pick_known_remote(
            pushed_to, self._read_setting("remote.pushDefault"), self.name
        )

    def shared_branch(self) -> str:
        """The team's default branch, as of the last fetch."""
        default = facts.default_branch(self.git.root, self.name or "origin")
        for name in default, "main", "master":
            if name and self._find_tip(self.name, name):
                return name
        return self.branch or "main"

    def upstream(self) -> str | None:
        """The commit that the team has, as of the last fetch."""
        return self._find_tip(self.name, self.shared_branch())

    def proposal_tip(self) -> str | None:
        """This clone's proposal branch, as of the last fetch."""
        branch = self._read_setting(PROPOSAL_BRANCH)
        return self._find_tip(self.own_name, branch) if branch else None

    def site(self, name: str) -> str | None:
        """A remote's address on the web."""
        as_typed = self._read_setting(f"remote.{name}.url") or ""
        site = to_web_url(self.git.run("remote", "get-url", name)) or to_web_url(as_typed)
        if site and not as_typed.startswith("http"):
            return _expand_ssh_alias(site)
        return site

    def fetch(self, counts_as_sync: bool) -> None:
        """Bring the team's branch and this clone's proposal up to date."""
        flags = ["--prune", "--no-tags"]
        if not counts_as_sync:
            flags.append("--no-write-fetch-head")
        configured = self.git.ask("config", "--get-all", f"remote.{self.name}.fetch")
        refspecs_by_remote = {self.name: (configured or self._build_refspec(self.name, "")).split()}
        # A single-branch clone would not fetch its proposal branch unless we name it. The refspec
        # is a pattern, so that the fetch does not fail when the branch is gone.
        if branch := self._read_setting(PROPOSAL_BRANCH):
            refspecs_by_remote.setdefault(self.own_name, []).append(
                self._build_refspec(self.own_name, branch)
            )
        for name, refspecs in reversed(refspecs_by_remote.items()):
            self._fetch(*flags, name, *refspecs)

        if not self._find_tip(self.name, "HEAD"):
            with suppress(GitFailed):  # an empty remote has no default branch
                git_over_network(self.git.root, "remote", "set-head", self.name, "--auto")
        if self._lacks_merge_base():
            self._fetch("--unshallow", "--no-tags", "--no-write-fetch-head", self.name)

    def push_lessons(self, commit: str) -> None:
        """Push a commit straight to the team's branch."""
        hint = "If the branch is protected, use: pitfalls propose"
        self._push(self.name, commit, self.shared_branch(), hint)

    def push_proposal(self, commit: str, branch: str) -> None:
        """Replace this clone's proposal, unless somebody has pushed to it since the fetch."""
        lease = f"--force-with-lease=refs/heads/{branch}:{self.proposal_tip() or ''}"
        hint = "You need the right to push a branch there."
        self._push(self.own_name, commit, branch, hint, lease)

    def _push(self, name: str, commit: str, branch: str, hint: str, *flags: str) -> None:
        refspec = f"{commit}:refs/heads/{branch}"
        self._run_over_network("rejected", hint, "push", "--no-follow-tags", *flags, name, refspec)
        self.git.run("update-ref", f"refs/remotes/{name}/{branch}", commit)

    def _fetch(self, *args: str) -> None:
        hint = "Check the network, the URL (`git remote -v`) and your credentials."
        with _preserve_fetch_head(self.git.root):
            self._run_over_network("unreachable", hint, "fetch", *args)

    def _run_over_network(self, code: str, hint: str, *args: str) -> None:
        try:
            git_over_network(self.git.root, *args)
        except GitFailed as failure:
            hint = NO_SPACE if failure.is_out_of_space else hint
            message = f"git {args[0]} failed, and your files are as they were. {hint}"
            raise Refusal(code, f"{message}\n{failure.stderr}") from None

    def _lacks_merge_base(self) -> bool:
        """Whether a shallow clone lacks the commit that a merge must start from."""
        if self.git.run("rev-parse", "--is-shallow-repository") != "true":
            return False
        return not self.git.ask("merge-base", "HEAD", self.upstream() or "HEAD")

    def _build_refspec(self, name: str, branch_prefix: str) -> str:
        return f"+refs/heads/{branch_prefix}*:refs/remotes/{name}/{branch_prefix}*"

    def _find_tip(self, name: str, branch: str) -> str | None:
        return self.git.resolve_commit(f"refs/remotes/{name}/{branch}")

    def _pick_known_remote(self, *names: str | None) -> str:
        return next((name for name in names if name and name in self.names), "")

    def _read_setting(self, name: str) -> str | None:
        return facts.read_git_config(self.git.root, name)


@contextmanager
def _preserve_fetch_head(root: Path) -> Iterator[None]:
    """A failed fetch empties FETCH_HEAD, whose age is how we know when the last sync worked."""
    fetch_head = Path(git_folder(root), "FETCH_HEAD")
    saved = (fetch_head.read_bytes(), fetch_head.stat().st_mtime) if fetch_head.exists() else None
    try:
        yield
    except Refusal:
        if saved:
            content, mtime = saved
            with suppress(OSError):
                fetch_head.write_bytes(content)
                os.utime(fetch_head, (mtime, mtime))
        raise


def _expand_ssh_alias(site: str) -> str:
    """People with two accounts write hosts such as `github-work`, which only ssh can spell out."""
    host = urlsplit(site).netloc
    looks_real = "." in host and "-" not in host.rpartition(".")[2]
    if looks_real or not shutil.which("ssh"):
        return site
    process = subprocess.run(["ssh", "-G", "--", host], capture_output=True, text=True)
    for line in process.stdout.splitlines():
        if line.startswith("hostname "):
            return to_web_url(f"{line.split()[1]}:{urlsplit(site).path}") or site
    return site
