"""Keeping, of one conversation, only what could hold a lesson."""

import re
from typing import NamedTuple, TypeVar

from team_pitfalls.base.names import MARK
from team_pitfalls.base.text import one_line
from team_pitfalls.clients.event import Message
from team_pitfalls.clients.typed import typed_by_user
from team_pitfalls.reflect.candidate import Candidate, Tell, safe
from team_pitfalls.reflect.corrections import is_correction
from team_pitfalls.reflect.transcripts import Reader, Transcript

KEPT = 2000  # of each kind, so that memory stays flat. The rest wait for a later run
BRIEF = f"{MARK} Reflect"  # how our own calls to a model begin

K = TypeVar("K")
V = TypeVar("V")


class Failure(NamedTuple):
    """How often a command failed, and its last words."""

    times: int
    output: str


class Conversation:
    """`end` is where the next run goes on, once all that is kept here has been shown."""

    def __init__(self, transcript: Transcript, start: int, tell: Tell) -> None:
        self.file = transcript.file
        self.corrections: list[Candidate] = []
        self.turns: list[Candidate] = []
        self.failures: dict[str, Failure] = {}  # by command
        self._commands: dict[str | None, str] = {}  # by id
        self._taken: dict[tuple[str, str], None] = {}
        self._turn = ""  # the user's, while it waits for the agent's answer
        self._turn_at = start
        self._said_before = ""
        self._is_first = start == 0
        self._first_left_out: int | None = None

        reader = Reader(transcript, start, tell)
        for message in reader.messages():
            if message.role == "user" and message.text.lstrip().startswith(BRIEF):
                reader.end = reader.size
                break
            if not self._is_repeated(message):
                self._take(message, reader.start)
        self._close_turn("")
        self.is_whole = self._first_left_out is None
        self.end = reader.end if self._first_left_out is None else self._first_left_out
        self.skipped = reader.skipped  # lines that could not be read

    def _is_repeated(self, message: Message) -> bool:
        if not message.id:
            return False
        is_repeated = (message.role, message.id) in self._taken
        _remember(self._taken, (message.role, message.id), None)
        return is_repeated

    def _take(self, message: Message, position: int) -> None:
        if message.role == "ran":
            _remember(self._commands, message.id, one_line(safe(message.text, 60)))
        elif message.role == "failed":
            self._take_failure(message)
        elif message.role == "agent":
            said = _first_sentences(message.text)
            self._close_turn(said)
            self._said_before = said
            self._is_first = False
        elif typed := safe(typed_by_user(message.text)):
            self._close_turn("")
            self._turn, self._turn_at = typed, position
            self._is_first &= message.role != "interjected"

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
        corrects = is_correction(turn, after=answer, is_first=self._is_first)
        self._is_first = False
        kept = self.corrections if corrects else self.turns
        if len(kept) < KEPT:
            kept.append(
                Candidate(str(self.file), "correction" if corrects else "turn", turn, context)
            )
        elif self._first_left_out is None:
            self._first_left_out = self._turn_at


def _first_sentences(text: str) -> str:
    sentences = re.split(r"(?<=[.!?])\s+|(?<=[。！？])", safe(text, 100), maxsplit=2)
    return one_line(" ".join(sentences[:2]))


def _remember(table: dict[K, V], key: K, value: V) -> None:
    """Add to a table that forgets its oldest, so that memory stays flat."""
    table[key] = value
    if len(table) > KEPT:
        del table[next(iter(table))]
