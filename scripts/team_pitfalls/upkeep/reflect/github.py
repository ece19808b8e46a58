"""Fetching a repository's review comments, through `gh api`."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from urllib.parse import urlsplit

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.secrets import mask
from team_pitfalls.base.text import shorten
from team_pitfalls.git.facts import read_git_config
from team_pitfalls.git.run import environment
from team_pitfalls.team.remote import Remote
from team_pitfalls.team.repository import Repository
from team_pitfalls.team.sync.pull_request import is_github
from team_pitfalls.upkeep.reflect.threads import read_objects

FETCH_FAILED = "reviews"  # the code of each refusal here
_NOT_SIGNED_IN = 4  # gh's exit code
_FROM_A_FILE = "save the comments in the form of GitHub's API, and run: pitfalls reflect FILE.json"


def fetch_comments(project: Path, since: str) -> Iterator[Json]:
    """Yield the comments written or edited since a time. It may refuse after yielding some."""
    host, repo = _find_repository(project)
    if not shutil.which("gh"):
        way_out = f"Install it from cli.github.com and run `gh auth login`, or {_FROM_A_FILE}"
        raise Refusal(
            FETCH_FAILED, f"Review comments are read with `gh`, which is missing. {way_out}"
        )

    # In this order, a comment that is edited meanwhile does not shift the later pages.
    query = f"sort=created&direction=asc&per_page=100&since={since}"
    command = "gh", "api", "--hostname", host, "--paginate", f"repos/{repo}/pulls/comments?{query}"
    with (
        TemporaryFile("w+", encoding="utf-8", errors="replace") as errors,
        subprocess.Popen(
            command,
            env=environment() | {"NO_COLOR": "1", "CLICOLOR_FORCE": "0", "GH_FORCE_TTY": ""},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
        ) as gh,
    ):
        assert gh.stdout
        parse_error = ""
        try:
            # An error's body comes on stdout too, after the pages that went well.
            yield from (value for value in read_objects(gh.stdout) if "diff_hunk" in value)
        except ValueError as error:
            parse_error = f"its reply could not be read: {error}"
            gh.stdout.read()
        if gh.wait() or parse_error:
            errors.seek(0)
            error_text = shorten(mask(errors.read()), 300) or parse_error
            raise Refusal(FETCH_FAILED, _explain_failure(gh.returncode, error_text, host, repo))


def _find_repository(project: Path) -> tuple[str, str]:
    """The host and `owner/name` of the remote that `gh repo set-default` chose, or of origin."""
    remote = Remote(Repository(project))
    chosen = [
        name for name in remote.names if read_git_config(project, f"remote.{name}.gh-resolved")
    ]
    name: str | None
    if chosen:
        name = chosen[0]
    elif "origin" in remote.names:
        name = "origin"
    else:
        name = remote.name
    site = remote.site(name) if name else None
    if not site:
        raise Refusal(
            FETCH_FAILED, f"This project has no remote on GitHub. Add one, or {_FROM_A_FILE}"
        )
    parts = urlsplit(site)
    resolved = read_git_config(project, f"remote.{name}.gh-resolved") or "base"
    if resolved != "base":  # It names a repository that is no remote, such as a fork's parent.
        parts = parts._replace(path="/" + "/".join(resolved.split("/")[-2:]))
    if not is_github(site) or not re.fullmatch(r"(?:/[\w.-]+){2}", parts.path):
        cause = f"Only GitHub's review comments can be fetched, and {parts.netloc} is not GitHub"
        raise Refusal(FETCH_FAILED, f"{cause}. Instead, {_FROM_A_FILE}")
    return parts.netloc, parts.path.strip("/")


def _explain_failure(exit_code: int, error_text: str, host: str, repo: str) -> str:
    if exit_code == _NOT_SIGNED_IN or "HTTP 401" in error_text:
        cause, way_out = f"gh is not signed in to {host}", f"Run: gh auth login --hostname {host}"
    elif "rate limit" in error_text.lower() or "HTTP 429" in error_text:
        cause, way_out = "GitHub's rate limit is used up", "Wait an hour, or give a later --since."
    elif "HTTP 404" in error_text:
        cause = f"{host} has no repository {repo} that you may read"
        way_out = f"See `git remote -v` and `gh auth status`. If it is not GitHub, {_FROM_A_FILE}"
    else:
        cause = f"The comments of {repo} could not be fetched"
        way_out = f"Try again. If {host} is not GitHub, {_FROM_A_FILE}"
    return f"{cause}. Nothing was marked as read. {way_out}\ngh said: {error_text}"
