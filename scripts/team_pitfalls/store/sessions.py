"""What has happened in a conversation: a log of flags and keys, with no word that anyone typed.

Hooks run side by side and take no lock, so each only appends a line.
"""

import os
import time

from team_pitfalls.base import state
from team_pitfalls.store.finding import read_or_empty

MAX_BYTES = 50_000
KEPT, KEPT_DAYS = 200, 7
EDITED, CORRECTED, REVIEWED, HELD, TURN = "edited", "corrected", "reviewed", "held", "turn"
_FOLDER = "sessions"


class Session:
    """`turn` has this turn's flags since its last review. `owes` lasts across turns."""

    def __init__(self, kb: str, name: str) -> None:
        self._kb, self._name = kb, f"{_FOLDER}/{name}"
        self._lines = read_or_empty(state.path(kb, self._name)).splitlines()
        self.turn: set[str] = set()
        self.owes = False
        for line in self._lines:
            if line in (TURN, REVIEWED):
                self.turn &= {HELD} if line == REVIEWED else set()
                self.owes &= line == TURN
            elif line in (EDITED, CORRECTED, HELD):
                self.turn.add(line)
                self.owes |= line != HELD

    def has(self, line: str) -> bool:
        """Whether something was ever noted."""
        return line in self._lines

    def shown(self, agent: str) -> set[str]:
        """What an agent has been told since its context last began."""
        told: set[str] = set()
        for words in (line.split(" ") for line in self._lines):
            if words[:2] == ["begin", state.name_for(agent)]:
                told.clear()
            elif words[:2] == ["shown", state.name_for(agent)]:
                told.update(words[2:])
        return told

    def note(self, *lines: str) -> None:
        """Append to the log. Past its bound, the older half goes."""
        self._lines += lines
        if sum(map(len, self._lines)) <= MAX_BYTES:
            state.save(self._kb, self._name, "".join(f"{line}\n" for line in lines), append=True)
        else:
            self._lines = self._lines[len(self._lines) // 2 :]
            state.save(self._kb, self._name, "".join(f"{line}\n" for line in self._lines))

    def note_shown(self, agent: str, marks: list[str], anew: bool = False) -> None:
        """Record what an agent was told; with `anew`, that it knows nothing else."""
        lines = [f"begin {state.name_for(agent)}"] * anew
        self.note(*lines, *[" ".join(["shown", state.name_for(agent), *marks])] * bool(marks))


def session_of(kb: str, id: str) -> Session:
    """The log of a client's conversation."""
    return Session(kb, state.name_for(id))


def in_project(project: str) -> str:
    """The line that ties a conversation to a project."""
    return f"project {state.name_for(project)}"


def owing(kb: str, project: str | None, seconds: float = KEPT_DAYS * 86400) -> list[Session]:
    """The recent conversations that did work and had no review after it."""
    recent = (Session(kb, name) for at, name in _logs(kb) if time.time() - at <= seconds)
    return [s for s in recent if s.owes and (project is None or s.has(in_project(project)))]


def close_review(kb: str, project: str) -> None:
    """Record a review. Where the shell does not name its conversation, the latest one has it."""
    ids = map(os.environ.get, ("CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID"))
    for session in [session_of(kb, id) for id in ids if id] or owing(kb, project)[:1]:
        session.note(REVIEWED)


def clean_up(kb: str) -> None:
    """Delete the logs of old conversations."""
    for number, (at, name) in enumerate(_logs(kb)):
        if number >= KEPT or time.time() - at > KEPT_DAYS * 86400:
            try:
                os.unlink(state.path(kb, f"{_FOLDER}/{name}"))
            except OSError:
                continue


def _logs(kb: str) -> list[tuple[float, str]]:
    try:
        found = [(e.stat().st_mtime, e.name) for e in os.scandir(state.path(kb, _FOLDER))]
    except OSError:
        return []
    return sorted(found, reverse=True)
