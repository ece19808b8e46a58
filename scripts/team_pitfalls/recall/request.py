"""Telling what a person asks for from what they have pasted around it."""

import re

MAX_CHARACTERS = 2000
_MAX_LOOKED_AT = 20_000  # characters, at each end
_PASTE_LINES = 4  # a paragraph of more lines was not typed, unless it is a list
_FENCED = r"(?ms)^[ \t]*```.*?(?:^[ \t]*```|\Z)"
_ITEM = r"\s*(?:[-*•]|\d+[.)、])\s*\S"
# An indent, a time, a level, a place in a file, an assignment or a brace.
_OF_A_MACHINE = (
    r"^\s\s|^[\[$>#]|\d:\d\d|[A-Z]{4,}\b:?\s|\w:\d|\w=\S|[{};]\s*$|(?:Error|Exception)\b"
)


def request_in(prompt: str) -> str:
    """A prompt without its logs and code. If it has nothing else, it is all of the prompt."""
    if "\n" not in prompt:
        return prompt[:MAX_CHARACTERS]
    if len(prompt) > 2 * _MAX_LOOKED_AT:
        prompt = prompt[:_MAX_LOOKED_AT] + prompt[-_MAX_LOOKED_AT:]

    typed: list[str] = []
    for paragraph in re.split(r"\n\s*\n", re.sub(_FENCED, "\n", prompt).strip()):
        lines = paragraph.split("\n")
        items = [line for line in lines if re.match(_ITEM, line)]
        if len(lines) <= _PASTE_LINES or len(lines) < 2 * len(items) < 60:
            typed += lines
        else:  # the request may stand just above a paste, or just below
            typed += [line for line in (lines[0], lines[-1]) if not re.search(_OF_A_MACHINE, line)]
    return ("\n".join(typed).strip() or prompt)[:MAX_CHARACTERS]
