"""The times at which a lesson came up."""

import re
from collections.abc import Iterable
from typing import NamedTuple

FIRED = "Its check fired."  # the note of a sighting that nobody wrote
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
        cited = re.search(THREAD_URL, self.note or "")
        return cited[0] if cited else None


def name_request(thread_url: str) -> str | None:
    """The pull request of a thread, as `owner/name#12`."""
    cited = re.search(THREAD_URL, thread_url)
    return f"{cited['repo']}#{cited['number']}" if cited else None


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
