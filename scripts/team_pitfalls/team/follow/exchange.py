"""`sync` and `propose` in a project that follows a team. Neither makes a commit in the project."""

import re
from collections.abc import Collection, Sequence

from team_pitfalls.base.names import IN_PROJECT
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import checksum
from team_pitfalls.git.facts import current_branch, read_git_config
from team_pitfalls.knowledge.layers.scope import KnowledgeBase
from team_pitfalls.knowledge.layers.stack import follow_merge_chain
from team_pitfalls.knowledge.layers.team_record import compute_digest
from team_pitfalls.knowledge.writer.saving import locked
from team_pitfalls.lessons.lesson import LessonId, Lessons
from team_pitfalls.team.changes import changes, summary
from team_pitfalls.team.diff import report
from team_pitfalls.team.follow.copy import ProjectCopy
from team_pitfalls.team.follow.fetched import FetchedTeam, fetch_team
from team_pitfalls.team.follow.incoming import Incoming
from team_pitfalls.team.follow.join import keep_own_lessons
from team_pitfalls.team.follow.sightings import drop_notes, restore_notes
from team_pitfalls.team.merge.all_lessons import Sides, merge_separately
from team_pitfalls.team.merge.files import rebuild_indexes, replace_lessons
from team_pitfalls.team.remote import PROPOSAL_BRANCH
from team_pitfalls.team.snapshot import lessons
from team_pitfalls.team.sync.pending import require_safe_to_share
from team_pitfalls.team.sync.propose import Proposed, raise_pin_if_needed
from team_pitfalls.team.sync.pull_request import open_pull_request
from team_pitfalls.team.sync.sync import MAX_ATTEMPTS, Synced


def sync_project(base: KnowledgeBase, discard: Sequence[str], push: bool) -> Synced:
    """Merge the team's general layer into the working tree, and perhaps push what is pending."""
    rejected_on: list[str] = []
    while True:
        with fetch_team(base.settings.team_url or "", base.folder.parent) as team:
            try:
                return _sync_once(base, team, discard, push)
            except Refusal as refusal:
                # A push is tried again only while others keep pushing first.
                is_final = team.commit in rejected_on or len(rejected_on) == MAX_ATTEMPTS
                if refusal.code != "rejected" or is_final:
                    raise
                rejected_on.append(team.commit)


def propose_from_project(base: KnowledgeBase, keys: Sequence[str]) -> Proposed:
    """Offer the pending general lessons, or those with some keys, as a pull request."""
    with fetch_team(base.settings.team_url or "", base.folder.parent) as team:
        with locked(base.folder):
            copy = _open_copy(base, team)
        named = set(map(copy.find_pending_id, keys))
        merged = Incoming(team, copy.record).merge(copy.general)
        conflicts = [clash for clash in merged.conflicts if not keys or clash.lesson.id in named]
        outgoing = _build_outgoing(team, merged.ours, named)
        if conflicts or outgoing == team.general:
            return Proposed([], conflicts)

        branch = _name_branch(copy)
        team.clone.git.run("config", PROPOSAL_BRANCH, branch)
        title = summary(changes(team.general, outgoing))
        commit = _commit(team, team.commit, outgoing, f"{title}\n\nProposed on {branch}.")
        reviewed = _keep_reviewer_edits(team, outgoing, branch)
        commit = _commit(team, commit, reviewed, "Keep the reviewer's edits")
        team.clone.remote.push_proposal(commit, branch)

        body = report(lessons(team.files), lessons(team.files) | reviewed, base.settings.budget)
        request = open_pull_request(team.clone.remote, branch, title, body)
        return Proposed(changes(team.general, outgoing), [], branch, request)


def _sync_once(
    base: KnowledgeBase, team: FetchedTeam, discard: Sequence[str], push: bool
) -> Synced:
    with locked(base.folder) as saver:
        copy = _open_copy(base, team)
        discarded = set(map(copy.find_pending_id, discard))
        for id in discarded:
            # In a conflict with the team's deletion, one side lacks the lesson.
            is_on_both_sides = id in copy.general.ours and id in copy.general.theirs
            is_known_to_team = id in team.general or id[1] in copy.record.digests
            if is_on_both_sides and not is_known_to_team:
                copy.adopt(copy.general.ours[id])
        incoming = Incoming(team, copy.record)
        copy.general = incoming.merge(copy.general, discarded)
        conflicts = copy.general.conflicts

        commit, theirs = team.commit, team.general
        if push and not conflicts:
            theirs = _build_outgoing(team, copy.general.ours, ())
        pushed = changes(team.general, theirs)
        if pushed:
            commit = _commit(team, commit, theirs, summary(pushed))
            team.clone.remote.push_lessons(commit)
        if copy.save(saver, commit, theirs, {}):
            copy.notes.append(f"Commit what has changed in {IN_PROJECT}/, so that clones get it.")
    replaced = list(incoming.replaced.values())
    return Synced(copy.list_changes(), pushed, copy.list_pending(), conflicts, replaced, copy.notes)


def _open_copy(base: KnowledgeBase, team: FetchedTeam) -> ProjectCopy:
    copy = ProjectCopy(base)
    if not copy.record.commits:  # The URL was written by hand, or the record is lost.
        keep_own_lessons(copy, team)
    return copy


def _build_outgoing(team: FetchedTeam, merged: Lessons, named: Collection[LessonId]) -> Lessons:
    """Return the team's general layer with our changes, or with only those that are named."""
    changed = set()
    for id, lesson in merged.items():
        theirs = team.general.get(id)
        is_changed = compute_digest(lesson) != compute_digest(theirs) if theirs else lesson.active
        if is_changed:
            changed.add(id)
    if named:
        # A lesson that was merged takes its successor along.
        chains = [follow_merge_chain(merged[id], merged.get) for id in changed & set(named)]
        sent = {link.id for chain in chains for link in chain}
    else:
        # Sightings go along with a change, and are none by themselves.
        sent = changed | (merged.keys() & team.general.keys()) if changed else set()
    ours = drop_notes({id: merged[id] for id in sent})
    return restore_notes(drop_notes(team.general) | ours, team.general)


def _commit(team: FetchedTeam, parent: str, general: Lessons, message: str) -> str:
    """Commit a general layer in the team's clone. With no change, return the parent."""
    clone = team.clone
    old_files = clone.files(parent)
    all_lessons = lessons(old_files) | general
    files = rebuild_indexes(replace_lessons(old_files, Sides(all_lessons, all_lessons), {}))
    require_safe_to_share(files, old_files)
    blobs = raise_pin_if_needed(clone, clone.list_blobs(parent))
    return clone.commit([parent], clone.with_files(blobs, files), message)


def _name_branch(copy: ProjectCopy) -> str:
    """Name one person's proposal from one branch, the same in any clone, without revealing it."""
    project = copy.kb.parent
    source = f"{copy.repo} {read_git_config(project, 'user.email')} {current_branch(project)}"
    return "pitfalls/" + "-".join([*re.findall("[a-z0-9]+", copy.repo), checksum(source)])


def _keep_reviewer_edits(team: FetchedTeam, outgoing: Lessons, branch: str) -> Lessons:
    """Keep what a reviewer has changed in the lessons on the open branch. Our later words win."""
    tip = team.clone.remote.proposal_tip()
    if not tip:
        return outgoing
    search = "--fixed-strings", f"--grep=Proposed on {branch}.", f"{team.commit}..{tip}"
    proposed = team.clone.git.run("rev-list", "-1", *search)
    if not proposed:
        return outgoing
    merged = merge_separately(team.read_general_at(proposed), outgoing, team.read_general_at(tip))
    still_offered = [id for id, lesson in outgoing.items() if lesson != team.general.get(id)]
    return outgoing | {id: merged.ours[id] for id in still_offered if id in merged.ours}
