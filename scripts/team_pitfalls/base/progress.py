"""Saying how far a long run has come. A short one says nothing."""

import sys
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

T = TypeVar("T")
PATIENCE_SECONDS = 3


def with_progress(label: str, items: Iterable[T]) -> Iterator[T]:
    """Pass some items on, with a line on stderr every few seconds."""
    of_all = f"of {len(items):,}" if isinstance(items, Sized) else "so far"
    told = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - told > PATIENCE_SECONDS:
            print(f"{label}: {done:,} {of_all}", file=sys.stderr, flush=True)
            told = time.monotonic()
        yield item
