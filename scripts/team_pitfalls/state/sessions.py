"""What has happened in a conversation: a log of flags and keys, without any text that was typed.

Hooks run side by side and take no lock, so each only appends a line. The logs lie in the user's
own folder, since one conversation may move between projects and their knowledge bases.
"""

import json
import os
import time

from team_pitfalls.base.names import HANDOFF_KEY
from team_pitfalls.state.folder import hash_to_name
from team_pitfalls.state.places import get_user_state

MAX_BYTES = 50_000
_MAX_KEPT_LINES = 200
MAX_LOGS = 200
_MAX_FOLDER_BYTES = 20_000_000
MAX_AGE_SECONDS = 7 * 86400
_FOLDER = "sessions"
WORK_FOLDER = "work"  # This holds what each conversation changed in each project.
CALLS_FOLDER = "calls"  # This holds what the hook before a tool call leaves for the hook after it.
UNJUDGED_FOLDER = "unjudged"  # This holds the snapshots of calls that have ended, until judged.
_CLOCK_LAG_NS = 10_000_000  # A file's times come from a coarser clock than ours.

# The first word of each kind of line in a log. "begin" and "shown" lines are written as literals.
_TURN = "turn"
_BEGAN = "began"
_ASKED = "asked"
_EDITED = "edited"
_CORRECTED = "corrected"
_REVIEWED = "reviewed"
_HELD = "held"
_HANDOFF_DENIED = HANDOFF_KEY
_RESUMED = "resumed"
_ALLOWED = "allowed"
_EDITABLE = "editable"
_READ = "read"
_PLACE = "place"
_CALL = "call"
_DONE = "done"
_TOLD = "told"
_TOOL = "tool"

Place = str | os.PathLike[str]  # This is the root of a project, or a knowledge base.


class Session:
    """One conversation. A turn runs from one prompt to the next."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._state = get_user_state()
        self._file = f"{_FOLDER}/{name}"
        self._lines = self._state.read(self._file).splitlines()
        self.is_unwritable = False  # This is set once a line could not be saved.

    @classmethod
    def open(cls, id: str) -> "Session":
        """Open the log of the conversation that a client knows by an id."""
        return cls(hash_to_name(id))

    @property
    def edited(self) -> bool:
        """Whether this turn has changed a project since its last review."""
        return bool(self._find_values(_EDITED, self._get_lines_since(_TURN, _REVIEWED)))

    @property
    def has_earlier_activity(self) -> bool:
        """Whether the agent has done anything yet that a prompt could correct."""
        return _TURN in self._lines or _RESUMED in self._lines or self.edited

    @property
    def projects(self) -> list[str]:
        """The projects in which it has worked, the latest first."""
        places = map(json.loads, reversed(self._find_values(_PLACE, self._lines)))
        return list(dict.fromkeys(project for project, _ in places))

    @property
    def edited_projects(self) -> list[str]:
        """The projects that this turn has changed, reviewed or not."""
        return list(map(json.loads, self._find_values(_EDITED, self._get_lines_since(_TURN))))

    @property
    def allowed(self) -> list[str]:
        """The keys whose checks the user has lifted for this turn."""
        return self._find_values(_ALLOWED, self._get_lines_since(_TURN))

    @property
    def editable(self) -> list[str]:
        """The constraints that the user lets the agent narrow or retire in this turn."""
        return self._find_values(_EDITABLE, self._get_lines_since(_TURN))

    @property
    def is_in_a_call(self) -> bool:
        """Whether a tool call of this turn has begun, and not ended."""
        return any(end is None for _, end in self.list_call_times())

    def has_seen_call(self, call: str) -> bool:
        """Whether the hook before a call has noted its start, and none has noted its end."""
        for line in reversed(self._lines):
            if line.startswith((f"{_CALL} {call} ", f"{_DONE} {call} ")):
                return line.startswith(_CALL)
        return False

    @property
    def last_activity(self) -> float | None:
        """When this turn began or its latest call ended, if that is known."""
        ends = [end / 10**9 for _, end in self.list_call_times() if end]
        return max(ends, default=self.turn_began)

    def list_call_times(self, since_review: bool = False) -> list[tuple[int, int | None]]:
        """Return the start and end, in ns, of each call of this turn that may have changed files.

        The end is None for a call that has not finished.
        """
        lines = (
            self._get_lines_since(_TURN, _REVIEWED)
            if since_review
            else self._get_lines_since(_TURN)
        )
        starts: dict[str, int] = {}
        times: list[tuple[int, int | None]] = []
        for line in lines:
            match line.split(" "):
                case word, call, moment if word == _CALL:
                    starts[call] = int(moment) - _CLOCK_LAG_NS
                case word, call, moment if word == _DONE and call in starts:
                    times.append((starts.pop(call), int(moment)))
        return times + [(start, None) for start in starts.values()]

    @property
    def corrected(self) -> bool:
        """Whether this turn began with a correction, and has had no review."""
        return _CORRECTED in self._get_lines_since(_TURN, _REVIEWED)

    @property
    def turn_began(self) -> float | None:
        """When this turn began, if the client has told us."""
        times = self._find_values(_BEGAN, self._get_lines_since(_TURN))
        return float(times[0]) if times else None

    @property
    def was_asked(self) -> bool:
        """Whether this turn has been given the review's questions."""
        return _ASKED in self._get_lines_since(_TURN)

    @property
    def held(self) -> bool:
        """Whether a hook has already kept the agent from ending this turn."""
        return _HELD in self._get_lines_since(_TURN)

    @property
    def owes_review(self) -> bool:
        """Whether any turn did work or was corrected, with no review after it."""
        unreviewed = self._get_lines_since(_REVIEWED)
        return bool(self._find_values(_EDITED, unreviewed)) or _CORRECTED in unreviewed

    @property
    def handoff_denied(self) -> bool:
        """Whether a constraint of the handoff ever stopped the agent."""
        return _HANDOFF_DENIED in self._lines

    def has_worked_in(self, place: Place) -> bool:
        """Whether it ever ran a program in a project, edited it, or was corrected or stopped there.

        If `place` is a knowledge base, any project that uses it counts.
        """
        places = map(json.loads, self._find_values(_PLACE, self._lines))
        return any(os.fspath(place) in project_and_kb for project_and_kb in places)

    def has_read(self, project: os.PathLike[str] | None, file: str) -> bool:
        """Whether it has read a file that a check waits for."""
        return hash_to_name(f"{project} {file}") in self._find_values(_READ, self._lines)

    def list_called_tools(self, in_this_turn: bool) -> list[str]:
        """List the MCP tools that have been called successfully."""
        return self._find_values(
            _TOOL, self._get_lines_since(_TURN) if in_this_turn else self._lines
        )

    def find_shown_to(self, agent: str) -> set[str]:
        """Return what an agent has been told since its context last began."""
        shown: set[str] = set()
        for line in self._get_lines_since(f"begin {hash_to_name(agent)}"):
            words = line.split(" ")
            if words[:2] == ["shown", hash_to_name(agent)]:
                shown.update(words[2:])
        return shown

    def start_context(self, agent: str) -> None:
        """Log that an agent has started, or has lost what it was told."""
        self._append(f"begin {hash_to_name(agent)}")

    def start_turn(self, allowed: list[str], editable: list[str]) -> None:
        lines = [f"{_ALLOWED} {key}" for key in allowed]
        lines += [f"{_EDITABLE} {key}" for key in editable]
        self._append(_TURN, f"{_BEGAN} {time.time():.3f}", *lines)

    def start_call(self, call: str) -> None:
        self._append(f"{_CALL} {call} {time.time_ns()}")

    def end_call(self, call: str) -> None:
        if any(line.startswith(f"{_CALL} {call} ") for line in self._get_lines_since(_TURN)):
            self._append(f"{_DONE} {call} {time.time_ns()}")

    def mark_place(self, project: Place | None, kb: Place) -> None:
        """Log that the conversation works in a project, and which knowledge base that uses."""
        if not project:
            return
        line = f"{_PLACE} {json.dumps([os.fspath(project), os.fspath(kb)])}"
        if line not in self._lines:
            self._append(line)

    def mark_told_if_new(self, notice: str) -> bool:
        """Log a notice as shown to the user, and return whether this is the first time."""
        line = f"{_TOLD} {hash_to_name(notice)}"
        if line in self._lines:
            return False
        self._append(line)
        return True

    def mark_called(self, tools: list[str]) -> None:
        known = self.list_called_tools(in_this_turn=True)
        lines = [f"{_TOOL} {tool}" for tool in tools if tool not in known and tool.isprintable()]
        if lines:
            self._append(*lines)

    def mark_resumed(self) -> None:
        self._append(_RESUMED)

    def mark_read(self, project: os.PathLike[str] | None, file: str) -> None:
        if not self.has_read(project, file):
            digest = hash_to_name(f"{project} {file}")
            self._append(f"{_READ} {digest}")

    def mark_shown(self, agent: str, marks: list[str]) -> None:
        if marks:
            self._append(" ".join(["shown", hash_to_name(agent), *marks]))

    def mark_edited(self, project: Place) -> None:
        """Note that this turn has changed a project."""
        line = f"{_EDITED} {json.dumps(os.fspath(project))}"
        if line not in self._get_lines_since(_TURN, _REVIEWED):
            self._append(line)

    def mark_corrected(self) -> None:
        self._append(_CORRECTED)

    def mark_asked(self) -> None:
        self._append(_ASKED)

    def mark_held(self) -> None:
        self._append(_HELD)

    def mark_reviewed(self) -> None:
        self._append(_REVIEWED)

    def mark_handoff_denied(self) -> None:
        self._append(_HANDOFF_DENIED)

    def _find_values(self, name: str, lines: list[str]) -> list[str]:
        """Return the rest of each line whose first word is `name`."""
        return [line.removeprefix(f"{name} ") for line in lines if line.startswith(f"{name} ")]

    def _get_lines_since(self, *starts: str) -> list[str]:
        """Return the lines after the last one that is in `starts`, or all lines if none is."""
        for index in reversed(range(len(self._lines))):
            if self._lines[index] in starts:
                return self._lines[index + 1 :]
        return self._lines

    def _append(self, *lines: str) -> None:
        """Append to the log. When it grows too large, drop most of its older half."""
        self._lines += lines
        if sum(map(len, self._lines)) <= MAX_BYTES:
            self.is_unwritable |= not self._state.append(self._file, "\n".join(lines) + "\n")
        else:
            older = self._lines[: len(self._lines) // 2]
            # Checks depend on these kinds of line, so the latest of them are kept.
            lasting_kinds = (_PLACE, _TURN, _ALLOWED, _EDITABLE, _READ, _TOOL)
            lasting_lines = [line for line in older if line.startswith(lasting_kinds)]
            kept = lasting_lines[-_MAX_KEPT_LINES:]
            self._lines = kept + self._lines[len(older) :]
            self.is_unwritable |= not self._state.write(self._file, "\n".join(self._lines) + "\n")


def recent(place: Place, seconds: float = MAX_AGE_SECONDS) -> list[Session]:
    """List the recent conversations in a project or knowledge base, the latest first."""
    files = get_user_state().list_files(_FOLDER)
    sessions = [Session(name) for name, status in files if time.time() - status.st_mtime <= seconds]
    return [session for session in sessions if session.has_worked_in(place)]


def clean_up() -> None:
    """Delete the files of old conversations."""
    for folder in _FOLDER, WORK_FOLDER, CALLS_FOLDER, UNJUDGED_FOLDER:
        get_user_state().prune(folder, MAX_LOGS, _MAX_FOLDER_BYTES, MAX_AGE_SECONDS)
