"""What a check looks at, and what it finds."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from team_pitfalls.git.file_change import FileChange
from team_pitfalls.shell.command import Command, Words


def _nothing_has_passed(words: Words) -> bool:
    return False


class Action(NamedTuple):
    """Something that is about to happen, or just has."""

    commands: Sequence[Command] = ()
    changes: Sequence[FileChange] = ()
    messages: Sequence[str] = ()  # of commits
    # Whether a command is known to have exited 0 on the files as they are.
    has_passed: Callable[[Words], bool] = _nothing_has_passed


class Hit(NamedTuple):
    """Where a check fired."""

    what: str
    path: str | None = None
    line: int | None = None
