"""Git's conflict markers: writing them, and reading each side of a file that has them."""

import re

MARKER = re.compile(r"(?m)^(?:<{7}|\|{7}|>{7})(?: .*)?$|^={7}$")
OURS, THEIRS = "<<<<<<< yours", ">>>>>>> theirs"


def mark(ours: str, theirs: str) -> str:
    """Two versions of a text, for a person to choose between."""
    return "\n".join(filter(None, [OURS, ours, "=======", theirs, THEIRS]))


def side(text: str, which: str, keep_lines: bool = False) -> str:
    """The text as side "<" or side "=" has it; with `keep_lines`, at the same line numbers."""
    kept, within = [], ">"
    for line in text.split("\n"):
        marker = MARKER.match(line)
        if marker and (within != ">" or line[0] == "<"):
            within = line[0]
        if not marker and within in (">", which):
            kept.append(line)
        elif keep_lines:
            kept.append("")
    return "\n".join(kept)
