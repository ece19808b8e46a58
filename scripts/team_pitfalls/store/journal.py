"""What happened to lessons on this machine: which were changed, and which checks fired."""

import os
import time
from collections.abc import Iterable
from typing import Literal

from team_pitfalls.base.state import State

MAX_BYTES = 200_000
_NAME = "journal"

Happening = Literal["changed", "fired"]


def note(state: State, what: Happening, keys: Iterable[str]) -> None:
    """Add to the journal. Past its bound, the older half goes."""
    lines = "".join(f"{time.time():.0f} {what} {key}\n" for key in keys)
    if not lines or not state.append(_NAME, lines):
        return
    if os.path.getsize(state.path(_NAME)) > MAX_BYTES:
        kept = state.read(_NAME).splitlines(keepends=True)
        state.write(_NAME, "".join(kept[len(kept) // 2 :]))


def noted(state: State, what: Happening, seconds: float) -> list[str]:
    """The keys to which something happened in the last `seconds`, oldest first."""
    since = time.time() - seconds
    keys = []
    for line in state.read(_NAME).splitlines():
        match line.split(" "):
            case at, happened, key if happened == what and at.isdigit() and int(at) >= since:
                keys.append(key)
    return keys


def note_fired(state: State, repo: str | None, keys: Iterable[str]) -> None:
    """Add that some checks fired in a repo."""
    note(state, "fired", (f"{repo}/{key}" for key in keys))


def fired_in(state: State, names: Iterable[str | None], seconds: float) -> list[str]:
    """The key of each check that has fired of late in a repo, under any of its names."""
    wanted = set(map(str, names))
    firings = (line.partition("/") for line in noted(state, "fired", seconds))
    return [key for repo, _, key in firings if repo in wanted]
