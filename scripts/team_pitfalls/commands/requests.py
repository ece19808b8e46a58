"""Reading a `pitfalls` command without running it, for the hook that guards constraints."""

import click

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.commands.cli import load_verb
from team_pitfalls.commands.lesson_flags import plan_line
from team_pitfalls.hook.request import Request
from team_pitfalls.shell.command import UNKNOWN, Words

_WRITES = "add", "update", "retire"
_OTHERS = "apply", "sync", "uninstall", "handoff"
_NOT_OF_A_WRITE = "kb", "repo", "general", "personal", "as_json", "dry_run"


def read_request(words: Words) -> Request | None:
    """What the words after `pitfalls` ask for, if it could change what is in force."""
    verb, *args = (word.replace(UNKNOWN, "…") for word in words)
    if verb not in _WRITES + _OTHERS:
        return None
    command = load_verb(verb)
    if isinstance(command, click.Group) and args and args[0] in command.commands:
        verb = f"{verb} {args[0]}"
        command = command.commands[args.pop(0)]

    try:
        # Without its names, a call for help is one more usage error.
        flags = command.make_context(verb, list(args), help_option_names=[]).params
        return Request(verb, flags, _write(verb, flags))
    except (click.ClickException, Refusal):
        if verb != "update" or UNKNOWN not in "".join(words):
            return None

    # It may be valid once the shell has filled it in, so the worst is assumed.
    flags = command.make_context(verb, args, resilient_parsing=True).params
    return Request(verb, flags, {"op": "retire", "key": flags["key"], "delete": True})


def _write(verb: str, flags: Json) -> Json | None:
    if verb not in _WRITES:
        return None
    return plan_line(verb, {name: flags[name] for name in flags if name not in _NOT_OF_A_WRITE})
