"""Git's conflict markers: writing them, and reading each side of a file that has them."""

import re
from enum import Enum

from team_pitfalls.base.text import join_non_empty

MARKER = re.compile(r"(?m)^(?:<{7}|\|{7}|>{7})(?: .*)?$|^={7}$")
_OUR_OPENING_MARKER = "<<<<<<< yours"


class Side(Enum):
    """A part of a conflict, by the character of the marker that opens it."""

    OURS = "<"
    BASE = "|"
    THEIRS = "="
    BOTH = ">"


def mark(ours: str, theirs: str) -> str:
    """Join two versions of a text with conflict markers, for a person to choose between."""
    return join_non_empty("\n", [_OUR_OPENING_MARKER, ours, "=======", theirs, ">>>>>>> theirs"])


def has_markers(text: str) -> bool:
    """Whether a text contains a conflict marker."""
    return MARKER.search(text) is not None


def has_our_markers(text: str) -> bool:
    """Whether a merge of ours has left a conflict in a text, which only a person can settle."""
    return _OUR_OPENING_MARKER in text.split("\n")


def side(text: str, wanted: Side, keep_lines: bool = False) -> str:
    """Return one side's version of a text that has conflict markers.

    With `keep_lines`, each dropped line becomes a blank one, so that line numbers stay the same.
    """
    kept = []
    current_side = Side.BOTH
    for line in text.split("\n"):
        is_marker = MARKER.match(line)
        # Outside a conflict, only "<<<<<<<" opens one. Any other marker there is just dropped.
        if is_marker and (current_side is not Side.BOTH or line.startswith("<")):
            current_side = Side(line[0])
        if not is_marker and current_side in (Side.BOTH, wanted):
            kept.append(line)
        elif keep_lines:
            kept.append("")
    return "\n".join(kept)
