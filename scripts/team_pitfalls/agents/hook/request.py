"""A `pitfalls` command in an agent's shell line, as our own command line reads it."""

from collections.abc import Callable
from typing import NamedTuple

from team_pitfalls.base.json_object import Json
from team_pitfalls.checks.shell.command import Words


class Request(NamedTuple):
    """A parsed `pitfalls` command.

    `verb` may have two words. `write` is the line of a plan that add, update or retire amounts to.
    """

    verb: str
    flags: Json
    write: Json | None = None


# Parses the words after `pitfalls`, and returns None if they would only print help or a usage
# error. It needs click and is therefore defined in commands/, so the entry point passes it in.
ReadRequest = Callable[[Words], Request | None]
