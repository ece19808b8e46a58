"""The files that `init` copies. Each ends in a checksum of itself, which shows any edit."""

import re
from pathlib import Path

from team_pitfalls.base.text import checksum

_STAMP = "Copied by team-pitfalls, whose `init` renews it unless it is edited:"
_STAMP_LINE = re.compile(rf"(?m)^.*{re.escape(_STAMP)} (\w+).*$")


def add_stamp(path: Path, text: str) -> str:
    """Append the checksum, as a comment of the file's kind."""
    stamp = f"{_STAMP} {_checksum_words(text)}"
    return f"{text}\n<!-- {stamp} -->\n" if path.suffix == ".md" else f"{text}# {stamp}\n"


def has_stamp(text: str) -> bool:
    return _STAMP_LINE.search(text) is not None


def is_unedited(text: str) -> bool:
    """Whether a file is as some release has copied it, apart from its whitespace."""
    stamp = _STAMP_LINE.search(text)
    return stamp is not None and stamp[1] == _checksum_words(_STAMP_LINE.sub("", text))


def _checksum_words(text: str) -> str:
    return checksum(" ".join(text.split()))
