"""JSON with comments, as some clients keep their settings. An edit leaves the comments alone.

An edit compares the old value with the new one, and changes only the text of the members that
differ. Editing `{"a": 1, /* why */ "b": 2}` to `{"a": 1, "b": 3}` replaces only the `2`. Offsets
are found in a copy of the text that has spaces in place of comments, so they hold for both.
"""

import json
import re
from typing import Any, NamedTuple

_STRING_OR_COMMENT = r'(?s)"(?:[^"\\]|\\.)*"|//[^\n]*|/\*.*?\*/'
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    """A member of an object or a list, with its offsets. A list item's name is its value."""

    name: Any
    start: int
    value_start: int
    end: int


def blank_out_comments(text: str) -> str:
    """Replace comments with spaces, which gives plain JSON with the same offsets and lines."""

    def blank_comment(match: re.Match[str]) -> str:
        if match[0].startswith('"'):
            return match[0]
        return re.sub(r"[^\n]", " ", match[0])

    return re.sub(_STRING_OR_COMMENT, blank_comment, text)


def rewritten(text: str, value: Any, indent: str) -> str:
    """Edit the text so that it parses to `value`. New items of a list go at its end."""
    start = _skip_separators(blank_out_comments(text), 0)
    return _edit_value(text, start, value, indent, 0)


def _edit_value(text: str, start: int, new: Any, indent: str, depth: int) -> str:
    """Edit the value that begins at offset `start` so that it parses to `new`."""
    old, end = _DECODER.raw_decode(blank_out_comments(text), start)
    if old == new:
        return text
    if type(old) is not type(new) or not isinstance(new, dict | list):
        return text[:start] + _format_value(new, indent, depth) + text[end:]

    for name in new:
        if name in old:
            continue
        if isinstance(new, dict):
            key = json.dumps(name, ensure_ascii=False)
            member = f"{key}: {_format_value(new[name], indent, depth + 1)}"
        else:
            member = _format_value(name, indent, depth + 1)
        text = _append_member(text, start, f"\n{indent * (depth + 1)}{member}\n{indent * depth}")

    # Go backwards, so that a removal does not renumber the members that are still to come.
    for index in reversed(range(len(_parse_members(text, start)))):
        members = _parse_members(text, start)
        name = members[index].name
        if name not in new:
            text = _remove_member(text, members, index)
        elif isinstance(new, dict):
            text = _edit_value(text, members[index].value_start, new[name], indent, depth + 1)
    return text


def _append_member(text: str, container_start: int, member: str) -> str:
    _, container_end = _DECODER.raw_decode(blank_out_comments(text), container_start)
    closing_bracket = container_end - 1
    members = _parse_members(text, container_start)
    last_end = members[-1].end if members else container_start + 1
    comma = "," if members else ""
    trailing_comments = text[last_end:closing_bracket].rstrip()
    return text[:last_end] + comma + trailing_comments + member + text[closing_bracket:]


def _remove_member(text: str, members: list[_Member], index: int) -> str:
    """Remove a member and one comma: the one after it, or for the last member the one before."""
    plain = blank_out_comments(text)
    member = members[index]
    start = len(text[: member.start].rstrip(" \t"))
    if text[start - 1] == "\n" and text[member.end :].lstrip(", \t").startswith("\n"):
        start -= 1  # The member had a line to itself, so the line goes too.
    if index + 1 < len(members):
        comma = plain.index(",", member.end)
        return text[:start] + text[member.end : comma] + text[comma + 1 :]
    if index == 0:
        return text[:start] + text[member.end :]
    comma = plain.index(",", members[index - 1].end)
    return text[:comma] + text[comma + 1 : start] + text[member.end :]


def _parse_members(text: str, container_start: int) -> list[_Member]:
    plain = blank_out_comments(text)
    members = []
    start = _skip_separators(plain, container_start + 1)
    while plain[start] not in "]}":
        name, end = _DECODER.raw_decode(plain, start)
        value_start = start
        if plain[container_start] == "{":
            value_start = _skip_separators(plain, end)
            _, end = _DECODER.raw_decode(plain, value_start)
        members.append(_Member(name, start, value_start, end))
        start = _skip_separators(plain, end)
    return members


def _skip_separators(plain: str, offset: int) -> int:
    return len(plain) - len(plain[offset:].lstrip(" \t\r\n,:"))


def _format_value(value: Any, indent: str, depth: int) -> str:
    text = json.dumps(value, indent=indent, ensure_ascii=False)
    return text.replace("\n", f"\n{indent * depth}")
