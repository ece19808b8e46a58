"""Sightings that have gone from one lesson to another, as `--into` and promotion make them.

Nothing records such a move. It shows as a sighting that one lesson has lost and another has gained.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from team_pitfalls.knowledge.layers.stack import find_merge_chain_end
from team_pitfalls.lessons.lesson import Lesson, LessonId, Lessons
from team_pitfalls.lessons.sighting import Sighting, sort_sightings
from team_pitfalls.team.snapshot import sort_by_layer


class Move(NamedTuple):
    """Where one sighting was, and where it is."""

    sighting: Sighting
    origin: LessonId
    target: LessonId


def find_sighting_moves(before: Lessons, after: Lessons) -> list[Move]:
    """The sightings that have moved."""
    lost: dict[Sighting, list[LessonId]] = defaultdict(list)
    gained: dict[Sighting, list[LessonId]] = defaultdict(list)
    for id in sort_by_layer({*before, *after}):
        old_seen, new_seen = _get_sightings(before.get(id)), _get_sightings(after.get(id))
        if old_seen == new_seen:
            continue
        for sighting in (Counter(old_seen) - Counter(new_seen)).elements():
            lost[sighting].append(id)
        for sighting in (Counter(new_seen) - Counter(old_seen)).elements():
            gained[sighting].append(id)

    moves = []
    for sighting, origins in lost.items():
        for origin, target in zip(origins, gained[sighting], strict=False):
            moves.append(Move(sighting, origin, target))
    return moves


def apply_moves(lessons: Lessons, moves: Iterable[Move]) -> Lessons:
    """The lessons after some moves. An origin or a target that is not among them is skipped."""
    deltas: dict[LessonId, Counter[Sighting]] = defaultdict(Counter)
    for sighting, origin, target in moves:
        deltas[origin][sighting] -= 1
        deltas[target][sighting] += 1
    result = dict(lessons)
    for id in deltas.keys() & lessons.keys():
        seen = Counter(lessons[id].seen) + deltas[id]
        result[id] = lessons[id]._replace(seen=sort_sightings(seen.elements()))
    return result


def undo_moves(lessons: Lessons, moves: Iterable[Move]) -> Lessons:
    """The reverse of `apply_moves`."""
    reversed_moves = (Move(move.sighting, move.target, move.origin) for move in moves)
    return apply_moves(lessons, reversed_moves)


def move_sightings_to_successors(lessons: Lessons) -> Lessons:
    """Move the sightings of each merged lesson to its successor, without counting any twice."""
    result = dict(lessons)
    for lesson in lessons.values():
        if not lesson.into or not lesson.seen:
            continue
        successor = find_merge_chain_end(lesson, result.get)
        if successor.active and successor.id != lesson.id:
            seen = Counter(successor.seen) | Counter(lesson.seen)
            result[successor.id] = successor._replace(seen=sort_sightings(seen.elements()))
            result[lesson.id] = lesson.without_sightings()
    return result


def _get_sightings(lesson: Lesson | None) -> tuple[Sighting, ...]:
    return lesson.seen if lesson else ()
