"""`pitfalls: allow KEY` in a file, which waives a check on that line and the next."""

import re
from collections.abc import Iterator

from team_pitfalls.checks.action import Hit
from team_pitfalls.git.file_change import FileChange, lines_of
from team_pitfalls.lessons.key import keys_in

_WAIVER = r"(?i)pitfalls: *allow +([\w.-]+(?:[, ]+[\w.-]+)*)"


def is_waived(key: str, hit: Hit, change: FileChange) -> bool:
    """Whether a hit has a waiver."""
    if not hit.line or "allow" not in change.read().lower():
        return False
    near = lines_of(change.read())[max(hit.line - 2, 0) : hit.line]
    return any(key in _waived_by(line) for line in near)


def waivers_added(key: str, change: FileChange) -> Iterator[Hit]:
    """Each new waiver of a key."""
    if key in change.added_text().lower().replace("_", "-"):
        for number, line in change.added:
            if key in _waived_by(line):
                yield Hit("adds a waiver of this constraint", change.path, number)


def _waived_by(line: str) -> set[str]:
    listed = " ".join(re.findall(_WAIVER, line))
    return keys_in(re.sub(r"[.-]+(?= |,|$)", "", listed))  # a full stop, or the start of -->
