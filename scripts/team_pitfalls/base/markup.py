"""Escaping text so that Markdown shows it literally, and undoing that."""

import re
from collections.abc import Iterator

SPAN = r"(?<!`)(?P<ticks>`+)(?!`)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)"
# The start of a heading, list, rule, quote, fence, HTML block, link definition or conflict marker.
_BLOCK = r"(?:#{1,6}(?: |$)|[-+*](?: |$)|[-*_ ]{3,}$|[<>]|```|~~~|={7}|\|{7}|\[.*\]:)"
_INLINE = r"[\\`*\[\]<>&~$]|(?<![^\W_])_|_(?![^\W_])"  # Inside a word, _ is not markup.
_ANY_SPECIAL = r"[\\`*\[\]<>&~$_@]"  # Every character that a caller escapes is in here.
_FENCE = r" {0,3}(`{3,}|~{3,})"
_NUMBERED = r"[.)](?: |$)"


def paragraph(line: str) -> str:
    """Escape a line if it starts like a block other than a paragraph."""
    return re.sub(rf"^(\d+(?=\\*{_NUMBERED})|(?=\\*{_BLOCK}))", r"\1\\", line, count=1)


def unescape_paragraph(line: str) -> str:
    """Remove the backslash that keeps a line from starting another kind of block."""
    return re.sub(rf"^(\d+(?=\\+{_NUMBERED})|(?=\\+{_BLOCK}))\\", r"\1", line, count=1)


def span(line: str) -> str:
    """Format a line as a code span."""
    ticks = _make_backticks(line, 1)
    if line[0] in "` " or line[-1] in "` ":
        line = f" {line} "  # Markdown takes one space off each end.
    return f"{ticks}{line}{ticks}"


def extract_span_text(match: re.Match[str]) -> str:
    """Return the text in a match of `SPAN`."""
    code = match["code"]
    is_padded = code[0] == code[-1] == " " and code.strip(" ")
    return code[1:-1] if is_padded else code


def find_code_spans(line: str) -> list[str]:
    """Return the text of each code span in a line."""
    return [extract_span_text(match) for match in re.finditer(SPAN, line)]


def fence(text: str, indent: str = "") -> str:
    """Put text in a code fence that nothing in the text can close."""
    ticks = _make_backticks(text, 3)
    lines = [ticks, *text.split("\n"), ticks]
    return "\n".join(indent + line if line else "" for line in lines)


def inline(line: str, special: str = _INLINE) -> str:
    """Escape the inline markup in a line, but leave its code spans as they are."""

    def escape_unless_code(match: re.Match[str]) -> str:
        return match[0] if match["code"] else "\\" + match[0]

    if not re.search(_ANY_SPECIAL, line):
        return line  # This saves time: an index has thousands of lines, and most have no markup.
    return re.sub(rf"{SPAN}|{special}", escape_unless_code, line)


def iter_prose_lines(text: str) -> Iterator[str]:
    """Yield the lines that are not code. A quoted line is yielded as an empty one."""
    open_fence = ""
    for line in text.split("\n"):
        marks = re.match(_FENCE, line)
        if marks:
            if not open_fence:
                open_fence = marks[1]
            elif marks[1].startswith(open_fence):
                open_fence = ""
        elif not open_fence and not line.startswith(("    ", "\t")):
            yield "" if line.lstrip().startswith(">") else line.strip()


def _make_backticks(text: str, minimum: int) -> str:
    """Return a run of backticks that is longer than any run in a text."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(minimum, longest + 1)
