"""Saying how far a long run has come. A short one says nothing."""

import sys
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

T = TypeVar("T")
PATIENCE_SECONDS = 3


def with_progress(label: str, items: Iterable[T], total: int | None = None) -> Iterator[T]:
    """Pass some items on, with a line on stderr every few seconds."""
    if isinstance(items, Sized):
        total = len(items)
    of_all = "so far" if total is None else f"of {total:,}"
    told = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - told > PATIENCE_SECONDS:
            print(f"{label}: {done:,} {of_all}", file=sys.stderr, flush=True)
            told = time.monotonic()
        yield item
