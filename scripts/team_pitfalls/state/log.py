"""The one kind of log: a row of JSON on each line.

Hooks run side by side and take no lock, so each only appends.
"""

import json
import os
from collections.abc import Callable, Iterable

from team_pitfalls.state.folder import State

Row = tuple[str, ...]  # Its first word says what kind of row it is.


class Log:
    """A log that drops its older half when it outgrows `max_bytes`.

    `select_lasting` picks the rows of that half that are still needed.
    """

    def __init__(
        self,
        state: State,
        name: str,
        max_bytes: int,
        select_lasting: Callable[[list[Row]], list[Row]] = lambda rows: [],
    ) -> None:
        self._state = state
        self._name = name
        self._max_bytes = max_bytes
        self._select_lasting = select_lasting
        self._rows: list[Row] | None = None
        self.is_unwritable = False  # This is set once a row could not be saved.

    @property
    def rows(self) -> list[Row]:
        """The rows, oldest first. They are read once, and rows that this process appends follow."""
        if self._rows is None:
            self._rows = self._read()
        return self._rows

    def append(self, rows: Iterable[Row]) -> None:
        rows = list(rows)
        if not rows:
            return
        if self._rows is not None:
            self._rows += rows
        if not self._state.append(self._name, _format_rows(rows)):
            self.is_unwritable = True
        elif os.path.getsize(self._state.path(self._name)) > self._max_bytes:
            stored = self._read()
            half = len(stored) // 2
            self._rows = self._select_lasting(stored[:half]) + stored[half:]
            self._state.write(self._name, _format_rows(self._rows))

    def append_new(self, rows: Iterable[Row]) -> None:
        """Append those rows that the log does not have yet."""
        known = set(self.rows)
        self.append(row for row in dict.fromkeys(rows) if row not in known)

    def _read(self) -> list[Row]:
        rows = []
        for line in self._state.read(self._name).splitlines():
            try:
                rows.append(tuple(json.loads(line)))
            except (ValueError, TypeError):
                continue  # A hook was killed while it wrote this line.
        return rows


def _format_rows(rows: list[Row]) -> str:
    return "".join(f"{json.dumps(row)}\n" for row in rows)
