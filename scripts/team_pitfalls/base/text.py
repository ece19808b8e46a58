"""Decoding, measuring and shortening users' text, and finding invisible characters in it."""

import os
import re
from collections.abc import Iterable
from zlib import crc32

from team_pitfalls.base.refusal import Refusal

MAX_FILE_BYTES = 10_000_000
BYTES_PER_TOKEN = 4
# Control codes, bidi overrides and isolates, tag characters, and bytes that were not UTF-8.
HIDDEN_CHARACTER = (
    "[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f\ud800-\udfff]"
)
_COLOUR_CODE = r"\x1b\[[\d;]*[A-Za-z]"


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    """Read a file, up to one byte past the size limit, so that decoding can refuse it."""
    with open(path, "rb") as file:
        return file.read(MAX_FILE_BYTES + 1)


def decode(data: bytes, name: str) -> str:
    """Decode UTF-8, with or without a BOM, and convert the line ends to LF."""
    if len(data) > MAX_FILE_BYTES:
        raise Refusal("too-large", "the file is over the limit of 10 MB; split it", name)
    try:
        return normalize_newlines(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Refusal("encoding", "this is not UTF-8; save the file as UTF-8", name, line) from None


def read(path: str | os.PathLike[str]) -> str:
    """Read a user's text file."""
    return decode(read_bytes(path), str(path))


def read_if_exists(path: str | os.PathLike[str]) -> str:
    """Read a user's text file, or return "" if it does not exist."""
    return read(path) if os.path.exists(path) else ""


def normalize_newlines(text: str) -> str:
    """Convert every line end to LF."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def collapse_whitespace(text: str) -> str:
    """Collapse each run of whitespace to one space."""
    return " ".join(text.split())


def join_non_empty(separator: str, parts: Iterable[str | None]) -> str:
    """Join the parts that are not empty."""
    return separator.join(part for part in parts if part)


def shorten(text: str, width: int) -> str:
    """Shorten a text to one line of at most `width` characters."""
    text = collapse_whitespace(text)
    if len(text) <= width:
        return text
    return text[: width - 1].rstrip() + "…"


def estimate_tokens(text: str) -> int:
    """Estimate how many tokens of the budget a text costs, rounded up."""
    return (len(text.encode()) + BYTES_PER_TOKEN - 1) // BYTES_PER_TOKEN


def clip_to_tokens(text: str, budget: int) -> str:
    """Cut a text to a number of tokens."""
    data = text.encode(errors="replace")
    room = budget * BYTES_PER_TOKEN
    if len(data) <= room:
        return data.decode()
    return data[: room - len("…".encode())].decode(errors="ignore") + "…"


def strip_hidden_characters(text: str) -> str:
    """Remove hidden characters and terminal colour codes."""
    if text.isprintable():
        return text
    return re.sub(f"{_COLOUR_CODE}|{HIDDEN_CHARACTER}", "", text)


def explain_hidden_character(character: str) -> str:
    """Return the error message for a character that `HIDDEN` matched."""
    if "\ud800" <= character <= "\udfff":
        return "has bytes that are not UTF-8; send it as UTF-8"
    return f"has U+{ord(character):04X}, which hides text from a reviewer; remove it"


def checksum(text: str) -> str:
    """Return a short checksum, which tells texts apart without revealing them."""
    return format(crc32(text.encode(errors="replace")), "x")


def format_count(number: int, noun: str) -> str:
    """Format a number with its noun: "1 lesson", "2 lessons"."""
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Return a suggestion to end an error message with, or "" if no known word is close."""
    from difflib import get_close_matches  # Imported here because only errors need it.

    close = get_close_matches(word, list(known), n=1)
    return f'; did you mean "{close[0]}"?' if close else ""
