"""What a check looks at, and what it finds."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from team_pitfalls.git.file_change import FileChange
from team_pitfalls.shell.command import Command, Words


def _nothing_has_passed(wanted: frozenset[Words], before: Command) -> bool:
    return False


class Action(NamedTuple):
    """Something that is about to happen, or just has."""

    commands: Sequence[Command] = ()
    changes: Sequence[FileChange] = ()
    messages: Sequence[str] = ()  # of commits
    # Whether some commands are known to have exited 0, on the files that another will meet.
    has_passed: Callable[[frozenset[Words], Command], bool] = _nothing_has_passed


class Hit(NamedTuple):
    """Where a check fired."""

    what: str
    path: str | None = None
    line: int | None = None
