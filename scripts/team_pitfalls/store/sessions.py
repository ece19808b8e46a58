"""What has happened in a conversation: a log of flags and keys, with no word that anyone typed.

Hooks run side by side and take no lock, so each only appends a line. The logs lie in the user's
own folder, since one conversation may move between projects and their knowledge bases.
"""

import json
import os
import time

from team_pitfalls.base.names import HANDOFF_KEY
from team_pitfalls.base.state import State, name_for

MAX_BYTES = 50_000
_MAX_KEPT_LINES = 200
MAX_LOGS = 200
MAX_AGE_SECONDS = 7 * 86400
_FOLDER = "sessions"
WORK_FOLDER = "work"  # what each conversation changed in each project
CALLS_FOLDER = "calls"  # what a call's first hook leaves for its second
_CLOCK_LAG_NS = 10_000_000  # a file's times come from a coarser clock than ours

# The lines of a log, beside those that say what was shown.
_TURN = "turn"
_BEGAN = "began"
_ASKED = "asked"
_EDITED = "edited"
_CORRECTED = "corrected"
_REVIEWED = "reviewed"
_HELD = "held"
_HANDOFF_DENIED = HANDOFF_KEY
_FIRED = "fired"
_RESUMED = "resumed"
_ALLOWED = "allowed"
_EDITABLE = "editable"
_READ = "read"
_PLACE = "place"
_CALL = "call"
_DONE = "done"
_TOLD = "told"
_TOOL = "tool"

Place = str | os.PathLike[str]  # the root of a project, or a knowledge base


def user_state() -> State:
    """The folder of the user's conversations."""
    folder = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    return State(os.path.join(folder, "team-pitfalls"))


class Session:
    """One conversation. A turn runs from one prompt to the next."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._state = user_state()
        self._file = f"{_FOLDER}/{name}"
        self._lines = self._state.read(self._file).splitlines()

    @classmethod
    def of(cls, id: str) -> "Session":
        """The log of the conversation that a client knows by an id."""
        return cls(name_for(id))

    @property
    def edited(self) -> bool:
        """Whether this turn has changed a project since its last review."""
        return bool(self._values(_EDITED, self._since(_TURN, _REVIEWED)))

    @property
    def has_a_past(self) -> bool:
        """Whether the agent has done anything yet that a prompt could correct."""
        return _TURN in self._lines or _RESUMED in self._lines or self.edited

    @property
    def projects(self) -> list[str]:
        """The projects in which it has worked, the latest first."""
        places = map(json.loads, reversed(self._values(_PLACE, self._lines)))
        return list(dict.fromkeys(project for project, _ in places))

    @property
    def edited_projects(self) -> list[str]:
        """The projects that this turn has changed, reviewed or not."""
        return list(map(json.loads, self._values(_EDITED, self._since(_TURN))))

    @property
    def allowed(self) -> list[str]:
        """The keys whose checks the user has lifted for this turn."""
        return self._values(_ALLOWED, self._since(_TURN))

    @property
    def editable(self) -> list[str]:
        """The constraints that the user lets the agent narrow or retire in this turn."""
        return self._values(_EDITABLE, self._since(_TURN))

    @property
    def is_in_a_call(self) -> bool:
        """Whether a tool call of this turn has begun, and not ended."""
        return any(end is None for _, end in self.call_times())

    def call_times(self, since_review: bool = False) -> list[tuple[int, int | None]]:
        """When each call of this turn that may have changed files began and ended, in ns."""
        starts: dict[str, int] = {}
        times: list[tuple[int, int | None]] = []
        for line in self._since(_TURN, _REVIEWED) if since_review else self._since(_TURN):
            match line.split(" "):
                case word, call, moment if word == _CALL:
                    starts[call] = int(moment) - _CLOCK_LAG_NS
                case word, call, moment if word == _DONE and call in starts:
                    times.append((starts.pop(call), int(moment)))
        return times + [(start, None) for start in starts.values()]

    @property
    def corrected(self) -> bool:
        """Whether this turn began with a correction, and has had no review."""
        return _CORRECTED in self._since(_TURN, _REVIEWED)

    @property
    def turn_began(self) -> float | None:
        """When this turn began, if the client has told us."""
        return next(map(float, self._values(_BEGAN, self._since(_TURN))), None)

    @property
    def was_asked(self) -> bool:
        """Whether this turn has been given the review's questions."""
        return _ASKED in self._since(_TURN)

    @property
    def held(self) -> bool:
        """Whether the end of this turn was held already."""
        return _HELD in self._since(_TURN)

    @property
    def owes_review(self) -> bool:
        """Whether any turn did work or was corrected, with no review after it."""
        unreviewed = self._since(_REVIEWED)
        return bool(self._values(_EDITED, unreviewed)) or _CORRECTED in unreviewed

    @property
    def handoff_denied(self) -> bool:
        """Whether a constraint of the handoff ever stopped the agent."""
        return _HANDOFF_DENIED in self._lines

    def worked_in(self, place: Place) -> bool:
        """Whether it ever ran a program in a project, edited it, or was corrected or stopped there.

        A knowledge base stands for all of its projects.
        """
        places = map(json.loads, self._values(_PLACE, self._lines))
        return any(os.fspath(place) in project_and_kb for project_and_kb in places)

    @property
    def fired(self) -> list[str]:
        """The keys whose checks have fired since the last review."""
        return self._values(_FIRED, self._since(_REVIEWED))

    def has_read(self, project: os.PathLike[str] | None, file: str) -> bool:
        """Whether it has read a file that a check waits for."""
        return name_for(f"{project} {file}") in self._values(_READ, self._lines)

    def tools_called(self, in_this_turn: bool) -> list[str]:
        """The MCP tools of which a call has succeeded."""
        return self._values(_TOOL, self._since(_TURN) if in_this_turn else self._lines)

    def shown_to(self, agent: str) -> set[str]:
        """What an agent has been told since its context last began."""
        shown: set[str] = set()
        for line in self._since(f"begin {name_for(agent)}"):
            words = line.split(" ")
            if words[:2] == ["shown", name_for(agent)]:
                shown.update(words[2:])
        return shown

    def start_context(self, agent: str) -> None:
        """An agent starts, or has lost what it was told."""
        self._note(f"begin {name_for(agent)}")

    def start_turn(self, allowed: list[str], editable: list[str]) -> None:
        lines = [f"{_ALLOWED} {key}" for key in allowed]
        lines += [f"{_EDITABLE} {key}" for key in editable]
        self._note(_TURN, f"{_BEGAN} {time.time():.3f}", *lines)

    def start_call(self, call: str) -> None:
        self._note(f"{_CALL} {call} {time.time_ns()}")

    def end_call(self, call: str) -> None:
        if any(line.startswith(f"{_CALL} {call} ") for line in self._since(_TURN)):
            self._note(f"{_DONE} {call} {time.time_ns()}")

    def mark_place(self, project: Place | None, kb: Place) -> None:
        """Note that it works in a project, which answers to a knowledge base."""
        line = f"{_PLACE} {json.dumps([project and os.fspath(project), os.fspath(kb)])}"
        if project and line not in self._lines:
            self._note(line)

    def mark_fired(self, keys: list[str]) -> None:
        if new := set(keys) - set(self.fired):
            self._note(*(f"{_FIRED} {key}" for key in sorted(new)))

    def is_news(self, notice: str) -> bool:
        """Whether the user has not been told something yet. From now on, they have."""
        line = f"{_TOLD} {name_for(notice)}"
        if line in self._lines:
            return False
        self._note(line)
        return True

    def mark_called(self, tools: list[str]) -> None:
        known = self.tools_called(in_this_turn=True)
        if new := [tool for tool in tools if tool not in known and tool.isprintable()]:
            self._note(*(f"{_TOOL} {tool}" for tool in new))

    def mark_resumed(self) -> None:
        self._note(_RESUMED)

    def mark_read(self, project: os.PathLike[str] | None, file: str) -> None:
        if not self.has_read(project, file):
            self._note(f"{_READ} {name_for(f'{project} {file}')}")

    def mark_shown(self, agent: str, marks: list[str]) -> None:
        if marks:
            self._note(" ".join(["shown", name_for(agent), *marks]))

    def mark_edited(self, project: Place) -> None:
        """Note that this turn has changed a project."""
        line = f"{_EDITED} {json.dumps(os.fspath(project))}"
        if line not in self._since(_TURN, _REVIEWED):
            self._note(line)

    def mark_corrected(self) -> None:
        self._note(_CORRECTED)

    def mark_asked(self) -> None:
        self._note(_ASKED)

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
            self._state.append(self._file, "\n".join(lines) + "\n")
        else:
            older = self._lines[: len(self._lines) // 2]
            lasting = (_PLACE, _TURN, _ALLOWED, _EDITABLE, _READ, _TOOL)  # checks depend on these
            kept = [line for line in older if line.startswith(lasting)][-_MAX_KEPT_LINES:]
            self._lines = kept + self._lines[len(older) :]
            self._state.write(self._file, "\n".join(self._lines) + "\n")


def recent(place: Place, seconds: float = MAX_AGE_SECONDS) -> list[Session]:
    """The recent conversations in a project or knowledge base, the latest first."""
    sessions = [Session(name) for age, name in _list_files(_FOLDER) if age <= seconds]
    return [session for session in sessions if session.worked_in(place)]


def clean_up() -> None:
    """Delete what old conversations have left."""
    for folder in _FOLDER, WORK_FOLDER, CALLS_FOLDER:
        for number, (age, name) in enumerate(_list_files(folder)):
            if number >= MAX_LOGS or age > MAX_AGE_SECONDS:
                user_state().delete(f"{folder}/{name}")


def _list_files(folder: str) -> list[tuple[float, str]]:
    """The age in seconds and the name of each file, the latest first."""
    now = time.time()
    try:
        files = list(os.scandir(user_state().path(folder)))
        return sorted((now - file.stat().st_mtime, file.name) for file in files)
    except OSError:
        return []
