"""What happened to lessons on this machine: which were written, fired, or were lifted."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

from team_pitfalls.base.state import State

MAX_BYTES = 200_000

InRepo = Literal["fired", "allowed"]
Happening = Literal["changed"] | InRepo

# Writes have a file of their own, so that a large plan does not push the rest out.
_FILES = {"changed": "writes", "fired": "journal", "allowed": "journal"}


def note(state: State, what: Happening, keys: Iterable[str]) -> None:
    """Add to the journal. Past its bound, the older half goes."""
    file = _FILES[what]
    # A write is held against the start of a turn. For the rest, release 0.2 takes whole seconds.
    now = f"{time.time():.3f}" if what == "changed" else f"{time.time():.0f}"
    lines = "".join(f"{now} {what} {key}\n" for key in keys)
    if not lines or not state.append(file, lines):
        return
    if os.path.getsize(state.path(file)) > MAX_BYTES:
        kept = state.read(file).splitlines(keepends=True)
        state.write(file, "".join(kept[len(kept) // 2 :]))


def noted(state: State, what: Happening, since: float) -> list[str]:
    """The keys to which something has happened since a time, oldest first."""
    keys = []
    for line in state.read(_FILES[what]).splitlines():
        with suppress(ValueError):
            at, happened, key = line.split(" ")
            if happened == what and float(at) >= since:
                keys.append(key)
    return keys


def note_in_repo(state: State, what: InRepo, repo: str | None, keys: Iterable[str]) -> None:
    """Add that some checks fired in a repo, or that the user lifted them."""
    note(state, what, (f"{repo}/{key}" for key in keys))


def noted_in_repo(
    state: State, what: InRepo, names: Iterable[str | None], since: float
) -> list[str]:
    """The same as `noted`, for a repo under any of its names."""
    wanted = set(map(str, names))
    lines = (line.partition("/") for line in noted(state, what, since))
    return [key for repo, _, key in lines if repo in wanted]
