"""What the team has, as just fetched, and how this clone's lessons meet it."""

import math
from collections.abc import Collection
from typing import NamedTuple

from team_pitfalls.formats import conflicts
from team_pitfalls.formats.conflicts import Side
from team_pitfalls.formats.render import render_file, render_lesson
from team_pitfalls.lessons.layout import is_lesson_file
from team_pitfalls.lessons.lesson import LessonId, Lessons
from team_pitfalls.store import journal
from team_pitfalls.store.finding import state_of
from team_pitfalls.team import proposals
from team_pitfalls.team.clone import Clone
from team_pitfalls.team.merge_files import (
    Merged,
    merge_files,
    unresolved,
    with_indexes,
    with_sightings_moved,
)
from team_pitfalls.team.snapshot import Files, lessons, parsed


class Upstream(NamedTuple):
    """Upstream's commit, the base that we share with it, and the proposals that it took."""

    clone: Clone
    commit: str | None
    base: str | None
    landed: list[str]

    def merge(self, ours: Files, discard: Collection[LessonId] = ()) -> Merged:
        """Our files with upstream's changes. Where a reviewer reworded us, their words win."""
        base = self.clone.files(self.base)
        theirs = self.clone.files(self.commit)
        ours = _reverted(ours, base, discard)
        since = self._later_bases(lessons(base), lessons(ours), lessons(theirs), discard)
        files, clashes = merge_files(base, ours, theirs, since)
        return Merged(with_indexes(with_sightings_moved(files)), clashes or unresolved(files))

    def _later_bases(
        self, old: Lessons, mine: Lessons, theirs: Lessons, discard: Collection[LessonId]
    ) -> Lessons:
        """For each lesson that reached upstream by a proposal, the base to merge it from."""
        bases = dict(old)
        for proposal in self.landed:
            rewritten = self._written_since(proposal)
            for _, proposed, _ in proposals.offered_in(self.clone, proposal):
                id = proposed.id
                if id not in theirs:
                    continue
                if proposed.key in rewritten and id not in discard:
                    bases[id] = proposals.base_with_accepted(bases.get(id), proposed, theirs[id])
                if id in mine:
                    sides = mine[id], theirs[id]
                    bases[id] = proposals.base_with_reviewed(bases.get(id), proposed, *sides)
        return bases

    def _written_since(self, proposal: str) -> list[str]:
        """The keys updated or retired after a proposal. Files that were only reset undo nothing."""
        keys = journal.noted(state_of(self.clone.kb), "changed", math.inf)
        return keys[keys.index(proposal) :] if proposal in keys else []


def fetch_upstream(clone: Clone, counts_as_sync: bool) -> Upstream:
    """Fetch, and find out what became of this clone's proposal."""
    clone.fetch(counts_as_sync)
    commit = clone.upstream()
    return Upstream(clone, commit, clone.base(commit), proposals.landed(clone, commit))


def _reverted(files: Files, base: Files, ids: Collection[LessonId]) -> Files:
    """Files in which some lessons are as the base has them, even if they are in conflict."""
    result = dict(files)
    for path in filter(is_lesson_file, {*files, *base}):
        mine = parsed(path, files.get(path, ""))
        old = parsed(path, base.get(path, ""))
        keys = {lesson.key for lesson in mine.lessons + old.lessons if lesson.id in ids}
        if not keys:
            continue
        other_side = parsed(path, conflicts.side(files.get(path, ""), Side.THEIRS))
        disputed = {lesson.key for lesson in set(other_side.lessons) ^ set(mine.lessons)}
        if mine.damage and (other_side.damage or not disputed or disputed - keys):
            raise mine.damage.refusal()

        kept = [lesson for lesson in mine.lessons if lesson.key not in keys]
        kept += [lesson for lesson in old.lessons if lesson.key in keys]
        kept.sort(key=lambda lesson: lesson.key)
        result[path] = render_file(path, mine.header, map(render_lesson, kept))
    return result
