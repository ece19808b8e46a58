"""What the team has, and how this clone's lessons meet it."""

from collections.abc import Collection
from typing import NamedTuple

from team_pitfalls.lessons.lesson import LessonId, Lessons
from team_pitfalls.team.clone import Clone
from team_pitfalls.team.landing import base_after, landing_of
from team_pitfalls.team.merge_all import Sides, merge_all
from team_pitfalls.team.merge_files import Merged, merge_files, sides_of, with_indexes, with_lessons
from team_pitfalls.team.moves import moves_between, without_moves
from team_pitfalls.team.offers import Offer, load_offers, written_since
from team_pitfalls.team.snapshot import Files, lessons


class Upstream(NamedTuple):
    """Upstream's commit, the base that we share with it, and our offers that the base lacks."""

    clone: Clone
    commit: str | None
    base: str | None
    offers: list[Offer]

    @classmethod
    def at(cls, clone: Clone, commit: str | None, head: str = "HEAD") -> "Upstream":
        """Upstream as of a commit, with what had become of our offers by then."""
        base = clone.base(commit, head)
        offers = []
        for offer in load_offers(clone):
            landed_at = offer.landed_at or (commit and landing_of(clone, offer, commit))
            is_in_base = landed_at and base and clone.git.contains(base, landed_at)
            if not is_in_base and (landed_at or offer.is_proposal):
                offers.append(offer._replace(landed_at=landed_at))
        return cls(clone, commit, base, offers)

    @property
    def landed(self) -> list[Offer]:
        """The offers that upstream has taken."""
        commit, git = self.commit or "", self.clone.git
        return [
            each for each in self.offers if each.landed_at and git.contains(commit, each.landed_at)
        ]

    def merge(self, ours: Files, discard: Collection[LessonId] = ()) -> Merged:
        """Our files with upstream's changes. Where a reviewer reworded us, their words win."""
        base = self.clone.files(self.base)
        if discard:
            ours = _reverted(ours, base, discard)

        def from_later_base(_: Lessons, mine: Lessons, theirs: Lessons) -> Sides:
            return merge_all(self.later_base(mine, discard), mine, theirs)

        files, clashes = merge_files(base, ours, self.clone.files(self.commit), from_later_base)
        return Merged(with_indexes(files), clashes or sides_of(files).conflicts)

    def later_base(self, mine: Lessons, discard: Collection[LessonId] = ()) -> Lessons:
        """The base's lessons, with what has reached upstream by our offers."""
        base = lessons(self.clone.files(self.base))
        for offer in self.landed:
            written = set(written_since(self.clone, offer.commit)) - {key for _, key in discard}
            base = base_after(self.clone, offer, base, mine, written)
        return base


def _reverted(files: Files, base: Files, ids: Collection[LessonId]) -> Files:
    """Files in which some lessons are as the base has them, even if they are in conflict."""
    old = lessons(base)
    sides = []
    for side in sides_of(files):
        moves = [move for move in moves_between(old, side) if {move.origin, move.target} & {*ids}]
        kept = {id: each for id, each in without_moves(side, moves).items() if id not in ids}
        sides.append(kept | {id: old[id] for id in ids if id in old})
    return with_lessons(files, Sides(*sides), base)
