"""`propose`: the pending changes as a pull request. HEAD and the working tree stay."""

import re
import secrets
from typing import NamedTuple

from team_pitfalls.authoring.saving import locked
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.formats.conflicts import Side
from team_pitfalls.store import journal
from team_pitfalls.store.scope import Scope
from team_pitfalls.team import snapshot
from team_pitfalls.team.changes import LessonChange, changes, summary
from team_pitfalls.team.clone import Clone
from team_pitfalls.team.diff import report
from team_pitfalls.team.merge import Conflict
from team_pitfalls.team.merge_files import merge_files, one_side, with_indexes
from team_pitfalls.team.pending import refuse_to_share
from team_pitfalls.team.proposals import BRANCH, OPEN, proposal_tip
from team_pitfalls.team.pull_request import PullRequest, open_pull_request
from team_pitfalls.team.snapshot import Files, lessons, without_indexes
from team_pitfalls.team.upstream import fetch_upstream


class Proposed(NamedTuple):
    """`branch` is None when nothing was pushed."""

    changes: list[LessonChange]
    conflicts: list[Conflict]
    branch: str | None = None
    request: PullRequest = PullRequest(None)


def propose(scope: Scope) -> Proposed:
    """Rebuild this clone's branch from fresh upstream and the pending changes, and push it."""
    clone = Clone(scope.kb)
    clone.require_ready()
    with locked(scope.kb):
        upstream = fetch_upstream(clone, counts_as_sync=False)
        if not upstream.commit:
            way_out = "Give it its first commit with: pitfalls sync --push"
            raise Refusal("no-upstream", f"The remote has no branch to propose to. {way_out}")
        theirs = clone.files(upstream.commit)
        files, clashes = upstream.merge(snapshot.on_disk(scope.kb))
        if clashes or without_indexes(files) == without_indexes(theirs):
            return Proposed([], clashes)
        refuse_to_share(files, theirs)

        found = changes(lessons(theirs), lessons(files))
        branch = _branch(clone)
        blobs = clone.to_build_on(upstream.commit)
        message = f"{summary(found)}\n\nProposed on {branch}."
        own = pushed = clone.commit([upstream.commit], clone.with_files(blobs, files), message)
        tip = proposal_tip(clone)
        if reviewed := _with_review(clone, files, tip):
            files = reviewed
            blobs = clone.with_files(blobs, reviewed)
            pushed = clone.commit([own], blobs, "Keep the reviewer's edits")

        clone.push(pushed, branch, "You need the right to push a branch there.", replacing=tip)
        clone.git.run("update-ref", OPEN, own)
        journal.note(scope.state, "changed", [own])  # tells the writes that come after it

    body = report(lessons(theirs), lessons(files), scope.settings.budget)
    return Proposed(found, [], branch, open_pull_request(clone, branch, summary(found), body))


def _branch(clone: Clone) -> str:
    name = clone.setting(BRANCH)
    if not name:
        user = (clone.setting("user.email") or "").partition("@")[0].lower()
        name = "pitfalls/" + "-".join([*re.findall("[a-z0-9]+", user), secrets.token_hex(3)])
        clone.git.run("config", BRANCH, name)
    return name


def _with_review(clone: Clone, files: Files, tip: str | None) -> Files | None:
    """The files with what a reviewer has pushed to the open branch. Our later words win."""
    last = clone.git.commit_at(OPEN)
    if not last or tip in (None, last):
        return None
    merged = merge_files(clone.files(last), files, clone.files(tip))
    return with_indexes(one_side(merged.files, Side.OURS))
