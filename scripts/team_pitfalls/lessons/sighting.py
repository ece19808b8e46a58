"""The times at which a lesson came up."""

from collections.abc import Iterable
from datetime import UTC, datetime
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


def format_time(moment: datetime) -> str:
    """UTC. Milliseconds tell apart two sightings that a merge would otherwise take for one."""
    text = moment.astimezone(UTC).isoformat(timespec="milliseconds")
    return text.removesuffix("+00:00").removesuffix(".000") + "Z"


def parse_time(text: str) -> datetime:
    """An ISO 8601 date or time, in UTC unless it says otherwise. Raises ValueError."""
    try:
        moment = datetime.fromisoformat(text.upper())
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise ValueError(f"{text[:40]!r} is not a time; write it as 2026-12-01T09:30:12Z") from None


def normal_time(text: str) -> str:
    """A time in its one spelling. Raises ValueError."""
    return format_time(parse_time(text))
