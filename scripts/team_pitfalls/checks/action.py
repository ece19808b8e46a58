"""What a check looks at: something that is about to happen, or just has."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

Words = tuple[str, ...]
# Stands for the part of a word that only running the line would tell.
UNKNOWN = "\0"


class Command(NamedTuple):
    """A program that a shell line would run, and the commands that must have passed by then."""

    words: Words
    after: frozenset[Words] = frozenset()
    cwd: str = "."
    stdin: str | None = None


class FileChange(NamedTuple):
    """A file that is written or deleted, and the lines added to it, numbered where known."""

    path: str
    added: Sequence[tuple[int | None, str]] = ()


class Action(NamedTuple):
    """`passed` says whether a command is known to have exited 0 on the files as they are."""

    commands: Sequence[Command] = ()
    changes: Sequence[FileChange] = ()
    messages: Sequence[str] = ()
    passed: Callable[[Words], bool] = lambda words: False


class Hit(NamedTuple):
    """Where a check fired."""

    what: str
    path: str | None = None
    line: int | None = None


class Cue(NamedTuple):
    """Text without which a check cannot fire: one of each group, in a "shell" line or a "file"."""

    subject: str
    groups: Iterable[Iterable[str]]


def unnumbered(text: str) -> list[tuple[int | None, str]]:
    """Added text whose place in the file is not known."""
    return [(None, line.removesuffix("\r")) for line in text.removesuffix("\n").split("\n")]
