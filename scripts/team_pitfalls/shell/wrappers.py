"""Programs that run other programs, and what each of them would run."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from team_pitfalls.shell.command import Words


class Wrapper(NamedTuple):
    """How to find the wrapped command among a wrapper's arguments."""

    valued: str = ""  # options that take a value
    inert: str = ""  # options with which it runs nothing
    operands: int = 0  # its own arguments, before the command
    faithful: bool = True  # whether it exits as the command did


WRAPPERS = {
    "builtin": Wrapper(),
    "busybox": Wrapper(),
    "caffeinate": Wrapper("-t -w"),
    "chrt": Wrapper(inert="-p", operands=1),
    "command": Wrapper(inert="-v -V"),
    "coproc": Wrapper(faithful=False),
    "corepack": Wrapper(),
    "doas": Wrapper("-u -C"),
    "env": Wrapper("-u -C --unset --chdir"),
    "exec": Wrapper("-a"),
    "flock": Wrapper("-w -E --timeout --conflict-exit-code", operands=1),
    "ionice": Wrapper("-c -n --class --classdata", inert="-p"),
    "nice": Wrapper("-n --adjustment"),
    "nohup": Wrapper(),
    "npx": Wrapper("-p --package"),
    "setsid": Wrapper(faithful=False),
    "stdbuf": Wrapper("-i -o -e"),
    "sudo": Wrapper(
        "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir",
        inert="-l -v -e -K -V --list --validate --edit",
    ),
    "taskset": Wrapper(inert="-p", operands=1),
    "time": Wrapper("-f -o --format --output"),
    "timeout": Wrapper("-s -k --signal --kill-after", operands=1),
    "xargs": Wrapper(
        "-I -n -P -L -s -d -E -a --max-args --max-procs --delimiter --arg-file", faithful=False
    ),
    "bundle exec": Wrapper(),
    "pitfalls verify": Wrapper("--kb --repo"),
    "pnpm exec": Wrapper(),
    "poetry run": Wrapper(),
    "uv run": Wrapper("--with --python -p --project --directory --extra --group --package"),
    # The grammar takes these for programs after `time` or `!`.
    **dict.fromkeys(("{", "!", "if", "then", "else", "while", "do"), Wrapper(faithful=False)),
}
SHELLS = "bash", "sh", "zsh", "dash", "ksh", "ash"
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")


class Inner(NamedTuple):
    """A command's words, or shell source, that a wrapper runs."""

    runs: Words | str
    faithful: bool = False


def unwrap(words: Words, stdin: str | None) -> Iterator[Inner]:
    """What a command runs in its turn."""
    name, *args = words
    if args and f"{name} {args[0]}" in WRAPPERS:
        name = f"{name} {args.pop(0)}"
    if name in SHELLS:
        yield from _shell(args, stdin)
    elif name == "eval":
        yield Inner(" ".join(args), faithful=True)
    elif name == "trap" and len(args) > 1:
        yield Inner(args[args[0] == "--"])
    elif name == "watch":
        yield Inner(" ".join(_after_options(args, Wrapper("-n --interval"))))
    elif name in ("source", ".") and args == ["/dev/stdin"] and stdin:
        yield Inner(stdin)
    elif name == "find":
        starts = (
            at for at, arg in enumerate(args) if arg in ("-exec", "-execdir", "-ok", "-okdir")
        )
        for at in starts:
            yield Inner(tuple(takewhile(lambda arg: arg not in (";", "+"), args[at + 1 :])))
    elif re.fullmatch(r"python[\d.]*", name) and args[:1] == ["-m"]:
        yield Inner(tuple(args[1:]), faithful=True)
    elif name in ("su", "script", "runuser") and "-c" in args[:-1]:
        yield Inner(args[args.index("-c") + 1])
    elif name == "env" and args[:1] in (["-S"], ["--split-string"]):
        yield Inner(" ".join(["env", *args[1:]]), faithful=True)
    elif wrapper := WRAPPERS.get(name):
        rest = _after_options(args, wrapper)
        is_source = name == "flock" and rest[:1] == ("-c",)
        yield Inner(" ".join(rest[1:]) if is_source else rest, wrapper.faithful)


def _after_options(args: list[str], wrapper: Wrapper) -> Words:
    valued, inert = wrapper.valued.split(), [*wrapper.inert.split(), "--help", "--version"]
    at = 0
    while at < len(args) and (args[at].startswith("-") or _ASSIGNMENT.match(args[at])):
        arg = args[at]
        cluster = [f"-{c}" for c in arg[1:]] if re.match(r"-\w", arg) else [arg]
        own = list(takewhile(lambda option: option not in valued, cluster))
        if any(option in inert for option in own):
            return ()
        at += 2 if len(own) == len(cluster) - 1 else 1
    return tuple(args[at + wrapper.operands :])


def _shell(args: list[str], stdin: str | None) -> Iterator[Inner]:
    at, flags = 0, ""
    while at < len(args) and args[at].startswith(("-", "+")):
        short = "" if args[at].startswith("--") else args[at]
        flags += short
        at += 2 if short.endswith(("o", "O")) or args[at] in ("--rcfile", "--init-file") else 1
    script = args[at] if at < len(args) else None
    if "n" in flags or "--version" in args[:at]:
        return
    if "c" in flags and script is not None:
        yield Inner(script, faithful=True)
    elif stdin and (script in (None, "/dev/stdin") or "s" in flags):
        yield Inner(stdin, faithful=True)
