"""Gathering candidates from every source."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from team_pitfalls.base import text
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import counted, tokens
from team_pitfalls.clients import CLIENTS
from team_pitfalls.reflect.candidate import KINDS, Candidate, Tell, safe
from team_pitfalls.reflect.conversation import Conversation
from team_pitfalls.reflect.documents import passages, project_documents
from team_pitfalls.reflect.ledgers import Record, read_ledger
from team_pitfalls.reflect.progress import unread
from team_pitfalls.reflect.transcripts import named_transcript, searched
from team_pitfalls.store.scope import Scope


@dataclass
class Harvest:
    """`ends` says how far each of the repo's transcripts has now been read."""

    candidates: list[Candidate] = field(default_factory=list)
    records: list[tuple[str, Record]] = field(default_factory=list)
    ends: dict[str, int] = field(default_factory=dict)


def gather(scope: Scope, named: Sequence[Path], budget: int, tell: Tell) -> Harvest:
    """The candidates in the named files; with none named, in the repo's transcripts and guides."""
    harvest = Harvest()
    if named:
        conversations = list(_named_conversations(named, tell))
        for file in named:
            if file.suffix != ".jsonl":
                _read_file(harvest, scope, file)
    else:
        conversations = list(_new_conversations(scope, budget, tell))
        harvest.ends = {str(each.file): each.end for each in conversations}
        _read_guides(harvest, scope, tell)

    for conversation in reversed(conversations):
        harvest.candidates += [*conversation.corrections, *reversed(conversation.turns)]
    harvest.candidates += _repeated_failures(conversations)
    harvest.candidates.sort(key=lambda candidate: KINDS.index(candidate.kind))
    if skipped := sum(conversation.skipped for conversation in conversations):
        tell(f"Skipped {counted(skipped, 'transcript line')}: cut off, or not readable.")
    return harvest


def _named_conversations(named: Sequence[Path], tell: Tell) -> Iterator[Conversation]:
    for file in named:
        if file.suffix != ".jsonl":
            continue
        if transcript := named_transcript(file):
            yield Conversation(transcript, 0, tell)
        else:
            *others, last = (client.title for client in CLIENTS.values())
            tell(f"{file} has no message in the form of {', '.join(others)} or {last}.")


def _new_conversations(scope: Scope, budget: int, tell: Tell) -> Iterator[Conversation]:
    waiting = unread(scope)
    if not waiting:
        tell("No new transcript of this repo. Looked in:\n  " + "\n  ".join(map(str, searched())))
    for done, (transcript, start) in enumerate(waiting.items()):
        if budget <= 0:  # a correction that the brief has no room for must not count as read
            left = counted(len(waiting) - done, "conversation")
            tell(f"The brief is full; {left} left for later.")
            return
        if done and done % 50 == 0:
            tell(f"Read {done} of {len(waiting)} conversations")
        conversation = Conversation(transcript, start, tell)
        yield conversation
        for correction in conversation.corrections:
            budget -= 2 * tokens(correction.text + correction.context) + 20


def _read_guides(harvest: Harvest, scope: Scope, tell: Tell) -> None:
    if not scope.project:
        return
    for file in project_documents(scope.project):
        try:
            _read_file(harvest, scope, file)
        except Refusal as refusal:
            tell(f"Skipped {refusal}")


def _read_file(harvest: Harvest, scope: Scope, file: Path) -> None:
    name = scope.relative(file)
    source = text.read(file)
    records = read_ledger(name, source)
    if not records:
        harvest.candidates += passages(name, source)
    for record in records:
        harvest.records.append((name, record))
        said = f"{record.fields['key']}: {record.fields['rule']}"
        harvest.candidates.append(Candidate(name, "entry", safe(said)))


def _repeated_failures(conversations: list[Conversation]) -> Iterator[Candidate]:
    totals: Counter[str] = Counter()
    latest: dict[str, Conversation] = {}
    for conversation in conversations:
        for command, failure in conversation.failures.items():
            totals[command] += failure.times
            latest[command] = conversation
    for command, times in totals.most_common():
        if times > 1:
            said = f"`{command}` failed {times} times: {latest[command].failures[command].output}"
            yield Candidate(str(latest[command].file), "error", said)
