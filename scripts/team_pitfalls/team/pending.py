"""The changes that only this clone has, and how they meet upstream's."""

import math
import re
from collections.abc import Collection
from typing import NamedTuple

from team_pitfalls.authoring.lint import secrets_in
from team_pitfalls.base import state
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.formats import conflicts
from team_pitfalls.formats.render import render_file, render_lesson
from team_pitfalls.git.clone import Clone
from team_pitfalls.lessons.layout import is_lesson_file
from team_pitfalls.lessons.lesson import Lesson, LessonId, Sighting
from team_pitfalls.team import snapshot
from team_pitfalls.team.diff import LessonChange, changes
from team_pitfalls.team.merge import UNITS, values_of
from team_pitfalls.team.merge_files import (
    Merged,
    merge_files,
    unresolved,
    with_indexes,
    with_sightings_moved,
)
from team_pitfalls.team.snapshot import Files, lessons

# The proposal under review, and earlier ones that were merged since the last sync.
OPEN, LANDED = "refs/pitfalls/open", "refs/pitfalls/landed"
BRANCH = "pitfalls.branch"  # the Git setting that names this clone's proposal branch


def pending(clone: Clone) -> list[LessonChange]:
    """What the working tree has that upstream did not, without asking the network."""
    return changes(*map(lessons, compared(clone, None, None)))


def compared(clone: Clone, base: str | None, head: str | None) -> tuple[Files, Files]:
    """The files before and after. By default: what we share with upstream, and the working tree."""
    if base and not head and ".." in base:
        base, head = (name or "HEAD" for name in re.split(r"\.{2,3}", base, maxsplit=1))
    for name in filter(None, (base, head)):
        if not clone.commit_at(name):
            raise Refusal("bad-range", f"{name!r} is not a commit in this clone. Is it fetched?")
    if base:
        start = clone.ask("merge-base", base, head or "HEAD") or clone.commit_at(base)
    else:
        start = clone.base(clone.upstream()) if clone.upstream() else clone.commit_at("HEAD")
    return clone.files(start), clone.files(head) if head else snapshot.on_disk(clone.kb)


class Upstream(NamedTuple):
    """Upstream as just fetched, the base that we share with it, and the proposals it took."""

    clone: Clone
    upstream: str | None
    base: str | None
    landed: list[str]

    def merge(self, ours: Files, discard: Collection[LessonId] = ()) -> Merged:
        """Our files with upstream's changes. Where a reviewer reworded us, their words win."""
        base, theirs = self.clone.files(self.base), self.clone.files(self.upstream)
        old, new = lessons(base), lessons(theirs)
        ours = _reverted(ours, base, discard)
        mine, since = lessons(ours), dict[LessonId, Lesson]()
        for proposal in self.landed:
            rewritten = _written_since(self.clone, proposal)
            for _, proposed, _ in _proposed(self.clone, proposal):
                if (id := proposed.id) in new and id not in discard and id[1] in rewritten:
                    since[id] = _accepted(since.get(id, old.get(id)), proposed, new[id])
                if id in mine and id in new:
                    since[id] = _reviewed(since.get(id, old.get(id)), proposed, mine[id], new[id])
        files, clashes = merge_files(base, ours, theirs, since)
        return Merged(with_indexes(with_sightings_moved(files)), clashes or unresolved(files))


def fetch_upstream(clone: Clone, counts_as_sync: bool) -> Upstream:
    """Fetch, and find out what became of this clone's proposal."""
    clone.fetch(counts_as_sync)
    upstream = clone.upstream()
    proposal = clone.commit_at(OPEN)
    if proposal and upstream and _has_landed(clone, proposal, upstream):
        clone.run("update-ref", f"{LANDED}/{proposal}", proposal)
        clone.run("update-ref", "-d", OPEN)
    landed = clone.run("for-each-ref", "--sort=committerdate", "--format=%(objectname)", LANDED)
    return Upstream(clone, upstream, clone.base(upstream), landed.split())


def proposal_tip(clone: Clone) -> str | None:
    """This clone's proposal branch, as the remote has it."""
    branch = clone.ask("config", BRANCH)
    return clone.commit_at(f"refs/remotes/{clone.remote}/{branch}") if branch else None


def refuse_to_share(files: Files, upstream: Files) -> None:
    """Refuse damage or a secret, which a hand edit can bring, before it leaves this machine."""
    changed = {path: text for path, text in files.items() if upstream.get(path) != text}
    for document in snapshot.documents(changed):
        for fault in filter(
            None, [document.damage, *secrets_in(document.path, files[document.path])]
        ):
            raise Refusal(fault.code, f"{fault}\nNothing was pushed. Mend that first.")


def _proposed(clone: Clone, proposal: str) -> list[LessonChange]:
    return changes(lessons(clone.files(f"{proposal}^")), lessons(clone.files(proposal)))


def _has_landed(clone: Clone, proposal: str, upstream: str) -> bool:
    """Whether a proposal was merged. A squash leaves no link to it, so its traces are sought."""
    start, tip = clone.commit_at(f"{proposal}^"), proposal_tip(clone)
    if upstream == start:
        return False
    log = clone.run("log", "--format=%B", f"{start}..{upstream}")
    if clone.contains(upstream, proposal) or clone.run("config", BRANCH) in log:
        return True
    before, now = lessons(clone.files(start)), lessons(clone.files(upstream))
    offered = _proposed(clone, proposal)
    if sightings := [(c.lesson.id, seen) for c in offered for seen in _new_sightings(c)]:
        # Nobody else has these, so they tell it from a colleague's change to the same lessons.
        if any(id in now and seen in now[id].seen for id, seen in sightings):
            return True
    elif not tip:
        return True
    own = {change.lesson.id for change in offered}
    if tip and clone.ask("merge-base", tip, upstream) == start:  # else it has upstream's changes
        offered += changes(before, lessons(clone.files(tip)))
    return any(_was_taken(c, now.get(c.lesson.id)) for c in offered if c.lesson.id in own)


def _new_sightings(change: LessonChange) -> set[Sighting]:
    return set(change.lesson.seen) - set(change.old.seen if change.old else ())


def _was_taken(change: LessonChange, now: Lesson | None) -> bool:
    """Whether upstream has the whole of a change to a lesson's fields."""
    kind, new, old = change
    if now is None or kind == "deleted":
        return now is None and kind == "deleted"
    units = [
        u
        for u in UNITS
        if u != ("promoted",) and (not old or values_of(old, u) != values_of(new, u))
    ]
    return bool(units) and all(values_of(new, unit) == values_of(now, unit) for unit in units)


def _written_since(clone: Clone, proposal: str) -> list[str]:
    """The keys updated or retired after a proposal. Files that were only reset undo nothing."""
    keys = state.noted(str(clone.kb), "changed", math.inf)
    return keys[keys.index(proposal) :] if proposal in keys else []


def _accepted(base: Lesson | None, proposed: Lesson, theirs: Lesson) -> Lesson:
    """A base that has what upstream took from us, so that undoing it is a change of ours."""
    if base is None:
        return proposed._replace(seen=())
    taken = (unit for unit in UNITS if values_of(theirs, unit) == values_of(proposed, unit))
    return base._replace(**{name: getattr(proposed, name) for unit in taken for name in unit})


def _reviewed(base: Lesson | None, proposed: Lesson, mine: Lesson, theirs: Lesson) -> Lesson:
    """A base from which what upstream has decided on is no longer a change of ours."""
    if base is None:
        return proposed._replace(seen=())
    for unit in UNITS:
        if values_of(mine, unit) == values_of(proposed, unit) and (
            values_of(theirs, unit) != values_of(base, unit)
        ):
            base = base._replace(**{name: getattr(mine, name) for name in unit})
    return base


def _reverted(files: Files, base: Files, ids: Collection[LessonId]) -> Files:
    """Files in which some lessons are as the base has them, even if they are in conflict."""
    result = dict(files)
    for path in filter(is_lesson_file, {*files, *base}):
        mine, old = (snapshot.parsed(path, side.get(path, "")) for side in (files, base))
        keys = {e.key for e in (*mine.lessons, *old.lessons) if e.id in ids}
        if not keys:
            continue
        other_side = snapshot.parsed(path, conflicts.side(files.get(path, ""), "="))
        disputed = {lesson.key for lesson in set(other_side.lessons) ^ set(mine.lessons)}
        if mine.damage and (other_side.damage or not disputed or disputed - keys):
            raise mine.damage.refusal()
        kept = [e for e in mine.lessons if e.key not in keys]
        kept += [e for e in old.lessons if e.key in keys]
        sections = map(render_lesson, sorted(kept, key=lambda e: e.key))
        result[path] = render_file(path, mine.header, sections)
    return result
