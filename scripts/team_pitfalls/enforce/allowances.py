"""What was changed under a user's `allow KEY`, which stays allowed on this machine."""

from collections.abc import Iterable
from pathlib import Path

from team_pitfalls.base.text import checksum
from team_pitfalls.checks.judge import Violation
from team_pitfalls.checks.matches import strip_layout
from team_pitfalls.enforce.marks import Mark, Marks, can_be_marked, mark
from team_pitfalls.state.folder import State
from team_pitfalls.state.log import Log
from team_pitfalls.state.places import get_clone_folder

_MAX_BYTES = 1_000_000


class Allowances:
    """The allowed changes of one repository.

    They are stored in the Git folder that all worktrees share, where Git's hooks find them too.
    """

    def __init__(self, project: Path) -> None:
        state = State(f"{get_clone_folder(project)}/exceptions")
        self._log = Log(state, "allowed", _MAX_BYTES)
        self._marks = Marks(project, self._log.rows)
        self.keys = {key for key, _, _ in self._log.rows}

    def covers(self, violation: Violation) -> bool:
        """Whether the user has allowed this very change."""
        if violation.lesson.key not in self.keys or not can_be_marked(violation):
            return False
        return _make_exact_mark(violation) in self._marks

    def add(self, violations: Iterable[Violation]) -> None:
        """Store some violations as allowed."""
        self._log.append_new(map(_make_exact_mark, filter(can_be_marked, violations)))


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
