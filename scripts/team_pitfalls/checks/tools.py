"""The calls of tools other than the shell: their names, and the text of their arguments."""

import json
from collections.abc import Iterator
from fnmatch import fnmatchcase

from team_pitfalls.checks.action import SKILL

STEP = "tool:"  # starts the name of an MCP tool, where a shell command could stand
_ANY_SERVER = "unknown/"  # from a client that does not name the server


def names_tool(pattern: str, tool: str) -> bool:
    """Whether a glob names a tool. Some clients write a server's hyphens as underscores."""
    return tool != SKILL and fnmatchcase(tool.replace("-", "_"), pattern.replace("-", "_"))


def may_be_tool(pattern: str, tool: str) -> bool:
    """The same, for a call that is required: there, a server with no name may be the one."""
    if tool.startswith(_ANY_SERVER):
        pattern = _ANY_SERVER + pattern.partition("/")[2]
    return names_tool(pattern, tool)


def subjects_of_call(arguments: str) -> list[str]:
    """What regexes are tried on: compact JSON, the same with no escapes, and each string in it."""
    try:
        values = json.loads(arguments)
    except (ValueError, RecursionError):
        return [arguments]
    compact = json.dumps(values, ensure_ascii=False, separators=(",", ":"))
    return list(dict.fromkeys([arguments, compact, _unescaped(values), *_strings(values)]))


def _unescaped(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f'"{key}":{_unescaped(item)}' for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_unescaped, value)) + "]"
    return f'"{value}"' if isinstance(value, str) else json.dumps(value)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
