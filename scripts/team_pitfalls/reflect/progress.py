"""What a model has been shown, so that each run goes on from the last; and whether one is due."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from team_pitfalls.base.state import name_for
from team_pitfalls.reflect.candidate import Candidate
from team_pitfalls.reflect.transcripts import Transcript, find_transcripts
from team_pitfalls.store.scope import Scope


class Progress:
    """That of a repo's own sources; or, with some files named, that of those."""

    def __init__(self, scope: Scope, named: Sequence[Path] = ()) -> None:
        self._scope = scope
        self._is_named = bool(named)
        about = " ".join(str(file.resolve()) for file in named)
        self._name = state_name(scope, f"{name_for(about)}.json" if named else "json")
        saved = scope.state.load(self._name)
        self.last_run: float = saved.get("at", 0)
        self._ends: dict[str, int] = saved.get("ends", {})  # how far each transcript was shown
        self._shown: dict[str, list[str]] = saved.get("shown", {})  # by source, what else was

    def start_of(self, transcript: Transcript) -> int:
        """Where to go on reading."""
        return self._ends.get(transcript.id, self._ends.get(str(transcript.file), 0))

    def unread(self) -> list[Transcript]:
        """The repo's transcripts that have grown."""
        return [each for each in find_transcripts(self._scope) if each.size != self.start_of(each)]

    def unshown(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        """Those of some candidates that no run has shown, each once."""
        shown = {id for ids in self._shown.values() for id in ids}
        return [each for each in dict.fromkeys(candidates) if each.id not in shown]

    def mark_shown(self, candidates: Iterable[Candidate]) -> None:
        for candidate in candidates:
            self._shown.setdefault(candidate.source, []).append(candidate.id)

    def mark_read(self, transcript: Transcript, end: int, is_whole: bool) -> None:
        """All of a transcript up to some point has been shown."""
        self._ends[transcript.id] = end
        if is_whole:
            self._shown.pop(str(transcript.file), None)

    def save(self, now: float, is_finished: bool) -> None:
        """Record a run that went well. Named files start over once they have all been shown."""
        if self._is_named and is_finished:
            Path(self._scope.state.path(self._name)).unlink(missing_ok=True)
            return
        ends = dict(list(self._ends.items())[-10_000:])
        root = self._scope.project or self._scope.cwd
        shown = {
            source: ids for source, ids in self._shown.items() if os.path.exists(root / source)
        }
        self._scope.state.save(self._name, {"at": now, "ends": ends, "shown": shown})


def why_not_due(scope: Scope, now: float, last_download: float | None) -> str | None:
    """What `--if-due` is still waiting for. For review comments, that is only time."""
    bar = scope.settings.reflect
    progress = Progress(scope)
    hours = (now - (progress.last_run if last_download is None else last_download)) / 3600
    if hours < bar.hours:
        return f"the last run was {int(hours)} of {bar.hours:g} hours ago"
    if last_download is not None:
        return None
    count = len(progress.unread())
    if count < bar.conversations:
        return f"{count} of {bar.conversations} new conversations"
    return None


def state_name(scope: Scope, suffix: str) -> str:
    """A file of the repo's reflect state."""
    return f"reflect/{name_for(scope.repo or '')}.{suffix}"
