"""What has happened in a conversation: a log of flags and keys, with no word that anyone typed.

Hooks run side by side and take no lock, so each only appends a line.
"""

import os
import time

from team_pitfalls.base.names import HANDOFF_KEY
from team_pitfalls.base.state import State, name_for

MAX_BYTES = 50_000
MAX_LOGS = 200
MAX_AGE_SECONDS = 7 * 86400
_FOLDER = "sessions"

# The lines of a log, beside those that say what was shown.
_TURN = "turn"
_EDITED = "edited"
_CORRECTED = "corrected"
_REVIEWED = "reviewed"
_HELD = "held"
_HANDOFF_DENIED = HANDOFF_KEY
_FIRED = "fired"
_RESUMED = "resumed"
_ALLOWED = "allowed"
_FILES = "files"
_READ = "read"


class Session:
    """One conversation. A turn runs from one prompt to the next."""

    def __init__(self, state: State, name: str) -> None:
        self._state = state
        self._name = f"{_FOLDER}/{name}"
        self._lines = state.read(self._name).splitlines()

    @classmethod
    def of(cls, state: State, id: str) -> "Session":
        """The log of the conversation that a client knows by an id."""
        return cls(state, name_for(id))

    @property
    def edited(self) -> bool:
        """Whether this turn has changed the project since its last review."""
        return _EDITED in self._since(_TURN, _REVIEWED)

    @property
    def has_a_past(self) -> bool:
        """Whether the agent has done anything yet that a prompt could correct."""
        return any(line in self._lines for line in (_TURN, _RESUMED, _EDITED))

    @property
    def edited_in_turn(self) -> bool:
        """Whether this turn has changed the project, reviewed or not."""
        return _EDITED in self._since(_TURN)

    @property
    def files_at_prompt(self) -> str | None:
        """The project's fingerprint when this turn began, if that was taken."""
        return next(iter(self._values(_FILES, self._since(_TURN))), None)

    @property
    def allowed(self) -> list[str]:
        """The keys whose checks the user has lifted for this turn."""
        return self._values(_ALLOWED, self._since(_TURN))

    @property
    def corrected(self) -> bool:
        """Whether this turn began with a correction, and has had no review."""
        return _CORRECTED in self._since(_TURN, _REVIEWED)

    @property
    def held(self) -> bool:
        """Whether the end of this turn was held already."""
        return _HELD in self._since(_TURN)

    @property
    def owes_review(self) -> bool:
        """Whether any turn did work or was corrected, with no review after it."""
        unreviewed = self._since(_REVIEWED)
        return _EDITED in unreviewed or _CORRECTED in unreviewed

    @property
    def handoff_denied(self) -> bool:
        """Whether a constraint of the handoff ever stopped the agent."""
        return _HANDOFF_DENIED in self._lines

    def worked_in(self, project: str | os.PathLike[str]) -> bool:
        """Whether it ever edited a project, or was corrected or stopped there."""
        return _project_line(project) in self._lines

    @property
    def fired(self) -> list[str]:
        """The keys whose checks have fired since the last review."""
        return self._values(_FIRED, self._since(_REVIEWED))

    def has_read(self, project: os.PathLike[str] | None, file: str) -> bool:
        """Whether it has read a file that a check waits for."""
        return name_for(f"{project} {file}") in self._values(_READ, self._lines)

    def shown_to(self, agent: str) -> set[str]:
        """What an agent has been told since its context last began."""
        shown: set[str] = set()
        for line in self._since(f"begin {name_for(agent)}"):
            words = line.split(" ")
            if words[:2] == ["shown", name_for(agent)]:
                shown.update(words[2:])
        return shown

    def warnings_put_off(self, call: str) -> set[str] | None:
        """The keys that a tool call went against, if it was judged before it ran."""
        for line in reversed(self._lines):
            words = line.split(" ")
            if words[:2] == ["warn", name_for(call)]:
                return set(words[2:])
        return None

    def put_off_warnings(self, call: str, keys: set[str]) -> None:
        self._note(" ".join(["warn", name_for(call), *keys]))

    def start_context(self, agent: str) -> None:
        """An agent starts, or has lost what it was told."""
        self._note(f"begin {name_for(agent)}")

    def start_turn(self, allowed: list[str]) -> None:
        self._note(_TURN, *(f"{_ALLOWED} {key}" for key in allowed))

    def mark_fired(self, project: os.PathLike[str] | None, keys: list[str]) -> None:
        if project and (new := set(keys) - set(self.fired)):
            self._note(*(f"{_FIRED} {key}" for key in sorted(new)), _project_line(project))

    def mark_resumed(self) -> None:
        self._note(_RESUMED)

    def mark_files(self, fingerprint: str) -> None:
        self._note(f"{_FILES} {fingerprint}")

    def mark_read(self, project: os.PathLike[str] | None, file: str) -> None:
        if not self.has_read(project, file):
            self._note(f"{_READ} {name_for(f'{project} {file}')}")

    def mark_shown(self, agent: str, marks: list[str]) -> None:
        if marks:
            self._note(" ".join(["shown", name_for(agent), *marks]))

    def mark_edited(self, project: str | os.PathLike[str]) -> None:
        if not self.edited:
            self._note(_EDITED, _project_line(project))

    def mark_corrected(self, project: str | os.PathLike[str]) -> None:
        self._note(_CORRECTED, _project_line(project))

    def mark_held(self) -> None:
        self._note(_HELD)

    def mark_reviewed(self) -> None:
        self._note(_REVIEWED)

    def mark_handoff_denied(self) -> None:
        self._note(_HANDOFF_DENIED)

    def _values(self, name: str, lines: list[str]) -> list[str]:
        return [line.removeprefix(f"{name} ") for line in lines if line.startswith(f"{name} ")]

    def _since(self, *starts: str) -> list[str]:
        """The lines after the last that is one of `starts`."""
        for at in reversed(range(len(self._lines))):
            if self._lines[at] in starts:
                return self._lines[at + 1 :]
        return self._lines

    def _note(self, *lines: str) -> None:
        """Append to the log. Past its bound, the older half goes."""
        self._lines += lines
        if sum(map(len, self._lines)) <= MAX_BYTES:
            self._state.append(self._name, "\n".join(lines) + "\n")
        else:
            self._lines = self._lines[len(self._lines) // 2 :]
            self._state.write(self._name, "\n".join(self._lines) + "\n")


def unreviewed(state: State, seconds: float = MAX_AGE_SECONDS) -> list[Session]:
    """The recent conversations that owe a review, the latest first."""
    return [session for session in recent(state, seconds) if session.owes_review]


def recent(state: State, seconds: float = MAX_AGE_SECONDS) -> list[Session]:
    """The recent conversations, the latest first."""
    return [Session(state, name) for age, name in _logs(state) if age <= seconds]


def clean_up(state: State) -> None:
    """Delete the logs of old conversations."""
    for number, (age, name) in enumerate(_logs(state)):
        if number >= MAX_LOGS or age > MAX_AGE_SECONDS:
            try:
                os.unlink(state.path(f"{_FOLDER}/{name}"))
            except OSError:
                continue


def _project_line(project: str | os.PathLike[str]) -> str:
    return f"project {name_for(os.fspath(project))}"


def _logs(state: State) -> list[tuple[float, str]]:
    """The age in seconds and the name of each log, the latest first."""
    now = time.time()
    try:
        files = list(os.scandir(state.path(_FOLDER)))
        return sorted((now - file.stat().st_mtime, file.name) for file in files)
    except OSError:
        return []
