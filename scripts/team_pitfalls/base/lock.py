"""Holding a lock between processes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from team_pitfalls.base.system import Lock


@contextmanager
def hold_lock(path: str | os.PathLike[str], seconds: float) -> Iterator[bool]:
    """Lock an existing file or folder. Yield False if the lock is still busy after `seconds`."""
    lock = Lock(path)
    is_held = lock.acquire(seconds)
    try:
        yield is_held
    finally:
        if is_held:
            lock.release()
