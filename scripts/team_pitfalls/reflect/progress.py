"""How far a repo's transcripts have been read, and whether another run is due."""

import os
from collections.abc import Mapping

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.state import name_for
from team_pitfalls.reflect.transcripts import Transcript, find_transcripts
from team_pitfalls.store.scope import Scope


def unread(scope: Scope) -> dict[Transcript, int]:
    """The transcripts that have grown since the last run, with where to go on."""
    ends = _last_run(scope).get("ends", {})
    grown = {}
    for transcript in find_transcripts(scope):
        end = ends.get(str(transcript.file), 0)
        if transcript.file.stat().st_size != end:
            grown[transcript] = end
    return grown


def why_not_due(scope: Scope, now: float) -> str | None:
    """What `--if-due` is still waiting for."""
    bar = scope.settings.reflect
    hours = (now - _last_run(scope).get("at", 0)) / 3600
    if hours < bar.hours:
        return f"the last run was {int(hours)} of {bar.hours:g} hours ago"
    count = len(unread(scope))
    if count < bar.conversations:
        return f"{count} of {bar.conversations} new conversations"
    return None


def mark_read(scope: Scope, ends: Mapping[str, int], now: float) -> None:
    """Record a run that went well, so that the next one starts after it."""
    every_end = {**_last_run(scope).get("ends", {}), **ends}
    kept = {file: end for file, end in every_end.items() if os.path.exists(file)}
    scope.state.save(state_name(scope, "json"), {"at": now, "ends": kept})


def state_name(scope: Scope, suffix: str) -> str:
    """A file of the repo's reflect state."""
    return f"reflect/{name_for(scope.repo or '')}.{suffix}"


def _last_run(scope: Scope) -> Json:
    return scope.state.load(state_name(scope, "json"))
