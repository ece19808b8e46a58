"""JSON with comments, as some clients keep their settings. An edit leaves the comments alone."""

import json
import re
from typing import Any, NamedTuple

_STRING_OR_COMMENT = r'(?s)"(?:[^"\\]|\\.)*"|//[^\n]*|/\*.*?\*/'
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    """A value in an object or a list. In a list, it is its own name."""

    name: Any
    start: int
    value_at: int
    end: int


def without_comments(text: str) -> str:
    """Plain JSON, in which everything stands where it stood."""

    def blank(found: re.Match[str]) -> str:
        return found[0] if found[0].startswith('"') else re.sub(r"[^\n]", " ", found[0])

    return re.sub(_STRING_OR_COMMENT, blank, text)


def rewritten(text: str, value: Any, indent: str) -> str:
    """The text, edited to stand for another value. What is new in a list comes at its end."""
    return _edited(text, _skip(without_comments(text), 0), value, indent, 0)


def _edited(text: str, at: int, new: Any, indent: str, depth: int) -> str:
    old, end = _DECODER.raw_decode(without_comments(text), at)
    if old == new:
        return text
    if type(old) is not type(new) or not isinstance(new, dict | list):
        return text[:at] + _shown(new, indent, depth) + text[end:]

    for name in (name for name in new if name not in old):
        key = f"{json.dumps(name, ensure_ascii=False)}: " if isinstance(new, dict) else ""
        member = key + _shown(new[name] if key else name, indent, depth + 1)
        text = _appended(text, at, f"\n{indent * (depth + 1)}{member}\n{indent * depth}")
    for number in reversed(range(len(_members(text, at)))):  # so that the places still hold
        members = _members(text, at)
        name = members[number].name
        if name not in new:
            text = _removed(text, members, number)
        elif isinstance(new, dict):
            text = _edited(text, members[number].value_at, new[name], indent, depth + 1)
    return text


def _appended(text: str, at: int, member: str) -> str:
    close = _DECODER.raw_decode(without_comments(text), at)[1] - 1
    members = _members(text, at)
    last = members[-1].end if members else at + 1
    comma = "," if members else ""
    return text[:last] + comma + text[last:close].rstrip() + member + text[close:]


def _removed(text: str, members: list[_Member], number: int) -> str:
    plain, member = without_comments(text), members[number]
    start = len(text[: member.start].rstrip(" \t"))
    if text[start - 1] == "\n" and text[member.end :].lstrip(", \t").startswith("\n"):
        start -= 1  # it had a line to itself
    if number + 1 < len(members):
        comma = plain.index(",", member.end)
        return text[:start] + text[member.end : comma] + text[comma + 1 :]
    if number == 0:
        return text[:start] + text[member.end :]
    comma = plain.index(",", members[number - 1].end)
    return text[:comma] + text[comma + 1 : start] + text[member.end :]


def _members(text: str, at: int) -> list[_Member]:
    plain = without_comments(text)
    members = []
    start = _skip(plain, at + 1)
    while plain[start] not in "]}":
        name, end = _DECODER.raw_decode(plain, start)
        value_at = start
        if plain[at] == "{":
            value_at = _skip(plain, end)
            end = _DECODER.raw_decode(plain, value_at)[1]
        members.append(_Member(name, start, value_at, end))
        start = _skip(plain, end)
    return members


def _skip(plain: str, at: int) -> int:
    return len(plain) - len(plain[at:].lstrip(" \t\r\n,:"))


def _shown(value: Any, indent: str, depth: int) -> str:
    text = json.dumps(value, indent=indent, ensure_ascii=False)
    return text.replace("\n", f"\n{indent * depth}")
