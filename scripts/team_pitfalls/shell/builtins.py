"""The builtins that change what later words mean: folders, variables and options."""

import re

from team_pitfalls.shell.command import UNKNOWN, Words
from team_pitfalls.shell.environment import Environment, join
from team_pitfalls.shell.output import printf

_SET_FROM_INPUT = "read", "mapfile", "readarray", "getopts", "let"


def apply_builtin(words: Words, environment: Environment) -> None:
    """Change the environment as a command would. Most commands leave it alone."""
    name, args = words[0], words[1:]
    operands = [arg for arg in args if not arg.startswith("-") or arg == "-"]
    if name in ("cd", "pushd", "popd"):
        _change_folder(name, operands, environment)
    elif name == "set":
        _set(args, environment)
    elif name == "shift" and environment.arguments is not None:
        count = operands[0] if operands else "1"
        is_plain = re.fullmatch("[0-9]{1,4}", count)
        environment.arguments = environment.arguments[int(count) :] if is_plain else None
    elif name == "export" or (name in ("declare", "typeset") and "x" in "".join(args[:1])):
        environment.exported.update(operand.partition("=")[0] for operand in operands)
    elif name == "unset":
        for operand in operands:
            if "-f" in args:
                environment.functions.pop(operand, None)
            else:
                environment.variables[operand] = ()
    elif name in _SET_FROM_INPUT:
        for operand in operands:
            environment.variables.pop(re.split(r"\W", operand, maxsplit=1)[0], None)
    elif name == "printf" and args[:1] == ("-v",) and len(args) > 2:
        environment.variables[args[1]] = (printf(args[2:]),)


def set_options(args: Words, environment: Environment) -> Words | None:
    """Take in options, as `set` and a new shell do. Gives the arguments after them, if any."""
    at = 0
    while at < len(args) and args[at].startswith(("-", "+")):
        flags = args[at]
        at += 1
        if flags in ("-", "--"):
            return args[at:]
        if flags.startswith("--"):
            continue
        named = ""
        if "o" in flags.lower() and at < len(args):
            named = args[at]
            at += 1
        is_on = flags.startswith("-")
        if "e" in flags or named == "errexit":
            environment.errexit = is_on
        if named == "pipefail":
            environment.pipefail = is_on
    return args[at:] or None


def _set(args: Words, environment: Environment) -> None:
    arguments = set_options(args, environment)
    if arguments is not None:
        environment.arguments = arguments


def _change_folder(name: str, operands: list[str], environment: Environment) -> None:
    target = join(environment.cwd, operands[0] if operands else "~")
    if name == "popd":
        target = environment.folders[-1] if environment.folders else UNKNOWN
        environment.folders = environment.folders[:-1]
    elif name == "pushd":
        environment.folders = (*environment.folders[-99:], environment.cwd)
    elif operands == ["-"]:
        target = "".join(environment.value("OLDPWD"))
    environment.move_to(target)
