"""Doing two things at once, where a thread would only take turns with us."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def meanwhile(work: Callable[[], None]) -> Iterator[None]:
    """Have a child process do some work during a block, and wait for it at the end.

    Only what it leaves on disk comes back. If it fails there, it is done again here, so that its
    error is raised.
    """
    child = os.fork()
    if child == 0:
        status = 1
        try:
            # A client waits for as long as anything holds a hook's streams.
            nowhere = os.open(os.devnull, os.O_RDWR)
            for stream in range(3):
                os.dup2(nowhere, stream)
            work()
            status = 0
        finally:
            os._exit(status)
    try:
        yield
    finally:
        has_succeeded = _wait_for(child)
    if not has_succeeded:
        work()


def _wait_for(child: int) -> bool:
    try:
        _, status = os.waitpid(child, 0)
    except ChildProcessError:  # where SIGCHLD is ignored, it has ended and left no status
        return False
    return status == 0
