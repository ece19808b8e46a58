"""Gathering candidates from every source, and remembering how far the transcripts were read."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from team_pitfalls.base import state, text
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import counted, tokens
from team_pitfalls.lessons.lesson import Json
from team_pitfalls.reflect.candidate import KINDS, Candidate, safe
from team_pitfalls.reflect.conversation import Conversation
from team_pitfalls.reflect.documents import passages, project_documents
from team_pitfalls.reflect.ledgers import Record, read_ledger
from team_pitfalls.reflect.transcripts import find_transcripts, searched
from team_pitfalls.store.scope import Scope

Tell = Callable[[str], None]


@dataclass
class Harvest:
    """`ends` says how far each of the repo's transcripts has now been read."""

    candidates: list[Candidate] = field(default_factory=list)
    records: list[tuple[str, Record]] = field(default_factory=list)
    ends: dict[str, int] = field(default_factory=dict)
    skipped: int = 0


def gather(scope: Scope, named: Sequence[Path], budget: int, tell: Tell) -> Harvest:
    """The candidates in the named files; with none named, in the repo's transcripts and guides."""
    harvest = Harvest()
    conversations = [Conversation(file, 0, tell) for file in named if file.suffix == ".jsonl"]
    for each in conversations:
        if not each.messages:
            tell(f"{each.file} has no message in the form of Claude Code, Codex or Gemini CLI.")
    if not named:
        conversations = list(_new_conversations(scope, budget, tell))
        harvest.ends = {str(each.file): each.end for each in conversations}
    guides = project_documents(scope.project) if scope.project and not named else []
    for file in [*(file for file in named if file.suffix != ".jsonl"), *guides]:
        try:
            _read_file(harvest, scope.relative(str(file)), text.read(file))
        except Refusal as refusal:
            if named:
                raise
            tell(f"Skipped {refusal}")
    for each in reversed(conversations):
        harvest.candidates += [*each.corrections, *reversed(each.turns)]
        harvest.skipped += each.skipped
    harvest.candidates += _repeated_failures(conversations)
    harvest.candidates.sort(key=lambda candidate: KINDS.index(candidate.kind))
    if harvest.skipped:
        tell(f"Skipped {counted(harvest.skipped, 'transcript line')}: cut off, or not readable.")
    return harvest


def unread(scope: Scope) -> dict[Path, int]:
    """The transcripts that have grown since the last run, with where to go on."""
    ends = _last_run(scope).get("ends", {})
    found = {file: ends.get(str(file), 0) for file in find_transcripts(scope)}
    return {file: end for file, end in found.items() if file.stat().st_size != end}


def why_not_due(scope: Scope, now: float) -> str | None:
    """What `--if-due` is still waiting for."""
    bar, hours = scope.settings.reflect, (now - _last_run(scope).get("at", 0)) / 3600
    if hours < bar.hours:
        return f"the last run was {int(hours)} of {bar.hours:g} hours ago"
    if (count := len(unread(scope))) < bar.conversations:
        return f"{count} of {bar.conversations} new conversations"
    return None


def mark_read(scope: Scope, harvest: Harvest, now: float) -> None:
    """Record a run that went well, so that the next one starts after it."""
    ends = _last_run(scope).get("ends", {}) | harvest.ends
    run = {"at": now, "ends": {file: end for file, end in ends.items() if os.path.exists(file)}}
    state.save(str(scope.kb), state_name(scope, "json"), json.dumps(run))


def state_name(scope: Scope, suffix: str) -> str:
    """A file of the repo's reflect state."""
    return f"reflect/{state.name_for(scope.repo or '')}.{suffix}"


def _last_run(scope: Scope) -> Json:
    return state.load(str(scope.kb), state_name(scope, "json"))


def _new_conversations(scope: Scope, budget: int, tell: Tell) -> Iterator[Conversation]:
    waiting = unread(scope)
    if not waiting:
        tell("No new transcript of this repo. Looked in:\n  " + "\n  ".join(map(str, searched())))
    for done, (file, start) in enumerate(waiting.items()):
        if budget <= 0:  # a correction that the brief has no room for must not count as read
            tell(
                f"The brief is full; {counted(len(waiting) - done, 'conversation')} left for later."
            )
            return
        if done and done % 50 == 0:
            tell(f"Read {done} of {len(waiting)} conversations")
        yield (conversation := Conversation(file, start, tell))
        budget -= sum(
            2 * tokens(each.text + each.context) + 20 for each in conversation.corrections
        )


def _read_file(harvest: Harvest, name: str, source: str) -> None:
    records = read_ledger(name, source)
    harvest.records += [(name, record) for record in records]
    for record in records:
        said = f"{record.fields['key']}: {record.fields['rule']}"
        harvest.candidates.append(Candidate(name, "entry", safe(said)))
    harvest.candidates += [] if records else passages(name, source)


def _repeated_failures(conversations: list[Conversation]) -> Iterator[Candidate]:
    totals: dict[str, tuple[int, str, Path]] = {}
    for each in conversations:
        for command, (times, output) in each.failures.items():
            totals[command] = times + totals.get(command, (0,))[0], output, each.file
    for command, (times, output, file) in sorted(totals.items(), key=lambda pair: -pair[1][0]):
        if times > 1:
            yield Candidate(str(file), "error", f"`{command}` failed {times} times: {output}")
