"""Finding the commands that another command runs, mostly from the table of programs."""

import re
import shlex
from collections.abc import Callable, Iterator
from itertools import islice, product, takewhile

from team_pitfalls.checks.shell.arguments import Arguments
from team_pitfalls.checks.shell.command import UNKNOWN, InnerCommand, Words, may_be_windows_command
from team_pitfalls.checks.shell.writers import guess_find_results

SHELLS = "bash", "sh", "zsh", "dash", "ksh", "ash", "mksh"
MAX_RUNS = 50  # how many runs of one command by find, xargs or parallel are followed

_IN_SAME_SHELL = "builtin", "command", "noglob", "nocorrect"
_ASSIGNMENT = r"[A-Za-z_]\w*="
_PLACEHOLDER = r"\{[0-9]*[./#%]*\}"  # the replacement strings of parallel, such as {1} and {.}


def find_inner_commands(
    program: str, arguments: Arguments, stdin: str | None, read: Callable[[str], str]
) -> Iterator[InnerCommand]:
    """Yield what a command runs.

    `program` is as it was typed. `read` gives the text of a file that the line has written.
    """
    name = arguments.name
    args = arguments.words[1:]

    def read_script(file: str) -> str:
        if file in ("-", "/dev/stdin"):
            return stdin or UNKNOWN
        return read(file)

    if "/" in program and _is_shell_script(read(program)):
        yield InnerCommand(read(program), forwards_status=True, arguments=(program, *args))
    elif may_be_windows_command(name):
        # Imported late, because most bash lines do not need it.
        from team_pitfalls.checks.shell.powershell.cmdlets import find_windows_inner_commands

        yield from find_windows_inner_commands(arguments.words, stdin)
    elif name in SHELLS:
        yield from _unwrap_shell(args, read_script)
    elif name == "eval":
        source = " ".join(_drop_double_dash(args))
        yield InnerCommand(source, forwards_status=True, in_same_shell=True)
    elif name in ("source", ".") and args and read_script(args[0]) != UNKNOWN:
        source = read_script(args[0])
        yield InnerCommand(
            source, forwards_status=True, in_same_shell=True, is_file=True, takes_stdin=True
        )
    elif name == "trap" and len(_drop_double_dash(args)) > 1:
        yield InnerCommand(_drop_double_dash(args)[0], in_same_shell=True)
    elif name == "find":
        runs = product(arguments.exec_commands, guess_find_results(arguments))
        for command, path in islice(runs, MAX_RUNS):
            if command:
                yield InnerCommand(tuple(word.replace("{}", path) for word in command))
    elif arguments.previews or arguments.has(f"--version {arguments.row.no_run_options}"):
        return
    elif name == "xargs":
        yield from _unwrap_xargs(arguments, stdin)
    elif name == "parallel":
        yield from _unwrap_parallel(arguments.rest, stdin)
    else:
        yield from _unwrap_by_table(arguments)


def _unwrap_by_table(arguments: Arguments) -> Iterator[InnerCommand]:
    row, rest = arguments.row, arguments.rest
    sources = arguments.values(row.source)
    if sources:
        for source in sources:
            if arguments.name == "env":
                source = f"env {source} {shlex.join(rest)}"
            elif arguments.name.startswith("pnp"):  # for pnpm and pnpx, -c covers all later words
                source = " ".join([source, *rest])
            yield InnerCommand(source, row.forwards_status)
    elif row.runs == "script":
        modules = arguments.values("-m")
        if modules and arguments.name != "perl":
            yield InnerCommand((modules[0], *rest), forwards_status=True)
    elif row.runs == "source" and rest:
        yield InnerCommand(" ".join(rest), row.forwards_status)
    elif rest:
        assignments = tuple(takewhile(lambda word: re.match(_ASSIGNMENT, word), rest))
        rest = rest[len(assignments) :]
        if rest and row.runs == "package":
            rest = (_strip_version(rest[0]), *_drop_double_dash(rest[1:]))
        if rest:
            in_same_shell = arguments.name in _IN_SAME_SHELL
            yield InnerCommand(rest, row.forwards_status, in_same_shell, assignments=assignments)


def _unwrap_shell(args: Words, read_script: Callable[[str], str]) -> Iterator[InnerCommand]:
    index = 0
    flags = ""
    while index < len(args):
        option = args[index]
        if not option.startswith(("-", "+")) or option in ("-", "--"):
            break
        short_flags = "" if option.startswith("--") else option
        flags += short_flags
        takes_value = "o" in short_flags.lower() or option in ("--rcfile", "--init-file")
        index += 2 if takes_value else 1
    options, operands = args[:index], _drop_double_dash(args[index:])
    if "n" in flags or "--version" in options or "--help" in options:
        return

    if "c" in flags:
        if operands:
            yield InnerCommand(
                operands[0],
                forwards_status=True,
                options=options,
                arguments=operands[1:] or ("sh",),
            )
        return
    if "s" in flags or not operands:
        operands = ("-", *operands)
    source = read_script(operands[0])
    if source != UNKNOWN:
        takes_stdin = operands[0] in ("-", "/dev/stdin")
        yield InnerCommand(
            source,
            forwards_status=True,
            takes_stdin=takes_stdin,
            options=options,
            arguments=operands,
        )


def _unwrap_xargs(arguments: Arguments, stdin: str | None) -> Iterator[InnerCommand]:
    command = arguments.rest
    if not command:
        return
    placeholders = arguments.values("-I -J")
    if arguments.has("-i --replace"):
        placeholders.append("{}")
    if stdin is None or arguments.has("-a --arg-file -0 --null -d --delimiter"):
        stdin = UNKNOWN
    if not placeholders or not placeholders[0]:
        yield InnerCommand((*command, *stdin.split()), takes_stdin=True)
        return
    for line in stdin.strip().split("\n")[:MAX_RUNS]:
        words = tuple(word.replace(placeholders[0], line[:1000]) for word in command)
        yield InnerCommand(words, takes_stdin=True)


def _unwrap_parallel(rest: Words, stdin: str | None) -> Iterator[InnerCommand]:
    """Handle `parallel COMMAND ::: a b ::: c d`. With no COMMAND, each input is a command."""
    groups: list[list[str]] = [[]]
    for word in rest:
        if word.startswith(":::"):
            groups.append([])
        else:
            groups[-1].append(word)
    command = " ".join(groups[0])
    inputs = groups[1:] or [(stdin or UNKNOWN).splitlines()]
    for values in islice(product(*inputs), MAX_RUNS):
        input_text = shlex.join(values)[:1000] if command else " ".join(values)
        source, replaced = re.subn(_PLACEHOLDER, UNKNOWN, command.replace("{}", input_text))
        if not replaced and "{}" not in command:
            source = f"{command} {input_text}"
        yield InnerCommand(source, takes_stdin=True)


def _is_shell_script(text: str) -> bool:
    if not text.startswith("#!"):
        return not text.startswith(UNKNOWN)
    return any(word in SHELLS for word in re.split("[/ ]", text.partition("\n")[0]))


def _drop_double_dash(args: Words) -> Words:
    return args[1:] if args[:1] == ("--",) else args


def _strip_version(package: str) -> str:
    """Turn `npm@10` into `npm`, and `ruff==0.6` into `ruff`."""
    return package[:1] + re.split(r"[@=<>~\[]", package[1:], maxsplit=1)[0]
