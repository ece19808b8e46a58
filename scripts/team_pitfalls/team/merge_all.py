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

from team_pitfalls.authoring.loosening import is_looser
from team_pitfalls.lessons.lesson import Lesson, LessonId, Lessons
from team_pitfalls.lessons.sighting import Sighting
from team_pitfalls.store.stack import chain_from, end_of
from team_pitfalls.team.merge import WORDS, Conflict, merge_lesson, merge_unit
from team_pitfalls.team.moves import Move, moves_between, settled, with_moves, without_moves
from team_pitfalls.team.snapshot import in_layer_order


class Sides(NamedTuple):
    """A merge with every conflict settled for us, and for them. With none, the two are equal."""

    ours: Lessons
    theirs: Lessons

    @property
    def conflicts(self) -> list[Conflict]:
        """Each lesson on which they differ."""
        ids = in_layer_order({*self.ours, *self.theirs})
        pairs = (Conflict(self.ours.get(id), self.theirs.get(id)) for id in ids)
        return [pair for pair in pairs if pair.ours != pair.theirs]

    def put(self, id: LessonId, merged: Lesson | Conflict | None) -> None:
        """Take in the result for one lesson."""
        versions = merged if isinstance(merged, Conflict) else (merged, merged)
        for side, lesson in zip(self, versions, strict=True):
            if lesson:
                side[id] = lesson
            else:
                side.pop(id, None)

    def agreed(self) -> Lessons:
        """The lessons that are in no conflict."""
        return {id: lesson for id, lesson in self.ours.items() if self.theirs.get(id) == lesson}

    def settled(self) -> "Sides":
        """The same, with the sightings of merged lessons at their successors."""
        if self.ours == self.theirs:
            return Sides(*[settled(self.ours)] * 2)
        # Whichever way a conflict is settled, no sighting may be left in two places.
        agreed = settled(self.agreed())
        return Sides(self.ours | agreed, self.theirs | agreed)


def merge_each(base: Lessons, ours: Lessons, theirs: Lessons) -> Sides:
    """Each lesson merged alone, which is all that can be done within one file."""
    result = Sides({}, {})
    for id in {*ours, *theirs}:
        result.put(id, merge_lesson(base.get(id), ours.get(id), theirs.get(id)))
    return result


def merge_all(base: Lessons, ours: Lessons, theirs: Lessons) -> Sides:
    """The lessons with both sides' changes."""
    our_moves, their_moves = moves_between(base, ours), moves_between(base, theirs)
    sides = Sides(without_moves(ours, our_moves), without_moves(theirs, their_moves))
    result = merge_each(base, *sides)

    # All is judged before anything is changed, so that the order of the lessons does not count.
    merged_away = [*_merged_away(base, *sides), *_merged_away(base, *reversed(sides))]
    disputed: set[LessonId] = set()
    for each in merged_away:
        disputed |= _stranding(each, result)
    for id in disputed:
        result.put(id, _as_conflict(id, sides, result))
    for each in sorted(merged_away, key=lambda each: (each.lesson.repo or "", each.lesson.key)):
        if not _carry_edits(each, base, result):
            result.put(each.lesson.id, _as_conflict(each.lesson.id, sides, result))

    moves = _once(our_moves, their_moves, result)
    return Sides(*(with_moves(side, moves) for side in result)).settled()


class _MergedAway(NamedTuple):
    """A lesson as the side has it that merged it into another, and where that led there."""

    lesson: Lesson
    chain: list[LessonId]
    is_active_elsewhere: bool


def _merged_away(base: Lessons, side: Lessons, other: Lessons) -> list[_MergedAway]:
    """What one side has merged into an active lesson, and the other has not dropped."""
    found = []
    for id, lesson in side.items():
        if not lesson.into or (id in base and not base[id].active):
            continue
        there = other.get(id)
        is_dropped = not there.active and not there.into if there else id in base
        if is_dropped:
            continue
        chain = chain_from(lesson, side.get)
        if chain[-1].active:
            ids = [each.id for each in chain]
            found.append(_MergedAway(lesson, ids, bool(there and there.active)))
    return found


def _stranding(merged: _MergedAway, result: Sides) -> set[LessonId]:
    """The lessons that a person must decide on, if a merged one would be left with no successor."""
    for side in result:
        lesson = side.get(merged.lesson.id)
        if lesson and not end_of(lesson, side.get).active:
            return set(merged.chain)
    return set()


def _as_conflict(id: LessonId, sides: Sides, result: Sides) -> Conflict:
    """Each side's own version of a lesson, with the sightings of both."""
    seen: Counter[Sighting] = Counter()
    for side in (*sides, *result):
        if id in side:
            seen |= Counter(side[id].seen)
    versions = (side.get(id) for side in sides)
    return Conflict(*(each and each.with_sightings(seen.elements()) for each in versions))


def _carry_edits(merged: _MergedAway, base: Lessons, result: Sides) -> bool:
    """Make the other side's edits to a merged lesson on its successor. False if they do not fit."""
    id = merged.lesson.id
    edited = result.ours.get(id)
    if not merged.is_active_elsewhere or not edited:
        return True
    if edited != result.theirs.get(id):
        return False
    edits = [unit for unit in WORDS if unit.of(edited) != unit.of(merged.lesson)]
    if not edits:
        return True

    old = new = end_of(edited, result.ours.get)
    if not old.active or old != end_of(edited, result.theirs.get):
        return False
    for unit in edits:
        values = merge_unit(unit.merging, unit.of(merged.lesson), unit.of(new), unit.of(edited))
        if values is None:
            return False
        new = unit.put(values, new)
    stood_by_itself = old.id in base
    if stood_by_itself and is_looser(new, old):
        return False
    result.put(new.id, new)
    return True


def _once(our_moves: list[Move], their_moves: list[Move], result: Sides) -> list[Move]:
    """Both sides' moves as one. A sighting stays with a lesson whose fate is in dispute."""
    targets: dict[tuple[Sighting, LessonId], list[LessonId]] = defaultdict(list)
    times: Counter[tuple[Sighting, LessonId]] = Counter()
    for moves in our_moves, their_moves:
        times |= Counter((move.sighting, move.origin) for move in moves)
        for sighting, origin, target in moves:
            targets[sighting, origin].append(target)

    kept = []
    for sighting, origin in times.elements():
        versions = [side.get(origin) for side in result]
        is_disputed = len({lesson and lesson.into for lesson in versions}) > 1
        alive = [id for id in targets[sighting, origin] if id in result.ours or id in result.theirs]
        if is_disputed and all(versions):
            continue
        # If the sides moved it to different lessons, it goes where its own has gone.
        ends = {end_of(side[origin], side.get).id for side in result if origin in side}
        if alive:
            target = in_layer_order(ends.intersection(alive) or alive)[0]
            kept.append(Move(sighting, origin, target))
    return kept
