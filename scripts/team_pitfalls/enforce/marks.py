"""Knowing a violation again later: at the stop, in a commit, or on a branch."""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.checks.judge import Violation


class Mark(NamedTuple):
    """It has no line number, since lines move, and no text, which may be a secret."""

    key: str
    path: str
    identity: str


class Marks:
    """Some marks. A match keeps its mark when its file is renamed."""

    def __init__(self, project: Path | None, marks: Iterable[tuple[str, ...]]) -> None:
        self._project = project
        self._paths: dict[tuple[str, str], set[str]] = defaultdict(set)
        for key, path, identity in marks:
            self._paths[key, identity].add(path)

    def __contains__(self, mark: Mark) -> bool:
        paths = self._paths.get((mark.key, mark.identity), set())
        if mark.path in paths:
            return True
        is_a_match = "#" in mark.identity
        return is_a_match and any(not os.path.lexists(f"{self._project}/{path}") for path in paths)


def mark(violation: Violation) -> Mark:
    """The mark of a match, a message, or a file that was changed."""
    return Mark(violation.lesson.key, violation.path or "", violation.identity)


def can_be_marked(violation: Violation) -> bool:
    """A command or a call is over when it has run, and is never met again."""
    return bool(violation.path or violation.identity)
