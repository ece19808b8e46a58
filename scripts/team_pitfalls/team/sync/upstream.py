"""The team's state of the knowledge base, and merging this clone's lessons with it."""

from collections.abc import Collection
from typing import NamedTuple

from team_pitfalls.lessons.lesson import LessonId, Lessons
from team_pitfalls.team.clone import Clone
from team_pitfalls.team.merge.all_lessons import Sides, merge_all
from team_pitfalls.team.merge.files import (
    Merged,
    merge_files,
    parse_sides,
    rebuild_indexes,
    replace_lessons,
)
from team_pitfalls.team.merge.moved_sightings import find_sighting_moves, undo_moves
from team_pitfalls.team.snapshot import Files, lessons
from team_pitfalls.team.sync.merge_detection import advance_base, find_landing_commit
from team_pitfalls.team.sync.sent_changes import Offer, list_keys_written_since, load_offers


class Upstream(NamedTuple):
    """Upstream's commit, the base that we share with it, and our offers that the base lacks."""

    clone: Clone
    commit: str | None
    base: str | None
    offers: list[Offer]

    @classmethod
    def from_commit(cls, clone: Clone, commit: str | None, head: str = "HEAD") -> "Upstream":
        """Upstream as of a commit, with what had become of our offers by then."""
        base = clone.base(commit, head)
        offers = []
        for offer in load_offers(clone):
            landed_at = offer.landed_at
            if not landed_at and commit:
                landed_at = find_landing_commit(clone, offer, commit)
            is_in_base = landed_at and base and clone.git.contains(base, landed_at)
            if not is_in_base and (landed_at or offer.is_proposal):
                offers.append(offer._replace(landed_at=landed_at))
        return cls(clone, commit, base, offers)

    @property
    def landed(self) -> list[Offer]:
        """The offers that upstream has taken."""
        landed = []
        for offer in self.offers:
            if offer.landed_at and self.clone.git.contains(self.commit or "", offer.landed_at):
                landed.append(offer)
        return landed

    def merge(self, ours: Files, discard: Collection[LessonId] = ()) -> Merged:
        """Our files with upstream's changes. Where a reviewer reworded us, their words win."""
        base = self.clone.files(self.base)
        if discard:
            ours = _revert_lessons(ours, base, discard)

        def merge_from_advanced_base(_: Lessons, mine: Lessons, theirs: Lessons) -> Sides:
            return merge_all(self.compute_merge_base(mine, discard), mine, theirs)

        their_files = self.clone.files(self.commit)
        files, clashes = merge_files(base, ours, their_files, merge_from_advanced_base)
        return Merged(rebuild_indexes(files), clashes or parse_sides(files).conflicts)

    def compute_merge_base(self, mine: Lessons, discard: Collection[LessonId] = ()) -> Lessons:
        """The base's lessons, with what has reached upstream by our offers."""
        base = lessons(self.clone.files(self.base))
        discarded_keys = {key for _, key in discard}
        for offer in self.landed:
            written = set(list_keys_written_since(self.clone, offer.commit)) - discarded_keys
            base = advance_base(self.clone, offer, base, mine, written)
        return base


def _revert_lessons(files: Files, base: Files, ids: Collection[LessonId]) -> Files:
    """Files in which some lessons are as the base has them, even if they are in conflict."""
    old = lessons(base)
    sides = []
    for side in parse_sides(files):
        all_moves = find_sighting_moves(old, side)
        moves = [move for move in all_moves if move.origin in ids or move.target in ids]
        unmoved = undo_moves(side, moves)
        kept = {id: lesson for id, lesson in unmoved.items() if id not in ids}
        restored = {id: old[id] for id in ids if id in old}
        sides.append(kept | restored)
    return replace_lessons(files, Sides(*sides), base)
