"""Progress reports for a long run. A short run prints none."""

import sys
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

T = TypeVar("T")
_REPORT_INTERVAL_SECONDS = 3


def with_progress(label: str, items: Iterable[T], total: int | None = None) -> Iterator[T]:
    """Yield the items, and print a progress line to stderr every few seconds."""
    if isinstance(items, Sized):
        total = len(items)
    total_text = "so far" if total is None else f"of {total:,}"
    last_report = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - last_report > _REPORT_INTERVAL_SECONDS:
            print(f"{label}: {done:,} {total_text}", file=sys.stderr, flush=True)
            last_report = time.monotonic()
        yield item
