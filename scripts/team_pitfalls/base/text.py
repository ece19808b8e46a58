"""Text as users hand it over: decoding, measuring, and the characters that hide."""

import re
from collections.abc import Iterable
from pathlib import Path

from team_pitfalls.base.refusal import Refusal

MAX_FILE_BYTES = 10_000_000
BYTES_PER_TOKEN = 4
# Opens all that we put in front of a model, so that we know our own words in a transcript.
MARK = "[team-pitfalls]"
# Control codes, bidi overrides and isolates, tag characters, and bytes that were not UTF-8.
HIDDEN = "[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f\ud800-\udfff]"


def read_bytes(path: Path) -> bytes:
    """A file's bytes, up to just past the limit that `decode` enforces."""
    with path.open("rb") as file:
        return file.read(MAX_FILE_BYTES + 1)


def decode(data: bytes, name: str) -> str:
    """UTF-8 with or without a BOM, with LF line ends."""
    if len(data) > MAX_FILE_BYTES:
        raise Refusal("too-large", "the file is over the limit of 10 MB; split it", name)
    try:
        return with_lf(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Refusal("encoding", "this is not UTF-8; save the file as UTF-8", name, line) from None


def read(path: Path) -> str:
    """A user's text file."""
    return decode(read_bytes(path), str(path))


def with_lf(text: str) -> str:
    """Text with every line end as LF."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def one_line(text: str) -> str:
    """Text with its whitespace collapsed."""
    return " ".join(text.split())


def shorten(text: str, width: int) -> str:
    """One line of at most `width` characters."""
    text = one_line(text)
    return text if len(text) <= width else text[: width - 1].rstrip() + "…"


def tokens(text: str) -> int:
    """What text costs in the budget."""
    return -(-len(text.encode()) // BYTES_PER_TOKEN)


def clip(text: str, budget: int) -> str:
    """Text cut to a number of tokens."""
    data, room = text.encode(errors="replace"), budget * BYTES_PER_TOKEN
    return data.decode() if len(data) <= room else data[: room - 3].decode(errors="ignore") + "…"


def visible(text: str) -> str:
    """Text without the characters that hide, or a terminal's colour codes."""
    return re.sub(rf"\x1b\[[\d;]*[A-Za-z]|{HIDDEN}", "", text)


def without_injected(prompt: str) -> str:
    """What the user typed, less what a client or a hook put around it."""
    tags = (
        "hook_context|session_context|system-reminder|(?:local-)?command-[a-z]+|task-notification"
    )
    typed = re.sub(rf"(?s)<({tags})>.*?(?:</\1>|$)", "", prompt) if "<" in prompt else prompt
    return "" if typed.lstrip().startswith((MARK, "[Request interrupted")) else typed.strip()


def why_hidden(character: str) -> str:
    """What is wrong with a character that `HIDDEN` matched."""
    if "\ud800" <= character <= "\udfff":
        return "has bytes that are not UTF-8; send it as UTF-8"
    return f"has U+{ord(character):04X}, which hides text from a reviewer; remove it"


def counted(number: int, noun: str) -> str:
    """A number with its noun: "1 lesson", "2 lessons"."""
    plural = noun[:-1] + "ies" if noun.endswith("ry") else noun + "s"
    return f"{number} {noun if number == 1 else plural}"


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A suggestion to end a message with, or nothing."""
    from difflib import get_close_matches  # only a mistake pays for this import

    close = get_close_matches(word, list(known), n=1)
    return f'; did you mean "{close[0]}"?' if close else ""
