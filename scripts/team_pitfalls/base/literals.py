"""Writing users' text into Markdown so that no formatter changes it.

A formatter takes `__init__.py` for bold text, and makes it `**init**.py`. So a word that Markdown
could read as markup is written as a code span, with a comment after it that says so:

    Keep __init__.py empty.      Keep `__init__.py`<!--text--> empty.
    See https://example.com      See <https://example.com><!--text-->

Some formatters also change whitespace in a code span or a code block. A value that has such
whitespace is written as a JSON string:

    "TODO "                      `"TODO "`<!--json-->

Text without one of these comments is read as it stands.
"""

import json
import re

from team_pitfalls.base import markup
from team_pitfalls.base.text import strip_hidden_characters

TEXT_MARK = "<!--text-->"
JSON_MARK = "<!--json-->"

_SAFE_SPAN = r"(?<![`\\])`[^`\s](?:[^`]*[^`\s])?`(?!`)"
# Chinese has no spaces, so a word is a run of ASCII. The user's own code spans are part of it.
_WORD = re.compile(rf"(?:{_SAFE_SPAN}|[!-~])+")
_MARKUP = re.compile(
    r"[\\`*\[\]<>~$|]|&#?\w+;|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|://|\w@\w|www\.|\{[{%]"
)
_STARTS_A_BLOCK = re.compile(r"[-+#=:]+$|\d+[.)]$")
_URL = r"https?://[^\s<>`\\]+"
_MARKED_WORD = re.compile(rf"(?:<(?P<url>{_URL})>|{markup.SPAN})(?P<mark>{TEXT_MARK})?")
_QUOTED_VALUE = re.compile(rf'`("(?:[^"\\\t]|\\["\\/nrt]|\\u[0-9a-fA-F]{{4}})*")`{JSON_MARK}')
_FRAGILE_SPACE = re.compile(r"^ | $|  |[^\S ]|\ufeff")  # JavaScript counts a BOM as a space.
# A block loses blank lines and spaces at its edges, its tabs, and the `$` of a shell prompt.
_FRAGILE_BLOCK = re.compile(r"\A[\s$]|\s\Z|[^\S\n]\n|[^\S \n]|\ufeff|\n\n\n|```|~~~|\n[<=>|]{7}")


def write_prose(text: str) -> str:
    """Write a text as one line of a paragraph."""
    if _FRAGILE_SPACE.search(text):
        return _quote(text)
    return _WORD.sub(_protect_word, text)


def write_code(text: str) -> str:
    """Write a text as one code span."""
    is_fragile = _FRAGILE_SPACE.search(text) or "`" in text
    return _quote(text) if is_fragile else f"`{text}`"


def fits_in_a_fence(text: str) -> bool:
    """Whether a text has several lines, which a code block would keep as they are."""
    return "\n" in text and not _FRAGILE_BLOCK.search(text)


def read_prose(line: str) -> str:
    """The reverse of `write_prose`."""
    if "<!--" not in line:
        return line
    quoted = read_quoted(line)
    return restore_words(line) if quoted is None else quoted


def restore_words(line: str) -> str:
    """Replace each marked word with the word itself."""
    return _MARKED_WORD.sub(_restore_word, line)


def read_quoted(line: str) -> str | None:
    """Return the value if a line is one JSON string with its mark."""
    quoted = _QUOTED_VALUE.fullmatch(line)
    return strip_hidden_characters(json.loads(quoted[1])) if quoted else None


def count_marks(text: str) -> int:
    return text.count(TEXT_MARK) + text.count(JSON_MARK)


def _protect_word(match: re.Match[str]) -> str:
    starts_a_block = match.start() == 0 and _STARTS_A_BLOCK.match(match[0])
    if not starts_a_block and not _MARKUP.search(re.sub(_SAFE_SPAN, "", match[0])):
        return match[0]
    word = match[0].rstrip(".,;:") or match[0]
    protected = f"<{word}>" if re.fullmatch(_URL, word) else markup.span(word)
    return protected + TEXT_MARK + match[0][len(word) :]


def _restore_word(match: re.Match[str]) -> str:
    if not match["mark"]:
        return match[0]
    return match["url"] or markup.extract_span_text(match)


def _quote(text: str) -> str:
    def escape(match: re.Match[str]) -> str:
        return f"\\u{ord(match[0]):04x}"

    quoted = re.sub(r"[`\ufeff]|[^\S ]|(?<= ) ", escape, json.dumps(text, ensure_ascii=False))
    return f"`{quoted}`{JSON_MARK}"
