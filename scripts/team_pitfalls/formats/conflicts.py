"""Git's conflict markers: writing them, and reading each side of a file that has them."""

import re
from enum import Enum

from team_pitfalls.base.text import join_present

MARKER = re.compile(r"(?m)^(?:<{7}|\|{7}|>{7})(?: .*)?$|^={7}$")
_OURS = "<<<<<<< yours"


class Side(Enum):
    """A part of a conflict, by the character of the marker that opens it."""

    OURS = "<"
    BASE = "|"
    THEIRS = "="
    BOTH = ">"


def mark(ours: str, theirs: str) -> str:
    """Two versions of a text, for a person to choose between."""
    return join_present("\n", [_OURS, ours, "=======", theirs, ">>>>>>> theirs"])


def has_markers(text: str) -> bool:
    """Whether a merge has left something in a text."""
    return MARKER.search(text) is not None


def has_our_markers(text: str) -> bool:
    """Whether a merge of ours has left a conflict in a text, which only a person can settle."""
    return _OURS in text.split("\n")


def side(text: str, wanted: Side, keep_lines: bool = False) -> str:
    """The text as one side has it; with `keep_lines`, at the same line numbers."""
    kept = []
    within = Side.BOTH
    for line in text.split("\n"):
        is_marker = MARKER.match(line)
        if is_marker and (within is not Side.BOTH or line.startswith("<")):
            within = Side(line[0])
        if not is_marker and within in (Side.BOTH, wanted):
            kept.append(line)
        elif keep_lines:
            kept.append("")
    return "\n".join(kept)
