"""The times at which a lesson came up."""

from collections.abc import Iterable
from typing import NamedTuple

FIRED = "Its check fired."  # the note of a sighting that nobody wrote


class Sighting(NamedTuple):
    """One time that a lesson came up."""

    at: str
    task: str | None = None
    note: str | None = None


def in_order(seen: Iterable[Sighting]) -> tuple[Sighting, ...]:
    """Sightings, oldest first."""

    def position(sighting: Sighting) -> tuple[str, str, str]:
        # Without the Z, a whole second sorts before its fractions.
        return sighting.at.rstrip("Z"), sighting.task or "", sighting.note or ""

    return tuple(sorted(seen, key=position))


def normal_time(text: str) -> str:
    """A time in its one spelling. Raises ValueError."""
    from team_pitfalls.base.times import format_time, parse_time  # a denial reads no time

    return format_time(parse_time(text))
