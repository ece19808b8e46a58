"""Reading a shell line without running it."""

from functools import lru_cache
from typing import NamedTuple

from team_pitfalls.base.names import BASH
from team_pitfalls.base.system import plain_path
from team_pitfalls.shell.command import UNKNOWN, Command, Write


class Script(NamedTuple):
    """`unread` says why a part of the line was not looked at, if one was not."""

    commands: list[Command]
    writes: list[Write]
    on_success: int  # the positions of the commands that passed if the line exits 0, as bits
    unread: str | None
    reads: list[str]  # the paths may have wildcards

    def passed(self, positions: int) -> list[Command]:
        """The commands that `on_success`, or a command's `after`, stands for."""
        return [command for command in self.commands if positions >> command.position & 1]


@lru_cache(maxsize=64)
def read_shell(line: str, cwd: str = ".", language: str = BASH) -> Script:
    """What a line would do, if it were started in a folder."""
    # The parser is a dozen files, and neither an edit nor most writes have a line to read.
    from team_pitfalls.shell.execution import Walk
    from team_pitfalls.shell.limits import TooMuch

    walk = Walk(plain_path(cwd))
    on_success = 0
    unread = None
    try:
        on_success = walk.whole_line(line, language)
    except TooMuch as limit:
        unread = str(limit)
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
        [each for each in walk.reads if UNKNOWN not in each],
    )
