"""Formatting and parsing ISO 8601 times."""

from datetime import UTC, datetime


def format_time(moment: datetime) -> str:
    """Format a time in UTC. Without milliseconds, a merge could take two sightings for one."""
    text = moment.astimezone(UTC).isoformat(timespec="milliseconds")
    return text.removesuffix("+00:00").removesuffix(".000") + "Z"


def parse_time(text: str) -> datetime:
    """Parse an ISO 8601 date or time, in UTC unless it says otherwise. Raises ValueError."""
    try:
        moment = datetime.fromisoformat(text.upper())
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise ValueError(f"{text[:40]!r} is not a time; write it as 2026-12-01T09:30:12Z") from None
