"""The three-way merge of one lesson. It is pure, and the same whichever side is ours."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple, TypeVar

from team_pitfalls.lessons.lesson import Json, Lesson, Sighting, in_order

T = TypeVar("T")
H = TypeVar("H", bound=Hashable)

# Fields that change together. A check is one field too: half of each would prove nothing.
UNITS = (
    *((name,) for name in ("rule", "type", "level", "why", "wrong", "symptom", "check")),
    *((name,) for name in ("terms", "tags", "paths", "unknown", "promoted")),
    ("status", "reason", "into"),
)


class Conflict(NamedTuple):
    """Two versions of a lesson that differ only where a person must choose. None is deleted."""

    ours: Lesson | None
    theirs: Lesson | None

    @property
    def lesson(self) -> Lesson:
        """A side that still has the lesson."""
        return next(filter(None, self))

    def to_json(self) -> Json:
        """The conflict as `--json` prints it."""
        yours, theirs = (side and side.to_json() for side in self)
        return {"key": self.lesson.key, "repo": self.lesson.repo, "yours": yours, "theirs": theirs}


def merge_lesson(
    base: Lesson | None, ours: Lesson | None, theirs: Lesson | None
) -> Lesson | Conflict | None:
    """The lesson with both sides' changes."""
    if len(agreed := pick(base, ours, theirs)) == 1:
        return agreed[0]
    if ours is None or theirs is None:
        kept = ours or theirs
        only_seen = base and kept and kept._replace(seen=()) == base._replace(seen=())
        return None if only_seen or not (kept and kept.active) else Conflict(ours, theirs)
    base = base or Lesson(ours.key, ours.repo, "", "", "")
    seen = _sightings(base.seen, ours.seen, theirs.seen)
    sides = [ours._replace(seen=seen), theirs._replace(seen=seen)]
    for unit in UNITS:
        values = _merge_unit(unit, *(values_of(lesson, unit) for lesson in (base, ours, theirs)))
        if len(values) == 1:
            sides = [side._replace(**dict(zip(unit, values[0], strict=True))) for side in sides]
    return sides[0] if sides[0] == sides[1] else Conflict(*sides)


def pick(base: T, ours: T, theirs: T) -> list[T]:
    """The value that a three-way merge gives; or both sides' values, if each changed it."""
    return [theirs] if ours in (base, theirs) else [ours] if theirs == base else [ours, theirs]


def merge_sets(base: Iterable[H], ours: Iterable[H], theirs: Iterable[H]) -> set[H]:
    """What either side added, with what neither removed."""
    ours, theirs = set(ours), set(theirs)
    return (ours & theirs) | ((ours | theirs) - set(base))


def values_of(lesson: Lesson, unit: tuple[str, ...]) -> tuple[Any, ...]:
    """A lesson's values for one of `UNITS`."""
    return tuple(getattr(lesson, name) for name in unit)


def _merge_unit(unit: tuple[str, ...], *versions: tuple[Any, ...]) -> list[tuple[Any, ...]]:
    values = pick(*versions)
    if len(values) == 1:
        return values
    if unit[0] in ("terms", "tags", "paths", "unknown"):
        merged = tuple(sorted(merge_sets(*(version[0] for version in versions))))
        # With no paths left, the lesson would load everywhere, which neither side asked for.
        return [(merged,)] if merged or unit[0] != "paths" else values
    if unit[0] == "promoted":
        return [max(values, key=lambda value: value[0] or "")]
    if unit[0] == "status" and all(value[0] == "retired" for value in values):
        return [max(values, key=lambda value: (value[2] or "", value[1] or ""))]
    return values


def _sightings(*versions: tuple[Sighting, ...]) -> tuple[Sighting, ...]:
    base, ours, theirs = map(Counter, versions)
    counts = {seen: max(pick(base[seen], ours[seen], theirs[seen])) for seen in ours | theirs}
    return in_order(Counter(counts).elements())
