"""`propose`: the pending changes as a pull request. HEAD and the working tree stay."""

import re
import secrets
import shutil
import subprocess
from typing import NamedTuple
from urllib.parse import quote

from team_pitfalls.authoring.saving import locked
from team_pitfalls.base import state
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.formats import conflicts
from team_pitfalls.git.clone import NETWORK_SECONDS, Clone
from team_pitfalls.lessons.repo import site_of
from team_pitfalls.store.scope import Scope
from team_pitfalls.team import snapshot
from team_pitfalls.team.diff import LessonChange, changes, report, summary
from team_pitfalls.team.merge import Conflict
from team_pitfalls.team.merge_files import merge_files, with_indexes
from team_pitfalls.team.pending import BRANCH, OPEN, fetch_upstream, proposal_tip, refuse_to_share
from team_pitfalls.team.snapshot import Files, is_index, lessons

MAX_BODY = 60_000  # GitHub takes 65,536 characters


class Proposed(NamedTuple):
    """`branch` is None when nothing was pushed. `opened` says that `url` is a pull request."""

    changes: list[LessonChange]
    conflicts: list[Conflict]
    branch: str | None = None
    url: str | None = None
    opened: bool = False
    gh_said: str = ""


def propose(scope: Scope) -> Proposed:
    """Rebuild this clone's branch from fresh upstream and the pending changes, and push it."""
    clone = Clone(scope.kb)
    clone.require_ready()
    with locked(scope.kb):
        fetched = fetch_upstream(clone, counts_as_sync=False)
        if not fetched.upstream:
            way_out = "Give it its first commit with: pitfalls sync --push"
            raise Refusal("no-upstream", f"The remote has no branch to propose to. {way_out}")
        theirs = clone.files(fetched.upstream)
        files, clashes = fetched.merge(snapshot.on_disk(scope.kb))
        found = changes(lessons(theirs), lessons(files))
        if clashes or _sources(files) == _sources(theirs):
            return Proposed([], clashes)
        refuse_to_share(files, theirs)
        blobs = clone.blobs(fetched.upstream)
        blobs = blobs if "SKILL.md" in blobs else clone.unshared_files() | blobs
        branch, tip = _branch(clone), proposal_tip(clone)
        message = f"{summary(found)}\n\nProposed on {branch}."
        own = clone.commit([fetched.upstream], clone.with_files(blobs, files), message)
        if reviewed := _with_review(clone, files, tip):
            blobs = clone.with_files(blobs, reviewed)
            pushed = clone.commit([own], blobs, "Keep the reviewer's edits")
        else:
            pushed = own
        clone.push(pushed, branch, "You need the right to push a branch there.", replacing=tip)
        clone.run("update-ref", OPEN, own)
        state.note(str(scope.kb), "changed", [own])  # tells the writes that come after it
    body = report(lessons(theirs), lessons(reviewed or files), scope.settings.budget)
    return _open_request(clone, Proposed(found, [], branch), body[:MAX_BODY])


def _sources(files: Files) -> Files:
    return {path: text for path, text in files.items() if not is_index(path)}


def _branch(clone: Clone) -> str:
    if not (name := clone.ask("config", BRANCH)):
        user = (clone.ask("config", "user.email") or "").partition("@")[0].lower()
        name = "pitfalls/" + "-".join([*re.findall("[a-z0-9]+", user), secrets.token_hex(3)])
        clone.run("config", BRANCH, name)
    return name


def _with_review(clone: Clone, files: Files, tip: str | None) -> Files | None:
    """The files with what a reviewer has pushed to the open branch. Our later words win."""
    last = clone.commit_at(OPEN)
    if not last or tip in (None, last):
        return None
    merged = merge_files(clone.files(last), files, clone.files(tip)).files
    return with_indexes({path: conflicts.side(text, "<") for path, text in merged.items()})


def _open_request(clone: Clone, proposed: Proposed, body: str) -> Proposed:
    base, head = clone.shared_branch(), proposed.branch or ""
    link = _link(clone.run("config", f"remote.{clone.remote}.url"), base, head)
    if not shutil.which("gh"):
        return proposed._replace(url=link)

    def gh(*args: str, stdin: str = "") -> str:
        return subprocess.run(
            ["gh", "pr", *args, "--head", head, "--base", base],
            cwd=clone.kb,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=NETWORK_SECONDS,
            check=True,
        ).stdout.strip()

    try:
        url = gh("list", "--state", "open", "--json", "url", "--jq", ".[].url")
        if not url.startswith("http"):
            url = gh("create", "--title", summary(proposed.changes), "--body-file", "-", stdin=body)
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        return proposed._replace(url=link, gh_said=str(error.stderr or "it gave no answer").strip())
    return proposed._replace(url=url.rpartition("\n")[2], opened=True)


def _link(url: str, base: str, head: str) -> str | None:
    """The page on which a person opens the request, if the remote has a site."""
    if not (site := site_of(url)):
        return None
    if "gitlab" in site.split("/")[2]:
        return f"{site}/-/merge_requests/new?merge_request%5Bsource_branch%5D={quote(head)}"
    return f"{site}/compare/{quote(base)}...{quote(head)}?expand=1"
