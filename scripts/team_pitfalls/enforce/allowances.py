"""What was changed under a user's `allow KEY`, which stays allowed on this machine."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from team_pitfalls.base.text import checksum
from team_pitfalls.checks.judge import Violation
from team_pitfalls.checks.matches import strip_layout
from team_pitfalls.enforce.marks import Mark, Marks, can_be_marked, mark
from team_pitfalls.state.folder import State
from team_pitfalls.state.places import get_clone_folder

MAX_ALLOWANCES = 10_000
_FILE = "allowed"


class Allowances:
    """The allowed changes of one repository.

    They are stored in the Git folder that all worktrees share, where Git's hooks find them too.
    """

    def __init__(self, project: Path) -> None:
        self._state = State(f"{get_clone_folder(project)}/exceptions")
        self._rows: list[Mark] = []
        for line in self._state.read(_FILE).splitlines():
            with suppress(ValueError, TypeError):  # a hook was killed while it wrote this
                self._rows.append(Mark(*json.loads(line)))
        self._marks = Marks(project, self._rows)
        self.keys = {row.key for row in self._rows}

    def covers(self, violation: Violation) -> bool:
        """Whether the user has allowed this very change."""
        if violation.lesson.key not in self.keys or not can_be_marked(violation):
            return False
        return _make_exact_mark(violation) in self._marks

    def add(self, violations: Iterable[Violation]) -> None:
        """Store some violations as allowed. A full file first loses its older half."""
        known = set(self._rows)
        markable = filter(can_be_marked, violations)
        marks = dict.fromkeys(map(_make_exact_mark, markable))
        new_rows = [row for row in marks if row not in known]
        if len(self._rows) + len(new_rows) > MAX_ALLOWANCES:
            newer_half = self._rows[MAX_ALLOWANCES // 2 :]
            self._state.write(_FILE, _format_json_lines(newer_half + new_rows))
        elif new_rows:
            self._state.append(_FILE, _format_json_lines(new_rows))


def _make_exact_mark(violation: Violation) -> Mark:
    """A violation's mark. For a whole file it covers the content, so a later edit differs."""
    change = violation.change
    if violation.identity or change is None:
        return mark(violation)
    if change.after is None:
        identity = "deleted"
    elif violation.check.has("new"):
        identity = "created"
    elif change.after.is_guess:
        identity = "unknown"
    else:
        identity = checksum(strip_layout(change.text) or (change.after.data or b"").hex())
    return mark(violation)._replace(identity=identity)


def _format_json_lines(rows: list[Mark]) -> str:
    return "".join(f"{json.dumps(row)}\n" for row in rows)
