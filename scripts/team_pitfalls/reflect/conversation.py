"""Reading one transcript as a stream, and keeping only what could hold a lesson."""

import json
import os
import re
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from team_pitfalls.base.text import MARK, MAX_FILE_BYTES, one_line, without_injected
from team_pitfalls.reflect.candidate import Candidate, safe
from team_pitfalls.reflect.corrections import is_correction
from team_pitfalls.reflect.transcripts import Message, messages_in

KEPT = 200  # of each kind, the latest
BRIEF = f"{MARK} Reflect"  # how our own calls to a model begin
_PROGRESS_BYTES = 50_000_000


class Conversation:
    """`end` is where the next run goes on; `skipped` counts the lines that could not be read."""

    def __init__(self, file: Path, start: int, tell: Callable[[str], None]) -> None:
        self.file, self.end, self.skipped, self.messages = file, start, 0, 0
        self.corrections: deque[Candidate] = deque(maxlen=KEPT)
        self.turns: deque[Candidate] = deque(maxlen=KEPT)
        self.failures: dict[str, tuple[int, str]] = {}  # by command: how often, and its last words
        self._commands: dict[str | None, str] = {}
        self._rows: dict[tuple[str, str], None] = {}
        self._turn = self._before = ""
        for message in self._read(tell):
            if message.role == "user" and message.text.lstrip().startswith(BRIEF):
                self.end = file.stat().st_size
                break
            self._take(message)
        self._close_turn("")

    def _read(self, tell: Callable[[str], None]) -> Iterator[Message]:
        size = os.path.getsize(self.file)
        with self.file.open("rb") as stream:
            stream.seek(self.end if self.end <= size else 0)
            while line := stream.readline(MAX_FILE_BYTES):
                ended = line.endswith(b"\n")
                try:
                    found = list(messages_in(json.loads(line))) if line.strip() else []
                    if not all(isinstance(message.text, str) for message in found):
                        raise TypeError
                except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
                    self.skipped += 1
                    while not ended and (rest := stream.readline(1_000_000)):
                        ended = rest.endswith(b"\n")
                    if not ended:
                        return  # still being written, perhaps: it is read again next time
                    found = []
                if stream.tell() // _PROGRESS_BYTES > self.end // _PROGRESS_BYTES:
                    tell(f"Reading {self.file.name}: {stream.tell() / size:.0%}")
                self.end = stream.tell()
                yield from found

    def _take(self, message: Message) -> None:
        role, text, id = message
        if id and (role, id) in self._rows:
            return
        _remember(self._rows, (role, id or ""), None)
        self.messages += 1
        if role == "ran":
            _remember(self._commands, id, one_line(safe(text, 60)))
        elif role == "failed" and MARK not in text[:500] and (command := self._commands.get(id)):
            times = self.failures.pop(command, (0, ""))[0]
            _remember(self.failures, command, (times + 1, one_line(safe(text, 100))))
        elif role == "agent":
            said = " ".join(
                re.split(r"(?<=[.!?])\s+|(?<=[。！？])", safe(text, 100), maxsplit=2)[:2]
            )
            self._close_turn(said := one_line(said))
            self._before = said
        elif role == "user" and (typed := safe(without_injected(text))):
            self._close_turn("")
            self._turn = typed

    def _close_turn(self, reply: str) -> None:
        if self._turn:
            corrects = is_correction(self._turn, self._before, reply)
            around = {"Agent before": self._before, "Agent after": reply}
            context = "\n".join(f"{when}: {said}" for when, said in around.items() if said)
            kind, kept = ("correction", self.corrections) if corrects else ("turn", self.turns)
            kept.append(Candidate(str(self.file), kind, self._turn, context))
        self._turn = ""


def _remember(table: dict[Any, Any], key: object, value: object) -> None:
    table[key] = value
    if len(table) > 10 * KEPT:
        del table[next(iter(table))]
