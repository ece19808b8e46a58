"""What was changed under a user's `allow KEY`, which stays allowed on this machine."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from team_pitfalls.base.state import State
from team_pitfalls.base.text import checksum
from team_pitfalls.checks.judge import Violation
from team_pitfalls.checks.matches import without_layout
from team_pitfalls.enforce.marks import Mark, Marks, can_be_marked, mark
from team_pitfalls.git.folders import common_folder

KEPT = 10_000
_FILE = "allowed"


class Allowances:
    """They lie in the folder that all worktrees share, where Git's hooks find them too."""

    def __init__(self, project: Path) -> None:
        self._state = State(f"{common_folder(project)}/pitfalls/exceptions")
        self._rows: list[Mark] = []
        for line in self._state.read(_FILE).splitlines():
            with suppress(ValueError, TypeError):  # a hook was killed while it wrote this
                self._rows.append(Mark(*json.loads(line)))
        self._marks = Marks(project, self._rows)
        self.keys = {row.key for row in self._rows}

    def cover(self, violation: Violation) -> bool:
        """Whether the user has allowed this very change."""
        if violation.lesson.key not in self.keys or not can_be_marked(violation):
            return False
        return _exact_mark(violation) in self._marks

    def add(self, violations: Iterable[Violation]) -> None:
        known = set(self._rows)
        marks = dict.fromkeys(map(_exact_mark, filter(can_be_marked, violations)))
        new = [row for row in marks if row not in known]
        if len(self._rows) + len(new) > KEPT:
            self._state.write(_FILE, _as_lines([*self._rows[KEPT // 2 :], *new]))
        elif new:
            self._state.append(_FILE, _as_lines(new))


def _exact_mark(violation: Violation) -> Mark:
    """Where a whole file is the offence, its content counts, so a later change is a new one."""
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
        identity = checksum(without_layout(change.text) or (change.after.data or b"").hex())
    return mark(violation)._replace(identity=identity)


def _as_lines(rows: list[Mark]) -> str:
    return "".join(f"{json.dumps(row)}\n" for row in rows)
