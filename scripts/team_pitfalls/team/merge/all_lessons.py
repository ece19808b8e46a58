"""The three-way merge of whole knowledge bases, which follows a lesson where it moves.

Say that we promoted shop's `deps.pnpm` to the general layer, while they gave it a check:

    lesson       base      ours                     theirs              result
    shop's       seen: 1   merged into the general  a check; seen: 1 2  merged into the general
    the general            seen: 1                                      a check; seen: 1 2

1. Each side's moves of sightings are undone, so that a sighting stands where the base has it.
2. Each lesson is merged alone (merge.py).
3. What one side did to a lesson that the other merged away is done to its successor too.
4. The moves are made again, once.

Like the merge of one lesson, this is pure, and the same whichever side is ours.
"""

from collections import Counter, defaultdict
from typing import NamedTuple

from team_pitfalls.knowledge.layers.stack import find_merge_chain_end, follow_merge_chain
from team_pitfalls.knowledge.writer.loosening import is_looser
from team_pitfalls.lessons.lesson import Lesson, LessonId, Lessons
from team_pitfalls.lessons.sighting import Sighting
from team_pitfalls.team.merge.moved_sightings import (
    Move,
    apply_moves,
    find_sighting_moves,
    move_sightings_to_successors,
    undo_moves,
)
from team_pitfalls.team.merge.one_lesson import WORDS, Conflict, merge_lesson, merge_unit
from team_pitfalls.team.snapshot import sort_by_layer


class Sides(NamedTuple):
    """A merge's result twice: with every conflict resolved our way, and resolved their way.

    If there is no conflict, the two are equal.
    """

    ours: Lessons
    theirs: Lessons

    @property
    def conflicts(self) -> list[Conflict]:
        """Each lesson on which they differ."""
        ids = sort_by_layer({*self.ours, *self.theirs})
        pairs = (Conflict(self.ours.get(id), self.theirs.get(id)) for id in ids)
        return [pair for pair in pairs if pair.ours != pair.theirs]

    def put(self, id: LessonId, merged: Lesson | Conflict | None) -> None:
        """Record the result of merging one lesson."""
        versions = merged if isinstance(merged, Conflict) else (merged, merged)
        for side, lesson in zip(self, versions, strict=True):
            if lesson:
                side[id] = lesson
            else:
                side.pop(id, None)

    def list_unconflicted(self) -> Lessons:
        """The lessons that are in no conflict."""
        return {id: lesson for id, lesson in self.ours.items() if self.theirs.get(id) == lesson}

    def with_sightings_moved(self) -> "Sides":
        """The same, with the sightings of merged lessons at their successors."""
        if self.ours == self.theirs:
            lessons = move_sightings_to_successors(self.ours)
            return Sides(lessons, lessons)
        # Whichever way a conflict is settled, no sighting may be left in two places.
        agreed = move_sightings_to_successors(self.list_unconflicted())
        return Sides(self.ours | agreed, self.theirs | agreed)


def merge_separately(base: Lessons, ours: Lessons, theirs: Lessons) -> Sides:
    """Each lesson merged alone, which is all that can be done within one file."""
    result = Sides({}, {})
    for id in {*ours, *theirs}:
        result.put(id, merge_lesson(base.get(id), ours.get(id), theirs.get(id)))
    return result


def merge_all(base: Lessons, ours: Lessons, theirs: Lessons) -> Sides:
    """The lessons with both sides' changes."""
    our_moves = find_sighting_moves(base, ours)
    their_moves = find_sighting_moves(base, theirs)
    sides = Sides(undo_moves(ours, our_moves), undo_moves(theirs, their_moves))
    result = merge_separately(base, *sides)

    # Disputes are all found before any is recorded, so that the order of lessons does not matter.
    merged_away = _find_merged_away(base, sides.ours, sides.theirs)
    merged_away += _find_merged_away(base, sides.theirs, sides.ours)
    disputed: set[LessonId] = set()
    for merged in merged_away:
        disputed |= _find_stranded(merged, result)
    for id in disputed:
        result.put(id, _build_conflict(id, sides, result))

    merged_away.sort(key=lambda merged: (merged.lesson.repo or "", merged.lesson.key))
    for merged in merged_away:
        if not _carry_edits(merged, base, result):
            result.put(merged.lesson.id, _build_conflict(merged.lesson.id, sides, result))

    moves = _combine_moves(our_moves, their_moves, result)
    moved = Sides(apply_moves(result.ours, moves), apply_moves(result.theirs, moves))
    return moved.with_sightings_moved()


class _MergedAway(NamedTuple):
    """A lesson that one side merged into another, and its chain of successors on that side."""

    lesson: Lesson
    chain: list[LessonId]
    is_active_on_other_side: bool


def _find_merged_away(base: Lessons, side: Lessons, other_side: Lessons) -> list[_MergedAway]:
    """What one side has merged into an active lesson, and the other has not dropped."""
    merged_away = []
    for id, lesson in side.items():
        if not lesson.into or (id in base and not base[id].active):
            continue
        other_version = other_side.get(id)
        if other_version:
            is_dropped = not other_version.active and not other_version.into
        else:
            is_dropped = id in base
        if is_dropped:
            continue
        chain = follow_merge_chain(lesson, side.get)
        if chain[-1].active:
            ids = [link.id for link in chain]
            is_still_active = bool(other_version and other_version.active)
            merged_away.append(_MergedAway(lesson, ids, is_still_active))
    return merged_away


def _find_stranded(merged: _MergedAway, result: Sides) -> set[LessonId]:
    """The lessons that a person must decide on, if a merged one would be left with no successor."""
    for side in result:
        lesson = side.get(merged.lesson.id)
        if lesson and not find_merge_chain_end(lesson, side.get).active:
            return set(merged.chain)
    return set()


def _build_conflict(id: LessonId, sides: Sides, result: Sides) -> Conflict:
    """Each side's own version of a lesson, with the sightings of both."""
    seen: Counter[Sighting] = Counter()
    for side in (*sides, *result):
        if id in side:
            seen |= Counter(side[id].seen)
    ours, theirs = sides.ours.get(id), sides.theirs.get(id)
    if ours:
        ours = ours.with_sightings(seen.elements())
    if theirs:
        theirs = theirs.with_sightings(seen.elements())
    return Conflict(ours, theirs)


def _carry_edits(merged: _MergedAway, base: Lessons, result: Sides) -> bool:
    """Make the other side's edits to a merged lesson on its successor. False if they do not fit."""
    id = merged.lesson.id
    edited = result.ours.get(id)
    if not merged.is_active_on_other_side or not edited:
        return True
    if edited != result.theirs.get(id):
        return False
    edits = [unit for unit in WORDS if unit.get_values(edited) != unit.get_values(merged.lesson)]
    if not edits:
        return True

    successor = find_merge_chain_end(edited, result.ours.get)
    their_successor = find_merge_chain_end(edited, result.theirs.get)
    if not successor.active or successor != their_successor:
        return False
    updated = successor
    for unit in edits:
        values = merge_unit(
            unit.merging,
            unit.get_values(merged.lesson),
            unit.get_values(updated),
            unit.get_values(edited),
        )
        if values is None:
            return False
        updated = unit.put(values, updated)
    existed_before = successor.id in base
    if existed_before and is_looser(updated, successor):
        return False
    result.put(updated.id, updated)
    return True


def _combine_moves(our_moves: list[Move], their_moves: list[Move], result: Sides) -> list[Move]:
    """Both sides' moves, without duplicates. A sighting stays if its lesson's fate is disputed."""
    targets: dict[tuple[Sighting, LessonId], list[LessonId]] = defaultdict(list)
    counts: Counter[tuple[Sighting, LessonId]] = Counter()
    for moves in our_moves, their_moves:
        counts |= Counter((move.sighting, move.origin) for move in moves)
        for sighting, origin, target in moves:
            targets[sighting, origin].append(target)

    combined = []
    for sighting, origin in counts.elements():
        versions = [side.get(origin) for side in result]
        successors = {lesson.into if lesson else None for lesson in versions}
        if len(successors) > 1 and all(versions):
            continue
        existing_targets = [
            id for id in targets[sighting, origin] if id in result.ours or id in result.theirs
        ]
        # If the sides moved it to different lessons, it follows the lesson that it came from.
        ends = {
            find_merge_chain_end(side[origin], side.get).id for side in result if origin in side
        }
        if existing_targets:
            target = sort_by_layer(ends.intersection(existing_targets) or existing_targets)[0]
            combined.append(Move(sighting, origin, target))
    return combined
