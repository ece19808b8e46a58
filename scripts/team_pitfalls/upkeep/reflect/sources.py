"""Gathering candidates from every source."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from team_pitfalls.agents.clients.table import CLIENTS
from team_pitfalls.base import text
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import format_count
from team_pitfalls.git.folders import common_folder
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.upkeep.reflect.bookmark import Progress
from team_pitfalls.upkeep.reflect.candidate import KINDS, Candidate, Tell, sanitize
from team_pitfalls.upkeep.reflect.conversation import MAX_KEPT, Conversation
from team_pitfalls.upkeep.reflect.documents import read_mulch_records, split_into_passages
from team_pitfalls.upkeep.reflect.guides import Guides
from team_pitfalls.upkeep.reflect.lesson_logs import Record, read_ledger
from team_pitfalls.upkeep.reflect.rule_files import find_project_documents
from team_pitfalls.upkeep.reflect.threads import holds_comments, read_threads
from team_pitfalls.upkeep.reflect.transcripts import (
    Transcript,
    find_transcripts_in_file,
    list_search_patterns,
)


@dataclass
class Harvest:
    """All that was read. `waiting` counts the conversations that were left for a later run."""

    candidates: list[Candidate] = field(default_factory=list)
    records: list[tuple[str, Record]] = field(default_factory=list)
    conversations: dict[Transcript, Conversation] = field(default_factory=dict)
    waiting: int = 0
    linked: list[str] = field(default_factory=list)  # documents that a rule file only links to


def gather(
    scope: Scope, named: Sequence[Path], since: str, progress: Progress, tell: Tell
) -> Harvest:
    """The candidates in the named files; with none named, in the repo's transcripts and guides."""
    harvest = Harvest()
    transcripts = []
    documents = []
    for file in named:
        if holds_comments(file):
            harvest.candidates += read_threads(file, scope.relative(file), since)
        elif file_transcripts := find_transcripts_in_file(file):
            transcripts += file_transcripts
        else:
            documents.append(file)
    if not named:
        transcripts = progress.list_unread()
        if not transcripts:
            tell(
                "No new transcript of this repo. Looked in:\n  "
                + "\n  ".join(list_search_patterns())
            )
        if scope.project:
            documents = find_project_documents(scope.project)
            harvest.candidates += _read_memories(scope.project, tell)

    guides = Guides(scope, documents, tell)
    for file in documents:
        try:
            _read_file(harvest, scope, file, guides, tell)
        except Refusal as refusal:
            if named:
                raise
            tell(f"Skipped {refusal}")
    harvest.linked = guides.only_linked
    _read_conversations(harvest, transcripts, progress, tell)

    conversations = list(harvest.conversations.values())
    for conversation in reversed(conversations):
        harvest.candidates += [*conversation.corrections, *conversation.turns]
    harvest.candidates += _find_repeated_failures(conversations)
    harvest.candidates.sort(key=lambda candidate: KINDS.index(candidate.kind))
    if skipped := sum(conversation.skipped for conversation in conversations):
        tell(f"Skipped {format_count(skipped, 'transcript line')}: cut off, or not readable.")
    return harvest


def _read_memories(project: Path, tell: Tell) -> Iterator[Candidate]:
    """Read what each client has noted by itself, which reaches no teammate."""
    worktrees = dict.fromkeys([os.path.dirname(common_folder(project)), str(project)])
    for client, worktree in product(CLIENTS.values(), worktrees):
        for file in client.transcripts.list_memory_files(worktree):
            name = f"{client.title}'s memory for this user ({os.path.basename(file)})"
            try:
                yield from split_into_passages(name, text.read(Path(file)))
            except Refusal as refusal:
                tell(f"Skipped {refusal}")


def _read_conversations(
    harvest: Harvest, transcripts: list[Transcript], progress: Progress, tell: Tell
) -> None:
    turns = 0
    for done, transcript in enumerate(transcripts):
        if turns >= MAX_KEPT:
            harvest.waiting += len(transcripts) - done
            return
        if done and done % 50 == 0:
            tell(f"Read {done} of {len(transcripts)} conversations")
        conversation = Conversation(transcript, progress.get_offset(transcript), tell)
        harvest.conversations[transcript] = conversation
        if not conversation.is_whole:
            harvest.waiting += 1
        turns += len(conversation.turns) + len(conversation.corrections)


def _read_file(harvest: Harvest, scope: Scope, file: Path, guides: Guides, tell: Tell) -> None:
    name = scope.relative(file)
    source = text.read(file)
    if file.suffix == ".jsonl":
        candidates = read_mulch_records(name, source)
        if not candidates and source.strip():
            titles = ", ".join(client.title for client in CLIENTS.values())
            tell(f"{file} has no message in the form of {titles}, and no record of mulch's.")
        harvest.candidates += candidates
        return
    records = read_ledger(name, source)
    if not records:
        harvest.candidates += split_into_passages(name, source)
        harvest.candidates += guides.read_imports(file, source)
    for record in records:
        harvest.records.append((name, record))
        summary = f"{record.fields['key']}: {record.fields['rule']}"
        harvest.candidates.append(Candidate(name, "entry", sanitize(summary)))


def _find_repeated_failures(conversations: list[Conversation]) -> Iterator[Candidate]:
    totals: Counter[str] = Counter()
    latest: dict[str, Conversation] = {}
    for conversation in conversations:
        for command, failure in conversation.failures.items():
            totals[command] += failure.times
            latest[command] = conversation
    for command, times in totals.most_common():
        if times > 1:
            summary = (
                f"`{command}` failed {times} times: {latest[command].failures[command].output}"
            )
            yield Candidate(str(latest[command].file), "error", summary)
