"""Putting any text into Markdown so that it stays text, and taking it out again."""

import re
from collections.abc import Iterator

SPAN = r"(?<!`)(?P<ticks>`+)(?!`)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)"
# The start of a heading, list, rule, quote, fence, HTML block, link definition or conflict marker.
_BLOCK = r"(?:#{1,6}(?: |$)|[-+*](?: |$)|[-*_ ]{3,}$|[<>]|```|~~~|={7}|\|{7}|\[.*\]:)"
_INLINE = r"[\\`*\[\]<>&~$]|(?<![^\W_])_|_(?![^\W_])"  # inside a word, _ is plain
_ANY_SIGN = r"[\\`*\[\]<>&~$_@]"  # whatever a caller escapes is one of these
_FENCE = r" {0,3}(`{3,}|~{3,})"
_NUMBERED = r"[.)](?: |$)"


def paragraph(line: str) -> str:
    """A line, escaped if it starts like another kind of block."""
    return re.sub(rf"^(\d+(?=\\*{_NUMBERED})|(?=\\*{_BLOCK}))", r"\1\\", line, count=1)


def from_paragraph(line: str) -> str:
    """The reverse of `paragraph`."""
    return re.sub(rf"^(\d+(?=\\+{_NUMBERED})|(?=\\+{_BLOCK}))\\", r"\1", line, count=1)


def span(line: str) -> str:
    """A line as a code span."""
    ticks = _ticks(line, 1)
    if line[0] in "` " or line[-1] in "` ":
        line = f" {line} "  # Markdown takes one space off each end
    return f"{ticks}{line}{ticks}"


def from_span(found: re.Match[str]) -> str:
    """The text in a match of `SPAN`."""
    code = found["code"]
    is_padded = code[0] == code[-1] == " " and code.strip(" ")
    return code[1:-1] if is_padded else code


def spans(line: str) -> list[str]:
    """The text of each code span in a line."""
    return [from_span(found) for found in re.finditer(SPAN, line)]


def fence(text: str, indent: str = "") -> str:
    """Text in a fence that nothing in it can close."""
    ticks = _ticks(text, 3)
    return "\n".join(line and indent + line for line in [ticks, *text.split("\n"), ticks])


def inline(line: str, special: str = _INLINE) -> str:
    """A line whose code spans stay, and in which nothing else is markup."""

    def escaped(found: re.Match[str]) -> str:
        return found[0] if found["code"] else "\\" + found[0]

    if not re.search(_ANY_SIGN, line):
        return line  # an index has thousands of lines, and most have no markup
    return re.sub(rf"{SPAN}|{special}", escaped, line)


def prose_lines(text: str) -> Iterator[str]:
    """The lines that are not quoted, indented as code, or in a fence."""
    open_fence = ""
    for line in text.split("\n"):
        if marks := re.match(_FENCE, line):
            if not open_fence:
                open_fence = marks[1]
            elif marks[1].startswith(open_fence):
                open_fence = ""
        elif not open_fence and not line.startswith(("    ", "\t")):
            yield "" if line.lstrip().startswith(">") else line.strip()


def _ticks(text: str, least: int) -> str:
    """More backticks than any run in a text."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(least, longest + 1)
