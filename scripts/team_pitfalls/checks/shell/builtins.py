"""The builtins that change what later words mean: folders, variables and options."""

import re

from team_pitfalls.checks.shell.command import UNKNOWN, Words
from team_pitfalls.checks.shell.environment import Environment, join
from team_pitfalls.checks.shell.output import printf

_SET_FROM_INPUT = "read", "mapfile", "readarray", "getopts", "let"


def apply_builtin(words: Words, environment: Environment) -> None:
    """Change the environment as a command would. Most commands leave it alone."""
    name, args = words[0], words[1:]
    operands = [arg for arg in args if not arg.startswith("-") or arg == "-"]
    if name in ("cd", "pushd", "popd"):
        _change_folder(name, operands, environment)
    elif name == "set":
        _apply_set(args, environment)
    elif name == "shift" and environment.arguments is not None:
        count = operands[0] if operands else "1"
        is_number = re.fullmatch("[0-9]{1,4}", count)
        environment.arguments = environment.arguments[int(count) :] if is_number else None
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
    """Apply options as `set` and a new shell do. Return the arguments after them, if any."""
    index = 0
    while index < len(args) and args[index].startswith(("-", "+")):
        flags = args[index]
        index += 1
        if flags in ("-", "--"):
            return args[index:]
        if flags.startswith("--"):
            continue
        option_name = ""
        if "o" in flags.lower() and index < len(args):
            option_name = args[index]
            index += 1
        is_on = flags.startswith("-")
        if "e" in flags or option_name == "errexit":
            environment.errexit = is_on
        if option_name == "pipefail":
            environment.pipefail = is_on
    return args[index:] or None


def _apply_set(args: Words, environment: Environment) -> None:
    arguments = set_options(args, environment)
    if arguments is not None:
        environment.arguments = arguments


def _change_folder(name: str, operands: list[str], environment: Environment) -> None:
    target = join(environment.cwd, operands[0] if operands else "~")
    if name == "popd":
        target = environment.folder_stack[-1] if environment.folder_stack else UNKNOWN
        environment.folder_stack = environment.folder_stack[:-1]
    elif name == "pushd":
        environment.folder_stack = (*environment.folder_stack[-99:], environment.cwd)
    elif operands == ["-"]:
        target = "".join(environment.get_value("OLDPWD"))
    environment.move_to(target)
