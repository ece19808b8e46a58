"""`propose`: the pending changes as a pull request. HEAD and the working tree stay."""

import re
import secrets
from collections.abc import Sequence
from typing import NamedTuple

from team_pitfalls.authoring.saving import locked
from team_pitfalls.base.names import REQUIREMENTS, SETTINGS
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import did_you_mean
from team_pitfalls.formats.conflicts import Side
from team_pitfalls.lessons.key import parse_key
from team_pitfalls.lessons.lesson import LessonId, Lessons
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.stack import chain_from
from team_pitfalls.team.changes import LessonChange, changes, summary
from team_pitfalls.team.clone import Blobs, Clone
from team_pitfalls.team.diff import report
from team_pitfalls.team.merge import Conflict
from team_pitfalls.team.merge_files import merge_files, one_side, with_indexes
from team_pitfalls.team.offers import OPEN, Offer, save_offers
from team_pitfalls.team.pending import own_files, refuse_to_share, shared_clone
from team_pitfalls.team.pin import pins_a_release_before, raised, release_needed
from team_pitfalls.team.pull_request import PullRequest, open_pull_request
from team_pitfalls.team.pulls import mended, unmended_pulls
from team_pitfalls.team.remote import PROPOSAL_BRANCH
from team_pitfalls.team.snapshot import Files, lessons, without_indexes
from team_pitfalls.team.upstream import Upstream


class Proposed(NamedTuple):
    """`branch` is None when nothing was pushed."""

    changes: list[LessonChange]
    conflicts: list[Conflict]
    branch: str | None = None
    request: PullRequest = PullRequest(None)


def propose(scope: Scope, keys: Sequence[str]) -> Proposed:
    """Rebuild this clone's branch from fresh upstream and the pending changes, or only those
    to some keys, and push it.
    """
    clone = shared_clone(scope)
    clone.require_ready()
    clone.remote.fetch(counts_as_sync=False)
    with locked(scope.kb):
        upstream = Upstream.at(clone, clone.remote.upstream())
        if not upstream.commit:
            way_out = "Give it its first commit with: pitfalls sync --push"
            raise Refusal("no-upstream", f"The remote has no branch to propose to. {way_out}")
        theirs = clone.files(upstream.commit)
        ours = mended(clone, own_files(clone), unmended_pulls(clone))
        base = upstream.later_base(lessons(ours))
        held_back = _held_back(lessons(clone.files(upstream.base)), lessons(ours), keys)
        files, clashes = upstream.merge(ours, held_back)
        if keys:
            files.pop(SETTINGS, None)
            files |= {path: theirs[path] for path in theirs.keys() & {SETTINGS}}
        if clashes or without_indexes(files) == without_indexes(theirs):
            return Proposed([], clashes)
        refuse_to_share(files, theirs)

        found = changes(lessons(theirs), lessons(files))
        branch = _branch(clone)
        blobs = _with_pin_raised(clone, clone.to_build_on(upstream.commit), files)
        message = f"{summary(found)}\n\nProposed on {branch}."
        own = pushed = clone.commit([upstream.commit], clone.with_files(blobs, files), message)
        if reviewed := _with_review(upstream, files):
            files = reviewed
            blobs = clone.with_files(blobs, reviewed)
            pushed = clone.commit([own], blobs, "Keep the reviewer's edits")

        # The offer is kept first, so that no kill can leave one that we do not know of.
        before, sent = (
            {id: side[id] for id in side.keys() - held_back} for side in (base, lessons(ours))
        )
        offer = Offer.of(own, before, sent, is_proposal=True)
        save_offers(clone, [*upstream.offers, offer])
        clone.remote.push_proposal(pushed, branch)
        clone.git.run("update-ref", OPEN, own)
        save_offers(clone, [*upstream.landed, offer])

    body = report(lessons(theirs), lessons(files), scope.settings.budget)
    request = open_pull_request(clone.remote, branch, summary(found), body)
    return Proposed(found, [], branch, request)


def _held_back(base: Lessons, ours: Lessons, keys: Sequence[str]) -> set[LessonId]:
    """The pending changes to other keys. A lesson that was merged takes its successor along."""
    pending = [change.lesson for change in changes(base, ours)]
    offered = set()
    for key in map(parse_key, keys):
        named = [lesson for lesson in pending if lesson.key == key]
        if not named:
            hint = (
                did_you_mean(key, (each.key for each in pending))
                or "; `pitfalls status` lists them"
            )
            raise Refusal("unknown-key", f"{key} is not among the pending changes{hint}")
        offered |= {each.id for lesson in named for each in chain_from(lesson, ours.get)}
    return {lesson.id for lesson in pending} - offered if keys else set()


def _branch(clone: Clone) -> str:
    name = clone.setting(PROPOSAL_BRANCH)
    if not name:
        user = (clone.setting("user.email") or "").partition("@")[0].lower()
        name = "pitfalls/" + "-".join([*re.findall("[a-z0-9]+", user), secrets.token_hex(3)])
        clone.git.run("config", PROPOSAL_BRANCH, name)
    return name


def _with_pin_raised(clone: Clone, blobs: Blobs, files: Files) -> Blobs:
    """The request's own CI must install a release that knows what the request adds."""
    if REQUIREMENTS not in blobs:
        return blobs
    old = clone.git.read(blobs[REQUIREMENTS]).decode(errors="replace")
    if not pins_a_release_before(release_needed(lessons(files).values()), old):
        return blobs
    new = raised(old)
    return blobs if new == old else blobs | {REQUIREMENTS: clone.git.store(new.encode())}


def _with_review(upstream: Upstream, files: Files) -> Files | None:
    """The files with what a reviewer has pushed to the open branch. Our later words win."""
    clone = upstream.clone
    last, tip = clone.git.commit_at(OPEN), clone.remote.proposal_tip()
    is_open = any(offer.commit == last and not offer.landed_at for offer in upstream.offers)
    if not last or not is_open or not tip or tip in [offer.commit for offer in upstream.offers]:
        return None
    merged = merge_files(clone.files(last), files, clone.files(tip))
    return with_indexes(one_side(merged.files, Side.OURS))
