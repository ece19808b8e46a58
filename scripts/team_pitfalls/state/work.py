"""What one conversation has changed in one project. It holds names and checksums, and no text."""

import os
from collections.abc import Iterable

from team_pitfalls.base.names import HANDOFF, IN_PROJECT
from team_pitfalls.state.folder import hash_to_name
from team_pitfalls.state.log import Log, Row
from team_pitfalls.state.places import get_user_state
from team_pitfalls.state.sessions import WORK_FOLDER, Session

_CHANGED = "changed"
_START = "start"
_BREACH = "breach"
_HELD = "held"

_MAX_BYTES = 2_000_000


class WorkLog:
    """A conversation's log for one project."""

    def __init__(self, session: Session, project: str | os.PathLike[str]) -> None:
        name = f"{WORK_FOLDER}/{session.name}-{hash_to_name(os.fspath(project))}"
        self._log = Log(get_user_state(), name, _MAX_BYTES)

    @property
    def changed_paths(self) -> set[str]:
        return {path for (path,) in self._select_rows(_CHANGED)}

    @property
    def starts(self) -> dict[str, str]:
        """The id of each file's version before the conversation first changed it."""
        starts: dict[str, str] = {}
        for path, version in self._select_rows(_START):
            starts.setdefault(path, version)
        return starts

    @property
    def breaches(self) -> list[Row]:
        """The mark of each violation that one of its calls made."""
        return self._select_rows(_BREACH)

    @property
    def held(self) -> list[Row]:
        """The mark of each violation that has kept the agent from ending a turn."""
        return self._select_rows(_HELD)

    def note_changed(self, paths: Iterable[str]) -> None:
        self._append(_CHANGED, [(path,) for path in paths])

    def note_starts(self, versions: dict[str, str]) -> None:
        known = self.starts
        new_rows = [(path, version) for path, version in versions.items() if path not in known]
        self._append(_START, new_rows)

    def note_breaches(self, marks: Iterable[Row]) -> None:
        self._append(_BREACH, marks)

    def note_held(self, marks: Iterable[Row]) -> None:
        self._append(_HELD, marks)

    def _select_rows(self, kind: str) -> list[Row]:
        return [row[1:] for row in self._log.rows if row[0] == kind]

    def _append(self, kind: str, rows: Iterable[Row]) -> None:
        self._log.append_new((kind, *row) for row in rows)


def is_work(path: str) -> bool:
    """Whether a change to a file counts as work. Recording a lesson or a handoff does not."""
    return not path.startswith(("/", f"{IN_PROJECT}/")) and path not in (HANDOFF, IN_PROJECT)
