"""Locks between processes. The system frees one when its holder is killed."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def holding(path: str | os.PathLike[str], seconds: float) -> Iterator[bool]:
    """Lock a file or a folder that exists. Gives False if another holds it for all that time."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield _acquire(descriptor, time.monotonic() + seconds)
    finally:
        os.close(descriptor)


def _acquire(descriptor: int, deadline: float) -> bool:
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        except BlockingIOError:
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.01)
