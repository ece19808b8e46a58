"""The times at which a lesson came up."""

import re
from collections.abc import Iterable
from typing import NamedTuple

# Stored sightings with this note only say that a check fired, which may have been a mistake.
FIRED = "Its check fired."
THREAD_URL = (
    r"(?a)https?://[\w.:-]+/(?P<repo>[\w.-]+/[\w.-]+)/pull/(?P<number>\d+)"
    r"(?:/files)?#(?:discussion_)?r\d+"
)


class Sighting(NamedTuple):
    """One time that a lesson came up."""

    at: str
    task: str | None = None
    note: str | None = None

    @property
    def thread(self) -> str | None:
        """The URL of the review thread that it cites, if it cites one."""
        match = re.search(THREAD_URL, self.note or "")
        return match[0] if match else None


def name_pull_request(thread_url: str) -> str | None:
    """Return the pull request of a thread, as `owner/name#12`."""
    match = re.search(THREAD_URL, thread_url)
    return f"{match['repo']}#{match['number']}" if match else None


def sort_sightings(seen: Iterable[Sighting]) -> tuple[Sighting, ...]:
    """Sort sightings, oldest first."""

    def sort_key(sighting: Sighting) -> tuple[str, str, str]:
        # Without the Z, a whole second sorts before its fractions.
        return sighting.at.rstrip("Z"), sighting.task or "", sighting.note or ""

    return tuple(sorted(seen, key=sort_key))


def normalize_time(text: str) -> str:
    """Normalise the spelling of a time. Raises ValueError."""
    # Imported here because a hook that denies a call parses no times.
    from team_pitfalls.base.times import format_time, parse_time

    return format_time(parse_time(text))
