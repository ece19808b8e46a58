"""Extracting from one conversation the turns and failures that could hold a lesson."""

import re
from typing import NamedTuple, TypeVar

from team_pitfalls.agents.clients.event import Message
from team_pitfalls.agents.clients.parts.typed import extract_typed_text
from team_pitfalls.base.names import MARK
from team_pitfalls.base.text import collapse_whitespace
from team_pitfalls.knowledge.review.corrections import is_correction
from team_pitfalls.upkeep.reflect.candidate import Candidate, Tell, sanitize
from team_pitfalls.upkeep.reflect.transcripts import Reader, Transcript

# The limit for each kind of item, which bounds memory. Further turns wait for a later run.
MAX_KEPT = 2000
BRIEF_PREFIX = f"{MARK} Reflect"  # how our own calls to a model begin

K = TypeVar("K")
V = TypeVar("V")


class Failure(NamedTuple):
    """How often a command failed, and the output of its latest failure."""

    times: int
    output: str


class Conversation:
    """The corrections, other turns and failed commands of a transcript, from a byte offset on.

    `end` is the offset at which the next run resumes, once all that is kept here has been shown.
    """

    def __init__(self, transcript: Transcript, start: int, tell: Tell) -> None:
        self.file = transcript.file
        self.corrections: list[Candidate] = []
        self.turns: list[Candidate] = []
        self.failures: dict[str, Failure] = {}  # by command
        self._commands: dict[str | None, str] = {}  # by id
        self._seen_messages: dict[tuple[str, str], None] = {}
        self._turn = ""  # the user's message that the agent has not answered yet
        self._turn_offset = start
        self._last_answer = ""
        self._is_first_turn = start == 0
        self._first_dropped_offset: int | None = None

        reader = Reader(transcript, start, tell)
        for message in reader.messages():
            if message.role == "user" and message.text.lstrip().startswith(BRIEF_PREFIX):
                # This is one of our own calls to a model, so the rest is skipped.
                reader.end = reader.size
                break
            if not self._is_repeated(message):
                self._add_message(message, reader.start)
        self._close_turn("")
        self.is_whole = self._first_dropped_offset is None
        self.end = reader.end if self._first_dropped_offset is None else self._first_dropped_offset
        self.skipped = reader.skipped  # lines that could not be read

    def _is_repeated(self, message: Message) -> bool:
        if not message.id:
            return False
        is_repeated = (message.role, message.id) in self._seen_messages
        _remember(self._seen_messages, (message.role, message.id), None)
        return is_repeated

    def _add_message(self, message: Message, position: int) -> None:
        if message.role == "ran":
            _remember(self._commands, message.id, collapse_whitespace(sanitize(message.text, 60)))
        elif message.role == "failed":
            self._add_failure(message)
        elif message.role == "agent":
            answer = _keep_first_sentences(message.text)
            self._close_turn(answer)
            self._last_answer = answer
            self._is_first_turn = False
        elif typed := sanitize(extract_typed_text(message.text)):
            self._close_turn("")
            self._turn, self._turn_offset = typed, position
            if message.role == "interjected":
                self._is_first_turn = False

    def _add_failure(self, message: Message) -> None:
        command = self._commands.get(message.id)
        is_our_denial = MARK in message.text[:500]
        if command and not is_our_denial:
            times = self.failures.pop(command, Failure(0, "")).times + 1
            output = collapse_whitespace(sanitize(message.text, 100))
            _remember(self.failures, command, Failure(times, output))

    def _close_turn(self, answer: str) -> None:
        """Store the user's pending turn, if there is one, with the agent's words around it."""
        turn = self._turn
        self._turn = ""
        if not turn:
            return
        agent_texts = {"Agent before": self._last_answer, "Agent after": answer}
        context = "\n".join(f"{label}: {text}" for label, text in agent_texts.items() if text)
        if is_correction(turn, after=answer, is_first=self._is_first_turn):
            kind, candidates = "correction", self.corrections
        else:
            kind, candidates = "turn", self.turns
        self._is_first_turn = False
        if len(candidates) < MAX_KEPT:
            candidates.append(Candidate(str(self.file), kind, turn, context))
        elif self._first_dropped_offset is None:
            self._first_dropped_offset = self._turn_offset


def _keep_first_sentences(text: str) -> str:
    sentences = re.split(r"(?<=[.!?])\s+|(?<=[。！？])", sanitize(text, 100), maxsplit=2)
    return collapse_whitespace(" ".join(sentences[:2]))


def _remember(table: dict[K, V], key: K, value: V) -> None:
    """Add an entry, and drop the oldest one if the table is full, to bound memory."""
    table[key] = value
    if len(table) > MAX_KEPT:
        del table[next(iter(table))]
