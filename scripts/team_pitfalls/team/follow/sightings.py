"""Sightings travel as times alone, since a note or a branch's name is its own side's business."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from team_pitfalls.knowledge.layers.stack import find_merge_chain_end
from team_pitfalls.lessons.lesson import Lesson, Lessons
from team_pitfalls.lessons.sighting import Sighting


def drop_notes(lessons: Lessons) -> Lessons:
    """Return the lessons with only the time of each sighting."""
    return {
        id: lesson._replace(seen=tuple(Sighting(sighting.at) for sighting in lesson.seen))
        for id, lesson in lessons.items()
    }


def restore_notes(merged: Lessons, own: Lessons) -> Lessons:
    """Give merged lessons back the notes of one side, even where a sighting has moved."""
    originals: dict[tuple[str, str], list[Sighting]] = defaultdict(list)
    for id, lesson in own.items():
        end = find_merge_chain_end(merged.get(id, lesson), merged.get)
        for sighting in lesson.seen:
            originals[end.key, sighting.at].append(sighting)

    restored = {}
    for id, lesson in merged.items():
        end = find_merge_chain_end(lesson, merged.get)
        seen = []
        for sighting in lesson.seen:
            candidates = originals[end.key, sighting.at]
            seen.append(candidates.pop() if candidates else sighting)
        restored[id] = lesson.with_sightings(seen)
    return restored


def add_missing_sightings(lesson: Lesson, seen: Iterable[Sighting]) -> Lesson:
    """Return a lesson with those of some sightings that it lacks."""
    return lesson.with_sightings((Counter(lesson.seen) | Counter(seen)).elements())
