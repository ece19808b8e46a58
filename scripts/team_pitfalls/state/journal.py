"""A local log of which lessons were changed, whose checks fired, and which the user allowed."""

import time
from collections.abc import Iterable
from typing import Literal

from team_pitfalls.state.folder import State
from team_pitfalls.state.log import Log

MAX_BYTES = 300_000

RepoEvent = Literal["fired", "allowed"]


def log_changes(state: State, keys: Iterable[str]) -> None:
    """Log that some lessons were written."""
    _log(state, "changed", None, keys)


def list_changed_keys(state: State, since: float) -> list[str]:
    return _list_keys(state, "changed", [None], since)


def log_repo_event(state: State, what: RepoEvent, repo: str | None, keys: Iterable[str]) -> None:
    """Log that some checks fired in a repo, or that the user allowed what they forbid."""
    _log(state, what, repo, keys)


def read_repo_event_keys(
    state: State, what: RepoEvent, names: Iterable[str | None], since: float
) -> list[str]:
    """Return the keys for which an event was logged in a repo, under any of the repo's names."""
    return _list_keys(state, what, names, since)


def _log(state: State, what: str, repo: str | None, keys: Iterable[str]) -> None:
    now = f"{time.time():.3f}"
    _open_log(state, what).append((key, repo or "", now) for key in keys)


def _list_keys(state: State, what: str, repos: Iterable[str | None], since: float) -> list[str]:
    names = {repo or "" for repo in repos}
    rows = _open_log(state, what).rows
    return [key for key, repo, moment in rows if repo in names and float(moment) >= since]


def _open_log(state: State, what: str) -> Log:
    # Each event has a file of its own, so that a large plan does not push the firings out.
    return Log(state, f"logs/{what}", MAX_BYTES)
