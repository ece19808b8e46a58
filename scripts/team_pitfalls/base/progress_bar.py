"""A progress bar for a long run. A short run shows none."""

import sys
import time
from collections.abc import Iterable, Iterator, Sized
from itertools import chain
from typing import TypeVar

T = TypeVar("T")
_PATIENCE_SECONDS = 3


def with_progress(label: str, items: Iterable[T], total: int | None = None) -> Iterator[T]:
    """Yield the items. After a few seconds, show a bar for the rest on stderr."""
    total = len(items) if isinstance(items, Sized) else total
    remaining = iter(items)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    for done, item in enumerate(remaining):
        if time.monotonic() > deadline:
            import click  # Hooks come here too, and hardly ever this far.

            rest = chain([item], remaining)
            with click.progressbar(rest, total and total - done, label, file=sys.stderr) as bar:
                yield from bar
            return
        yield item
