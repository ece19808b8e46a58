"""Keeping, of one conversation, only what could hold a lesson."""

import re
from collections import deque
from typing import NamedTuple, TypeVar

from team_pitfalls.base.names import MARK
from team_pitfalls.base.text import one_line
from team_pitfalls.clients.event import Message
from team_pitfalls.clients.json_hooks import typed_by_user
from team_pitfalls.reflect.candidate import Candidate, Tell, safe
from team_pitfalls.reflect.corrections import is_correction
from team_pitfalls.reflect.transcripts import Reader, Transcript

KEPT = 200  # of each kind, the latest
BRIEF = f"{MARK} Reflect"  # how our own calls to a model begin

K = TypeVar("K")
V = TypeVar("V")


class Failure(NamedTuple):
    """How often a command failed, and its last words."""

    times: int
    output: str


class Conversation:
    """`end` is where the next run goes on; `skipped` counts the lines that could not be read."""

    def __init__(self, transcript: Transcript, start: int, tell: Tell) -> None:
        self.file = transcript.file
        self.corrections: deque[Candidate] = deque(maxlen=KEPT)
        self.turns: deque[Candidate] = deque(maxlen=KEPT)
        self.failures: dict[str, Failure] = {}  # by command
        self._commands: dict[str | None, str] = {}  # by id
        self._taken: dict[tuple[str, str], None] = {}
        self._turn = ""  # the user's, while it waits for the agent's answer
        self._said_before = ""

        reader = Reader(transcript, start, tell)
        for message in reader.messages():
            if message.role == "user" and message.text.lstrip().startswith(BRIEF):
                reader.end = self.file.stat().st_size
                break
            if not self._is_repeated(message):
                self._take(message)
        self._close_turn("")
        self.end = reader.end
        self.skipped = reader.skipped

    def _is_repeated(self, message: Message) -> bool:
        if not message.id:
            return False
        is_repeated = (message.role, message.id) in self._taken
        _remember(self._taken, (message.role, message.id), None)
        return is_repeated

    def _take(self, message: Message) -> None:
        if message.role == "ran":
            _remember(self._commands, message.id, one_line(safe(message.text, 60)))
        elif message.role == "failed":
            self._take_failure(message)
        elif message.role == "agent":
            said = _first_sentences(message.text)
            self._close_turn(said)
            self._said_before = said
        elif typed := safe(typed_by_user(message.text)):
            self._close_turn("")
            self._turn = typed

    def _take_failure(self, message: Message) -> None:
        command = self._commands.get(message.id)
        is_our_denial = MARK in message.text[:500]
        if command and not is_our_denial:
            times = self.failures.pop(command, Failure(0, "")).times + 1
            _remember(self.failures, command, Failure(times, one_line(safe(message.text, 100))))

    def _close_turn(self, answer: str) -> None:
        turn, self._turn = self._turn, ""
        if not turn:
            return
        around = {"Agent before": self._said_before, "Agent after": answer}
        context = "\n".join(f"{when}: {said}" for when, said in around.items() if said)
        if is_correction(turn, self._said_before, answer):
            self.corrections.append(Candidate(str(self.file), "correction", turn, context))
        else:
            self.turns.append(Candidate(str(self.file), "turn", turn, context))


def _first_sentences(text: str) -> str:
    sentences = re.split(r"(?<=[.!?])\s+|(?<=[。！？])", safe(text, 100), maxsplit=2)
    return one_line(" ".join(sentences[:2]))


def _remember(table: dict[K, V], key: K, value: V) -> None:
    """Add to a table that forgets its oldest, so that memory stays flat."""
    table[key] = value
    if len(table) > 10 * KEPT:
        del table[next(iter(table))]
