"""What a model has been shown, so that each run goes on from the last; and whether one is due."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.state.folder import hash_to_name
from team_pitfalls.upkeep.reflect.candidate import Candidate
from team_pitfalls.upkeep.reflect.transcripts import Transcript, find_transcripts


class Progress:
    """What has been shown of a repo's own sources or, if files are named, of those files."""

    def __init__(self, scope: Scope, named: Sequence[Path] = ()) -> None:
        self._scope = scope
        self._is_named = bool(named)
        named_paths = " ".join(str(file.resolve()) for file in named)
        self._state_name = make_state_name(
            scope, f"{hash_to_name(named_paths)}.json" if named else "json"
        )
        saved = scope.state.load(self._state_name)
        self.last_run: float = saved.get("at", 0)
        self._offsets: dict[str, int] = saved.get("ends", {})  # bytes shown, by transcript
        self._shown: dict[str, list[str]] = saved.get("shown", {})  # candidate ids, by source

    def get_offset(self, transcript: Transcript) -> int:
        """Return the byte offset at which to resume reading a transcript."""
        return self._offsets.get(transcript.id, self._offsets.get(str(transcript.file), 0))

    def list_unread(self) -> list[Transcript]:
        """List the repo's transcripts that have grown since they were last read."""
        unread = []
        for transcript in find_transcripts(self._scope):
            if transcript.size != self.get_offset(transcript):
                unread.append(transcript)
        return unread

    def filter_unshown(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        """Return the candidates that no run has shown, without duplicates."""
        shown_ids: set[str] = set()
        for ids in self._shown.values():
            shown_ids.update(ids)
        unique = dict.fromkeys(candidates)
        return [candidate for candidate in unique if candidate.id not in shown_ids]

    def mark_shown(self, candidates: Iterable[Candidate]) -> None:
        for candidate in candidates:
            self._shown.setdefault(candidate.source, []).append(candidate.id)

    def mark_read(self, transcript: Transcript, end: int, is_whole: bool) -> None:
        """Record that a transcript has been shown up to the offset `end`."""
        self._offsets[transcript.id] = end
        if is_whole:
            self._shown.pop(str(transcript.file), None)

    def save(self, now: float, is_finished: bool) -> None:
        """Record a run that went well. Named files start over once they have all been shown."""
        if self._is_named and is_finished:
            Path(self._scope.state.path(self._state_name)).unlink(missing_ok=True)
            return
        ends = dict(list(self._offsets.items())[-10_000:])
        root = self._scope.project or self._scope.cwd
        shown = {
            source: ids for source, ids in self._shown.items() if os.path.exists(root / source)
        }
        self._scope.state.save(self._state_name, {"at": now, "ends": ends, "shown": shown})


def explain_not_due(scope: Scope, now: float, last_download: float | None) -> str | None:
    """What `--if-due` is still waiting for. For review comments, that is only time."""
    thresholds = scope.settings.reflect
    progress = Progress(scope)
    last_run = progress.last_run if last_download is None else last_download
    hours = (now - last_run) / 3600
    if hours < thresholds.hours:
        return f"the last run was {int(hours)} of {thresholds.hours:g} hours ago"
    if last_download is not None:
        return None
    count = len(progress.list_unread())
    if count < thresholds.conversations:
        return f"{count} of {thresholds.conversations} new conversations"
    return None


def make_state_name(scope: Scope, suffix: str) -> str:
    """Return the name of one of the repo's state files for `reflect`."""
    return f"reflect/{hash_to_name(scope.repo or '')}.{suffix}"
