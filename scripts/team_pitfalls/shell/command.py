"""A command that a shell line would run."""

from typing import NamedTuple

from team_pitfalls.base.text import shorten, visible

Words = tuple[str, ...]
# Stands for the part of a word that only running the line would tell.
UNKNOWN = "\0"


class Command(NamedTuple):
    """A program and its arguments. `after` has the commands that must have passed by then."""

    words: Words
    after: frozenset[Words] = frozenset()
    cwd: str = "."
    stdin: str | None = None


def show(words: Words) -> str:
    """A command as a message quotes it."""
    line = " ".join(words).replace(UNKNOWN, "…")
    return f"`{shorten(visible(line), 120)}`"
