"""A `pitfalls` command in an agent's shell line, as our own command line reads it."""

from collections.abc import Callable
from typing import NamedTuple

from team_pitfalls.base.json_object import Json
from team_pitfalls.shell.command import Words


class Request(NamedTuple):
    """`verb` may have two words. `write` is the plan's line that add, update or retire makes."""

    verb: str
    flags: Json
    write: Json | None = None


# Takes the words after `pitfalls`. None if they would only print help or a usage error.
# It lives with click in commands/, so the entry point hands it in.
ReadRequest = Callable[[Words], Request | None]
