"""What a command prints, where the line itself says so."""

import re
from collections.abc import Callable

from team_pitfalls.base.system import is_absolute
from team_pitfalls.git.folders import project_root
from team_pitfalls.shell.command import UNKNOWN, Words
from team_pitfalls.shell.escapes import unescape

MAX_PRINTED = 1_000_000  # characters, from one printf

_SILENT = "cd", "export", "local", "declare", "set", "shift", "unset", "true", "false", ":"


def printed_by(words: Words, cwd: str, stdin: str | None, read: Callable[[str], str]) -> str:
    """A command's output. `read` gives the text of a file that the line has written."""
    match words:
        case ("echo", *args):
            return _echo(args)
        case ("printf", "-v", *_):
            return ""
        case ("printf", *args):
            return printf(tuple(args))
        case ("cat",) | ("cat", "-") | ("tee", *_):
            return UNKNOWN if stdin is None else stdin
        case ("cat", file):
            return read(file)
        case ("pwd", *_):
            return f"{cwd}\n"
        case ("which", name) | ("command", "-v", name):
            return f"{name}\n"
        case ("git", "rev-parse", "--show-toplevel") if is_absolute(cwd) and UNKNOWN not in cwd:
            return f"{project_root(cwd) or UNKNOWN}\n"
    return "" if words[0] in _SILENT else UNKNOWN


def printf(args: Words) -> str:
    """What `printf` makes of its arguments. The format is used again until they are spent."""
    if args[:1] == ("--",):
        args = args[1:]
    if not args:
        return ""
    # Text and conversions take turns in this.
    pieces = re.split(r"(%[-+ #0-9.]{0,9}[a-zA-Z%])", args[0])
    values = list(reversed(args[1:]))
    if len(args[0]) * len(args) > MAX_PRINTED:
        return UNKNOWN
    printed = []
    while True:
        left = len(values)
        for number, piece in enumerate(pieces):
            if number % 2 == 0:
                printed.append(unescape(piece))
            elif piece == "%%":
                printed.append("%")
            else:
                printed.append(_converted(piece, values.pop() if values else ""))
        if len(values) in (0, left):
            return "".join(printed)


def _converted(conversion: str, value: str) -> str:
    if conversion in ("%s", "%d"):
        return value
    return unescape(value) if conversion == "%b" else UNKNOWN


def _echo(args: list[str]) -> str:
    flags = ""
    for at, arg in enumerate([*args, ""]):
        if len(arg) < 2 or not arg.startswith("-") or arg[1:].strip("neE"):
            args = args[at:]
            break
        flags += arg
    text = " ".join(args)
    if "e" in flags:
        text = unescape(text)
    return text if "n" in flags else text + "\n"
