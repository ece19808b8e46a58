"""Opening a pull request with `gh`, or saying where a person can."""

import shutil
import subprocess
from typing import NamedTuple
from urllib.parse import quote

from team_pitfalls.git.run import NETWORK_SECONDS, environment
from team_pitfalls.git.urls import site_of
from team_pitfalls.team.clone import Clone

MAX_BODY = 60_000  # GitHub takes 65,536 characters


class PullRequest(NamedTuple):
    """`url` is the request if it was opened, and otherwise the page that opens it."""

    url: str | None
    opened: bool = False
    gh_said: str = ""


def open_pull_request(clone: Clone, head: str, title: str, body: str) -> PullRequest:
    """The request for a branch that was just pushed. One that is open already is kept."""
    base = clone.shared_branch()
    link = _link(clone.setting(f"remote.{clone.remote}.url") or "", base, head)
    if not shutil.which("gh"):
        return PullRequest(link)

    def gh(*args: str, stdin: str = "") -> str:
        done = subprocess.run(
            ["gh", "pr", *args, "--head", head, "--base", base],
            cwd=clone.kb,
            env=environment(),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=NETWORK_SECONDS,
            check=True,
        )
        return done.stdout.strip()

    try:
        url = gh("list", "--state", "open", "--json", "url", "--jq", ".[].url")
        if not url.startswith("http"):
            url = gh("create", "--title", title, "--body-file", "-", stdin=body[:MAX_BODY])
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        return PullRequest(link, gh_said=str(error.stderr or "it gave no answer").strip())
    return PullRequest(url.rpartition("\n")[2], opened=True)


def _link(url: str, base: str, head: str) -> str | None:
    """The page on which a person opens the request, if the remote has a site."""
    site = site_of(url)
    if not site:
        return None
    if "gitlab" in site.split("/")[2]:
        return f"{site}/-/merge_requests/new?merge_request%5Bsource_branch%5D={quote(head)}"
    return f"{site}/compare/{quote(base)}...{quote(head)}?expand=1"
