"""Marks, which identify a violation again later: at the stop, in a commit, or on a branch."""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.checks.judge import Violation


class Mark(NamedTuple):
    """Identifies a violation without its line, which may move, or its text, which may be secret."""

    key: str
    path: str
    identity: str


class Marks:
    """A set of marks. A match is still recognized after its file is renamed."""

    def __init__(self, project: Path | None, marks: Iterable[tuple[str, ...]]) -> None:
        self._project = project
        self._paths: dict[tuple[str, str], set[str]] = defaultdict(set)
        for key, path, identity in marks:
            self._paths[key, identity].add(path)

    def __contains__(self, mark: Mark) -> bool:
        paths = self._paths.get((mark.key, mark.identity), set())
        if mark.path in paths:
            return True
        if "#" not in mark.identity:  # only the identity of a match or a waiver has one
            return False
        # If a file that had this match is gone, it is taken to have been renamed.
        return any(not os.path.lexists(f"{self._project}/{path}") for path in paths)


def mark(violation: Violation) -> Mark:
    """The mark of a match, a message, or a file that was changed."""
    return Mark(violation.lesson.key, violation.path or "", violation.identity)


def can_be_marked(violation: Violation) -> bool:
    """Whether a violation can be seen again later. That of a command or a tool call cannot."""
    return bool(violation.path or violation.identity)
