"""Times as we write them, and as people do."""

from datetime import UTC, datetime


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
