"""Separating the request in a prompt from the logs and code that are pasted around it."""

import re

MAX_CHARACTERS = 2000
_MAX_SCANNED = 20_000  # Only this many characters are read at each end of a prompt.
_MAX_TYPED_LINES = 4  # A longer paragraph counts as pasted, unless it is a list.
_FENCED_CODE = r"(?ms)^[ \t]*```.*?(?:^[ \t]*```|\Z)"
_LIST_ITEM = r"\s*(?:[-*•]|\d+[.)、])\s*\S"
# Signs of a log or of code: an indent, a time, a level, a file position, an assignment or a brace.
_MACHINE_TEXT = (
    r"^\s\s|^[\[$>#]|\d:\d\d|[A-Z]{4,}\b:?\s|\w:\d|\w=\S|[{};]\s*$|(?:Error|Exception)\b"
)


def extract_request(prompt: str) -> str:
    """Return a prompt without its logs and code, or the whole prompt if nothing else is left."""
    if "\n" not in prompt:
        return prompt[:MAX_CHARACTERS]
    if len(prompt) > 2 * _MAX_SCANNED:
        prompt = prompt[:_MAX_SCANNED] + prompt[-_MAX_SCANNED:]

    without_code = re.sub(_FENCED_CODE, "\n", prompt).strip()
    typed_lines: list[str] = []
    for paragraph in re.split(r"\n\s*\n", without_code):
        lines = paragraph.split("\n")
        items = [line for line in lines if re.match(_LIST_ITEM, line)]
        is_typed_list = len(lines) < 2 * len(items) and len(items) < 30
        if len(lines) <= _MAX_TYPED_LINES or is_typed_list:
            typed_lines += lines
            continue
        # The request may be the line just above a paste, or the line just below it.
        for line in (lines[0], lines[-1]):
            if not re.search(_MACHINE_TEXT, line):
                typed_lines.append(line)
    request = "\n".join(typed_lines).strip() or prompt
    return request[:MAX_CHARACTERS]
