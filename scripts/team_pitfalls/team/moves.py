"""Sightings that have gone from one lesson to another, as `--into` and promotion make them.

Nothing records such a move. It shows as a sighting that one lesson has lost and another has gained.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from team_pitfalls.lessons.lesson import Lesson, LessonId, Lessons
from team_pitfalls.lessons.sighting import Sighting, in_order
from team_pitfalls.store.stack import end_of
from team_pitfalls.team.snapshot import in_layer_order


class Move(NamedTuple):
    """Where one sighting was, and where it is."""

    sighting: Sighting
    origin: LessonId
    target: LessonId


def moves_between(before: Lessons, after: Lessons) -> list[Move]:
    """The sightings that have moved."""
    lost: dict[Sighting, list[LessonId]] = defaultdict(list)
    gained: dict[Sighting, list[LessonId]] = defaultdict(list)
    for id in in_layer_order({*before, *after}):
        was, now = _seen(before.get(id)), _seen(after.get(id))
        if was == now:
            continue
        for sighting in (Counter(was) - Counter(now)).elements():
            lost[sighting].append(id)
        for sighting in (Counter(now) - Counter(was)).elements():
            gained[sighting].append(id)

    moves = []
    for sighting, origins in lost.items():
        for origin, target in zip(origins, gained[sighting], strict=False):
            moves.append(Move(sighting, origin, target))
    return moves


def with_moves(lessons: Lessons, moves: Iterable[Move]) -> Lessons:
    """Lessons after some moves. An end of a move that is not among them is passed over."""
    tallies: dict[LessonId, Counter[Sighting]] = defaultdict(Counter)
    for sighting, origin, target in moves:
        tallies[origin][sighting] -= 1
        tallies[target][sighting] += 1
    result = dict(lessons)
    for id in tallies.keys() & lessons.keys():
        seen = Counter(lessons[id].seen) + tallies[id]
        result[id] = lessons[id]._replace(seen=in_order(seen.elements()))
    return result


def without_moves(lessons: Lessons, moves: Iterable[Move]) -> Lessons:
    """The reverse of `with_moves`."""
    return with_moves(lessons, (Move(each, target, origin) for each, origin, target in moves))


def settled(lessons: Lessons) -> Lessons:
    """Lessons in which the sightings of a merged one count at its successor, each once."""
    result = dict(lessons)
    for lesson in lessons.values():
        end = end_of(lesson, result.get) if lesson.into and lesson.seen else None
        if end and end.active and end.id != lesson.id:
            seen = Counter(end.seen) | Counter(lesson.seen)
            result[end.id] = end._replace(seen=in_order(seen.elements()))
            result[lesson.id] = lesson.without_sightings()
    return result


def _seen(lesson: Lesson | None) -> tuple[Sighting, ...]:
    return lesson.seen if lesson else ()
