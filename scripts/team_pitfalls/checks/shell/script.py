"""Reading a shell line without running it."""

from functools import lru_cache
from typing import NamedTuple

from team_pitfalls.base.names import BASH
from team_pitfalls.base.system import normalize_path
from team_pitfalls.checks.shell.command import UNKNOWN, Command, Write


class Script(NamedTuple):
    """What a line would do. If a part of the line was not analysed, `unread` gives the reason."""

    commands: list[Command]
    writes: list[Write]
    on_success: int  # bit set of the positions of the commands that passed if the line exits 0
    unread: str | None
    reads: list[str]  # the paths may have wildcards

    def passed(self, positions: int) -> list[Command]:
        """Return the commands in a bit set, such as `on_success` or a command's `after`."""
        return [command for command in self.commands if positions >> command.position & 1]


@lru_cache(maxsize=64)
def read_shell(line: str, cwd: str = ".", language: str = BASH) -> Script:
    """Work out what a line would do if it were started in `cwd`."""
    # Imported late: the parser is a dozen files, and most events have no shell line.
    from team_pitfalls.checks.shell.execution import Walk
    from team_pitfalls.checks.shell.limits import LimitExceeded

    walk = Walk(normalize_path(cwd))
    on_success = 0
    unread = None
    try:
        on_success = walk.follow_line(line, language)
    except LimitExceeded as error:
        unread = str(error)
    except RecursionError:
        unread = "it is nested too deeply"
    if walk.bad_lines and not unread:
        on_success = 0
        trouble = "is not valid bash" if language == BASH else "could not be read as PowerShell"
        unread = f"line {walk.bad_lines[0]} of it, or of a script in it, {trouble}"
    return Script(
        walk.commands,
        walk.writes,
        on_success,
        unread,
        [path for path in walk.reads if UNKNOWN not in path],
    )
