"""The three-way merge of one lesson. It is pure, and the same whichever side is ours.

Each field merges alone, in the way that its row in the table of fields names:

    field    base         ours           theirs         result
    rule     "Use npm."   "Use pnpm."    "Use npm."     "Use pnpm."    one side changed it
    tags     a, b         a, b, c        b              b, c           what each added or removed
    level    directive    constraint     consider       a conflict     both changed it
"""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple, TypeVar

from team_pitfalls.base.json_object import Json
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.field import Merging
from team_pitfalls.lessons.lesson import FIELDS, Lesson
from team_pitfalls.lessons.sighting import Sighting, sort_sightings

T = TypeVar("T")
H = TypeVar("H", bound=Hashable)
Values = tuple[Any, ...]


class Unit(NamedTuple):
    """Fields that merge as one value, and the way in which they merge."""

    names: tuple[str, ...]
    merging: Merging

    def get_values(self, lesson: Lesson) -> Values:
        """A lesson's values for these fields."""
        return tuple(getattr(lesson, name) for name in self.names)

    def put(self, values: Values, lesson: Lesson) -> Lesson:
        """A copy of a lesson with `values` in these fields."""
        return lesson._replace(**dict(zip(self.names, values, strict=True)))


def _build_units() -> list[Unit]:
    retirement = tuple(field.name for field in FIELDS if field.merging == "retirement")
    alone = [Unit((field.name,), field.merging) for field in FIELDS if field.name not in retirement]
    return [*alone, Unit(retirement, "retirement")]


UNITS = _build_units()
# What a lesson says, apart from its sightings and whether it is retired.
WORDS = [unit for unit in UNITS if unit.merging not in ("counted", "retirement")]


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
        return {
            "key": self.lesson.key,
            "repo": self.lesson.repo,
            "yours": self.ours and self.ours.to_json(),
            "theirs": self.theirs and self.theirs.to_json(),
        }


def merge_lesson(
    base: Lesson | None, ours: Lesson | None, theirs: Lesson | None
) -> Lesson | Conflict | None:
    """The lesson with both sides' changes."""
    agreed = pick_three_way(base, ours, theirs)
    if len(agreed) == 1:
        return agreed[0]
    if ours is None or theirs is None:
        return Conflict(ours, theirs) if _conflicts_with_deletion(base, ours or theirs) else None

    # If both sides added the lesson, an empty one serves as their base.
    base = base or Lesson(ours.key, ours.repo, rule="", type="", level="")
    for unit in UNITS:
        values = merge_unit(
            unit.merging, unit.get_values(base), unit.get_values(ours), unit.get_values(theirs)
        )
        if values is not None:
            ours = unit.put(values, ours)
            theirs = unit.put(values, theirs)
    return ours if ours == theirs else Conflict(ours, theirs)


def pick_three_way(base: T, ours: T, theirs: T) -> list[T]:
    """The value that a three-way merge gives; or both sides' values, if each changed it."""
    if ours in (base, theirs):
        return [theirs]
    if theirs == base:
        return [ours]
    return [ours, theirs]


def merge_sets(base: Iterable[H], ours: Iterable[H], theirs: Iterable[H]) -> set[H]:
    """What either side added, with what neither removed."""
    ours, theirs = set(ours), set(theirs)
    return (ours & theirs) | ((ours | theirs) - set(base))


def _conflicts_with_deletion(base: Lesson | None, kept: Lesson | None) -> bool:
    """Whether one side did more to a lesson than see it or retire it."""
    if not base or not kept or not kept.active:
        return False
    return kept.without_sightings() != base.without_sightings()


def merge_unit(merging: Merging, base: Values, ours: Values, theirs: Values) -> Values | None:
    """The values with both sides' changes; None if a person must choose."""
    agreed = pick_three_way(base, ours, theirs)
    if len(agreed) == 1:
        return agreed[0]
    match merging:
        case "items" | "scope":
            items = tuple(sorted(merge_sets(base[0], ours[0], theirs[0])))
            if not items and merging == "scope":
                return None  # an empty scope means everywhere, which neither side asked for
            return (items,)
        case "counted":
            return (_merge_sightings(base[0], ours[0], theirs[0]),)
        case "checks":
            checks = _merge_checks(base[0], ours[0], theirs[0])
            return None if checks is None else (checks,)
        case "latest":
            return max(ours, theirs, key=lambda values: values[0] or "")
        case "retirement" if ours[0] == theirs[0] == "retired":
            return max(ours, theirs, key=_rank_retirement)
    return None


def _merge_checks(
    base: tuple[Check, ...], ours: tuple[Check, ...], theirs: tuple[Check, ...]
) -> tuple[Check, ...] | None:
    """Merge lists of checks; None if a person must choose.

    Each check is taken whole, since one made of half of each side's would prove nothing.
    """
    we_added = [check for check in ours if check not in base]
    they_added = [check for check in theirs if check not in base]
    both_changed_one = any(check not in ours and check not in theirs for check in base)
    # If each side added a first check of the same kind, they probably tried to do the same thing.
    shared_kinds = {check.kind for check in ours} & {check.kind for check in theirs}
    both_added_first = not base and shared_kinds
    if both_changed_one or both_added_first:
        is_ours_subset = all(check in theirs for check in ours)
        is_theirs_subset = all(check in ours for check in theirs)
        if not is_ours_subset and not is_theirs_subset:
            return None
    if both_changed_one and bool(we_added) != bool(they_added):
        return None  # one side replaced a check that the other removed
    kept = [check for check in base if check in ours and check in theirs]
    return (*kept, *sorted({*we_added, *they_added}, key=repr))


def _rank_retirement(retirement: Values) -> tuple[str, str]:
    """A sort key that prefers a retirement with a successor, and then one with a reason."""
    _, reason, into = retirement
    return into or "", reason or ""


def _merge_sightings(*versions: tuple[Sighting, ...]) -> tuple[Sighting, ...]:
    base, ours, theirs = map(Counter, versions)
    merged: Counter[Sighting] = Counter()
    for sighting in ours | theirs:
        merged[sighting] = max(pick_three_way(base[sighting], ours[sighting], theirs[sighting]))
    return sort_sightings(merged.elements())
