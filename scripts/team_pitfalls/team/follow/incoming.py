"""Merging a team's general layer into a project's copy of it.

The merge is the usual one, from the recorded commit. What is particular is which differences are
no change of the project's. For those, the base is given the project's version, so the team's wins:

- a lesson or a sighting that is missing here;
- a version that the team itself has had, which a partly committed sync can leave;
- a new lesson whose first sighting the team now has, since that was our proposal.
"""

from collections import Counter
from collections.abc import Collection

from team_pitfalls.knowledge.layers.stack import find_merge_chain_end
from team_pitfalls.knowledge.layers.team_record import TeamRecord, compute_digest
from team_pitfalls.lessons.lesson import Lesson, LessonId, Lessons
from team_pitfalls.lessons.sighting import Sighting
from team_pitfalls.team.follow.fetched import FetchedTeam
from team_pitfalls.team.follow.sightings import add_missing_sightings, drop_notes, restore_notes
from team_pitfalls.team.merge.all_lessons import Sides, merge_all
from team_pitfalls.team.merge.moved_sightings import find_sighting_moves, undo_moves
from team_pitfalls.team.merge.one_lesson import Conflict


class Incoming:
    """What a team has done since a project's record."""

    def __init__(self, team: FetchedTeam, record: TeamRecord) -> None:
        self._team = team
        self._record = record
        self._theirs = drop_notes(team.general)
        self._base_commit = team.find_latest(record.commits)
        self._base = {}
        if self._base_commit:
            self._base = drop_notes(team.read_general_at(self._base_commit))
        # The project's versions that gave way to a reviewer's wording.
        self.replaced: Lessons = {}

    def merge(self, current: Sides, discarded: Collection[LessonId] = ()) -> Sides:
        """Merge into the project's general lessons. They have two sides while in a conflict."""
        ours = self._merge_side(current.ours, discarded)
        if current.ours == current.theirs:
            return ours
        return Sides(ours.ours, self._merge_side(current.theirs, discarded).theirs)

    def is_teams_version(self, lesson: Lesson) -> bool:
        """Whether the team has had a lesson in these words, unless we chose them again since."""
        if self._record.is_as_recorded(lesson):
            return True
        is_edited = lesson.key in self._record.edited_keys
        digest = compute_digest(lesson)
        for version in self._team.list_versions(lesson, self._base_commit if is_edited else None):
            # A lesson that the team has deleted may have been learnt afresh, in the same words.
            is_same_lesson = lesson.id in self._theirs or _has_first_sighting(version.seen, lesson)
            if is_same_lesson and compute_digest(version) == digest:
                return True
        return False

    def _merge_side(self, own: Lessons, discarded: Collection[LessonId]) -> Sides:
        mine = self._restore_missing(drop_notes(own), discarded)
        base = dict(self._base)
        for id, lesson in mine.items():
            if id in discarded or (self._base_commit and self._is_left_behind(lesson)):
                base[id] = self._keep_shared_sightings(lesson)
            elif self._was_our_proposal(lesson):
                # If we have retired it since, that is still a change of ours.
                as_proposed = lesson._replace(status="active", reason=None)
                base[id] = self._keep_shared_sightings(as_proposed)
                if compute_digest(as_proposed) != compute_digest(self._theirs[id]):
                    self.replaced[id] = lesson

        result = merge_all(base, mine, self._theirs)
        if not self._base_commit:
            for id in mine.keys() - base.keys():
                self._dispute_any_difference(mine[id], result)
        return Sides(restore_notes(result.ours, own), restore_notes(result.theirs, own))

    def _restore_missing(self, mine: Lessons, discarded: Collection[LessonId]) -> Lessons:
        moves = find_sighting_moves(self._base, mine) if discarded else []
        restored = undo_moves(mine, [move for move in moves if move.origin in discarded])
        for id, old in self._base.items():
            lesson = restored.setdefault(id, old)
            if not lesson.into and lesson.seen != old.seen:
                restored[id] = add_missing_sightings(lesson, old.seen)
        return restored

    def _is_left_behind(self, lesson: Lesson) -> bool:
        old = self._base.get(lesson.id)
        is_unchanged = old and old.without_sightings() == lesson.without_sightings()
        return not is_unchanged and self.is_teams_version(lesson)

    def _was_our_proposal(self, lesson: Lesson) -> bool:
        is_new = lesson.id not in self._base and lesson.key not in self._record.digests
        return is_new and _has_first_sighting(self._list_their_sightings(lesson.id), lesson)

    def _list_their_sightings(self, id: LessonId) -> tuple[Sighting, ...]:
        if id not in self._theirs:
            return ()
        return find_merge_chain_end(self._theirs[id], self._theirs.get).seen

    def _keep_shared_sightings(self, lesson: Lesson) -> Lesson:
        """Drop the sightings that only we have, so that the merge takes them for new."""
        shared = Counter(self._list_their_sightings(lesson.id))
        if lesson.id in self._base:
            shared |= Counter(self._base[lesson.id].seen)
        return lesson.with_sightings((Counter(lesson.seen) & shared).elements())

    def _dispute_any_difference(self, lesson: Lesson, result: Sides) -> None:
        """With the base gone, nothing shows which side has changed a lesson."""
        theirs = self._theirs.get(lesson.id)
        if theirs is None:
            if lesson.key in self._record.digests:
                result.put(lesson.id, Conflict(lesson, None))
        elif compute_digest(lesson) != compute_digest(theirs):
            seen = result.ours[lesson.id].seen
            result.put(lesson.id, Conflict(lesson._replace(seen=seen), theirs._replace(seen=seen)))


def _has_first_sighting(seen: Collection[Sighting], lesson: Lesson) -> bool:
    return bool(lesson.seen) and any(sighting.at == lesson.seen[0].at for sighting in seen)
