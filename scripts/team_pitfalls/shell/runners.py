"""What a command runs in its turn. Most of it follows from the table of programs."""

import re
import shlex
from collections.abc import Callable, Iterator
from itertools import islice, product, takewhile

from team_pitfalls.shell.arguments import Arguments
from team_pitfalls.shell.command import UNKNOWN, Inner, Words, may_be_of_windows
from team_pitfalls.shell.writers import found_by

SHELLS = "bash", "sh", "zsh", "dash", "ksh", "ash", "mksh"
MAX_RUNS = 50  # of one command by xargs or parallel

_IN_SAME_SHELL = "builtin", "command", "noglob", "nocorrect"
_ASSIGNMENT = r"[A-Za-z_]\w*="
_PLACEHOLDER = r"\{[0-9]*[./#%]*\}"  # of parallel


def inner_commands(
    program: str, arguments: Arguments, stdin: str | None, read: Callable[[str], str]
) -> Iterator[Inner]:
    """`program` is as it was typed. `read` gives the text of a file that the line has written."""
    name = arguments.name
    args = arguments.words[1:]

    def script(file: str) -> str:
        return (stdin or UNKNOWN) if file in ("-", "/dev/stdin") else read(file)

    if "/" in program and _is_for_a_shell(read(program)):
        yield Inner(read(program), faithful=True, arguments=(program, *args))
    elif may_be_of_windows(name):
        from team_pitfalls.shell.powershell.cmdlets import (
            list_inner_commands,  # bash has no use for it
        )

        yield from list_inner_commands(arguments.words, stdin)
    elif name in SHELLS:
        yield from _shell(args, script)
    elif name == "eval":
        yield Inner(" ".join(_without_dashes(args)), faithful=True, in_same_shell=True)
    elif name in ("source", ".") and args and script(args[0]) != UNKNOWN:
        yield Inner(script(args[0]), True, in_same_shell=True, is_file=True, takes_stdin=True)
    elif name == "trap" and len(_without_dashes(args)) > 1:
        yield Inner(_without_dashes(args)[0], in_same_shell=True)
    elif name == "find":
        for command, path in islice(product(arguments.executed, found_by(arguments)), MAX_RUNS):
            if command:
                yield Inner(tuple(word.replace("{}", path) for word in command))
    elif arguments.previews or arguments.has(f"--version {arguments.row.inert}"):
        return
    elif name == "xargs":
        yield from _xargs(arguments, stdin)
    elif name == "parallel":
        yield from _parallel(arguments.rest, stdin)
    else:
        yield from _by_the_table(arguments)


def _by_the_table(arguments: Arguments) -> Iterator[Inner]:
    row, rest = arguments.row, arguments.rest
    if sources := arguments.values(row.source):
        for source in sources:
            if arguments.name == "env":
                source = f"env {source} {shlex.join(rest)}"
            elif arguments.name.startswith("pnp"):  # its -c is about all that follows
                source = " ".join([source, *rest])
            yield Inner(source, row.faithful)
    elif row.runs == "script":
        if arguments.name != "perl" and (modules := arguments.values("-m")):
            yield Inner((modules[0], *rest), faithful=True)
    elif row.runs == "source" and rest:
        yield Inner(" ".join(rest), row.faithful)
    elif rest:
        assignments = tuple(takewhile(lambda word: re.match(_ASSIGNMENT, word), rest))
        rest = rest[len(assignments) :]
        if rest and row.runs == "package":
            rest = (_without_version(rest[0]), *_without_dashes(rest[1:]))
        if rest:
            in_same_shell = arguments.name in _IN_SAME_SHELL
            yield Inner(rest, row.faithful, in_same_shell, assignments=assignments)


def _shell(args: Words, script: Callable[[str], str]) -> Iterator[Inner]:
    at = 0
    flags = ""
    while at < len(args) and args[at].startswith(("-", "+")) and args[at] not in ("-", "--"):
        short = "" if args[at].startswith("--") else args[at]
        flags += short
        at += 2 if "o" in short.lower() or args[at] in ("--rcfile", "--init-file") else 1
    options, operands = args[:at], _without_dashes(args[at:])
    if "n" in flags or "--version" in options or "--help" in options:
        return

    if "c" in flags:
        if operands:
            yield Inner(operands[0], True, options=options, arguments=operands[1:] or ("sh",))
        return
    if "s" in flags or not operands:
        operands = ("-", *operands)
    source = script(operands[0])
    if source != UNKNOWN:
        takes_stdin = operands[0] in ("-", "/dev/stdin")
        yield Inner(source, True, takes_stdin=takes_stdin, options=options, arguments=operands)


def _xargs(arguments: Arguments, stdin: str | None) -> Iterator[Inner]:
    command = arguments.rest
    if not command:
        return
    marks = arguments.values("-I -J")
    if arguments.has("-i --replace"):
        marks.append("{}")
    if stdin is None or arguments.has("-a --arg-file -0 --null -d --delimiter"):
        stdin = UNKNOWN
    if not marks or not marks[0]:
        yield Inner((*command, *stdin.split()), takes_stdin=True)
        return
    for line in stdin.strip().split("\n")[:MAX_RUNS]:
        words = tuple(word.replace(marks[0], line[:1000]) for word in command)
        yield Inner(words, takes_stdin=True)


def _parallel(rest: Words, stdin: str | None) -> Iterator[Inner]:
    """`parallel COMMAND ::: a b ::: c d`. With no command, each input is one."""
    groups: list[list[str]] = [[]]
    for word in rest:
        if word.startswith(":::"):
            groups.append([])
        else:
            groups[-1].append(word)
    command = " ".join(groups[0])
    inputs = groups[1:] or [(stdin or UNKNOWN).splitlines()]
    for values in islice(product(*inputs), MAX_RUNS):
        given = shlex.join(values)[:1000] if command else " ".join(values)
        source, replaced = re.subn(_PLACEHOLDER, UNKNOWN, command.replace("{}", given))
        if not replaced and "{}" not in command:
            source = f"{command} {given}"
        yield Inner(source, takes_stdin=True)


def _is_for_a_shell(text: str) -> bool:
    if not text.startswith("#!"):
        return not text.startswith(UNKNOWN)
    return any(word in SHELLS for word in re.split("[/ ]", text.partition("\n")[0]))


def _without_dashes(args: Words) -> Words:
    return args[1:] if args[:1] == ("--",) else args


def _without_version(package: str) -> str:
    """`npm` for npm@10, and `ruff` for ruff==0.6."""
    return package[:1] + re.split(r"[@=<>~\[]", package[1:], maxsplit=1)[0]
