"""Lessons as plain lines in people's files, and the marked blocks that hold them."""

import re
from pathlib import Path

from team_pitfalls.base import markup
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import decode, join_present, read_bytes, read_if_there

_BLOCK = r"(?ms)^<!-- team-pitfalls{0}: begin -->[ \t]*$.*?^<!-- team-pitfalls{0}: end -->[ \t]*$"
_BOM = "\ufeff"


def plain(line: str) -> str:
    """A line that opens no block, tag or image, and that no client takes for an @import."""
    return markup.paragraph(markup.inline(line, r"<|(?<=!)\[|(?<![\w\\])@(?=[\w~./])"))


def with_block(file: Path, name: str, body: str) -> str:
    """A file's text with our block of that name in it, in place of the old one or at the end."""
    begin = f"<!-- team-pitfalls{name}: begin -->"
    end = f"<!-- team-pitfalls{name}: end -->"
    block = join_present("\n", [begin, body, end])
    text = read_if_there(file)
    marks = [line.rstrip() for line in text.split("\n") if line.rstrip() in (begin, end)]
    if not marks:
        return as_saved(file, join_present("\n\n", [text.rstrip(), block]) + "\n")
    if marks != [begin, end]:
        said = f"{file} must have {begin} and then {end}, once each. Mend that, or remove both."
        raise Refusal("damaged", said)
    return as_saved(file, re.sub(_BLOCK.format(re.escape(name)), lambda _: block, text))


def without_blocks(text: str) -> str:
    """A text with none of our blocks."""
    return re.sub(_BLOCK.format("[^:\n]*"), "", text)


def as_saved(file: Path, text: str) -> str:
    """New text with the file's own line ends and BOM, so that people's lines do not change."""
    old = read_bytes(file) if file.exists() else b""
    if decode(old, str(file)) == text:
        return old.decode()
    if b"\r\n" in old:
        text = text.replace("\n", "\r\n")
    return _BOM + text if old.startswith(_BOM.encode()) else text
