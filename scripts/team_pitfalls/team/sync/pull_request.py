"""Opening a pull request with `gh`, or saying where a person can."""

import shutil
import subprocess
from typing import NamedTuple
from urllib.parse import quote, urlencode, urlsplit

from team_pitfalls.git.run import NETWORK_SECONDS, environment
from team_pitfalls.team.remote import Remote

MAX_BODY_LENGTH = 60_000  # GitHub takes 65,536 characters


class PullRequest(NamedTuple):
    """`url` is the request if it was opened, and otherwise the page that opens it."""

    url: str | None
    opened: bool = False
    gh_error: str = ""


def open_pull_request(remote: Remote, branch: str, title: str, body: str) -> PullRequest:
    """Open a pull request for a branch that was just pushed, or update the text of an open one."""
    base = remote.shared_branch()
    team_site = remote.site(remote.name)
    own_site = remote.site(remote.own_name)
    link = (
        build_pull_request_link(team_site, own_site or team_site, base, branch)
        if team_site
        else None
    )
    if not shutil.which("gh") or (team_site and not is_github(team_site)):
        return PullRequest(link)

    # Left to itself, gh prefers a remote named `upstream`, which may be a stranger's.
    env = environment()
    if team_site:
        env["GH_REPO"] = team_site.partition("://")[2]
    elif len(remote.names) > 1:
        return PullRequest(None)

    def gh(*args: str, stdin: str = "") -> str:
        process = subprocess.run(
            ["gh", "pr", *args],
            cwd=remote.git.root,
            env=env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=NETWORK_SECONDS,
            check=True,
        )
        return process.stdout.strip()

    text_flags = "--title", title, "--body-file", "-"
    try:
        query = "--state", "open", "--json", "url", "--jq", ".[].url"
        url = gh("list", *query, "--head", branch, "--base", base)
        if url.startswith("http"):
            url = url.rpartition("\n")[2]
            link = url
            gh("edit", url, *text_flags, stdin=body[:MAX_BODY_LENGTH])
        else:
            head = _format_github_head(team_site, own_site, branch)
            url = gh(
                "create", *text_flags, "--head", head, "--base", base, stdin=body[:MAX_BODY_LENGTH]
            )
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        return PullRequest(link, gh_error=str(error.stderr or "it gave no answer").strip())
    return PullRequest(url.rpartition("\n")[2], opened=True)


def is_github(site: str) -> bool:
    """Any host may be GitHub Enterprise, unless its address shows that it is something else."""
    is_gitea = urlsplit(site).netloc in ("codeberg.org", "gitea.com", "gitee.com")
    return not is_gitea and "/compare/" in build_pull_request_link(site, site, "base", "branch")


def build_pull_request_link(team: str, own: str, base: str, branch: str) -> str:
    """The page that opens a request. `own` is the site of the branch: the team's, or a fork."""
    parts = urlsplit(own)
    if "/_git/" in parts.path:
        return f"{own}/pullrequestcreate?{urlencode({'sourceRef': branch, 'targetRef': base})}"
    if parts.netloc == "bitbucket.org":
        return f"{own}/pull-requests/new?{urlencode({'source': branch, 'dest': base})}"
    if "bitbucket" in parts.netloc or "/scm/" in parts.path:  # a server of the team's own
        root, project, name = own.replace("/scm/", "/").rsplit("/", 2)
        query = urlencode({"sourceBranch": f"refs/heads/{branch}"})
        return f"{root}/projects/{project}/repos/{name}/pull-requests?create&{query}"
    has_subgroups = parts.path.strip("/").count("/") > 1  # GitHub has only OWNER/NAME
    if "gitlab" in parts.netloc or has_subgroups:
        return f"{own}/-/merge_requests/new?merge_request%5Bsource_branch%5D={quote(branch)}"
    head = quote(_format_github_head(team, own, branch), safe="/:")
    return f"{team}/compare/{quote(base)}...{head}?expand=1"


def _format_github_head(team: str | None, own: str | None, branch: str) -> str:
    if not own or own == team:
        return branch
    owner = own.split("/")[-2]
    return f"{owner}:{branch}"
