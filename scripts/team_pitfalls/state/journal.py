"""A local log of which lessons were changed, whose checks fired, and which the user allowed."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

from team_pitfalls.state.folder import State

MAX_BYTES = 200_000

RepoEvent = Literal["fired", "allowed"]
JournalEvent = Literal["changed"] | RepoEvent

# Writes have a file of their own, so that a large plan does not push the rest out.
_FILES = {"changed": "writes", "fired": "journal", "allowed": "journal"}


def note(state: State, what: JournalEvent, keys: Iterable[str]) -> None:
    """Log an event for each key. When the file grows too large, drop its older half."""
    file = _FILES[what]
    now = f"{time.time():.3f}"
    lines = "".join(f"{now} {what} {key}\n" for key in keys)
    if not lines or not state.append(file, lines):
        return
    if os.path.getsize(state.path(file)) > MAX_BYTES:
        all_lines = state.read(file).splitlines(keepends=True)
        newer_half = all_lines[len(all_lines) // 2 :]
        state.write(file, "".join(newer_half))


def list_logged_keys(state: State, what: JournalEvent, since: float) -> list[str]:
    """Return the keys for which an event was logged since a time, oldest first."""
    keys = []
    for line in state.read(_FILES[what]).splitlines():
        with suppress(ValueError):
            timestamp, event, key = line.split(" ")
            if event == what and float(timestamp) >= since:
                keys.append(key)
    return keys


def log_repo_event(state: State, what: RepoEvent, repo: str | None, keys: Iterable[str]) -> None:
    """Log that some checks fired in a repo, or that the user allowed what they forbid."""
    note(state, what, (f"{repo}/{key}" for key in keys))


def read_repo_event_keys(
    state: State, what: RepoEvent, names: Iterable[str | None], since: float
) -> list[str]:
    """Return the keys for which an event was logged in a repo, under any of the repo's names."""
    repo_names = set(map(str, names))
    keys = []
    for entry in list_logged_keys(state, what, since):
        repo, _, key = entry.partition("/")
        if repo in repo_names:
            keys.append(key)
    return keys
