"""Reading a `pitfalls` command without running it, for the hook that guards constraints."""

import click

from team_pitfalls.agents.hook.own_command import Request
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.checks.shell.command import UNKNOWN, Words
from team_pitfalls.commands.cli import load_verb
from team_pitfalls.commands.lesson_flags import build_plan_line

_WRITE_VERBS = "add", "update", "retire"
_OTHER_GUARDED_VERBS = "apply", "init", "sync", "uninstall", "handoff"
# These flags say where to write or how to report, and are no part of a plan's line.
_NON_PLAN_FLAGS = "kb", "repo", "general", "personal", "as_json", "dry_run", "keep"


def read_request(words: Words) -> Request | None:
    """Parse the words after `pitfalls`. Return None if they cannot change the lessons in force."""
    verb, *args = (word.replace(UNKNOWN, "…") for word in words)
    if verb not in _WRITE_VERBS + _OTHER_GUARDED_VERBS:
        return None
    command = load_verb(verb)
    if isinstance(command, click.Group) and args and args[0] in command.commands:
        verb = f"{verb} {args[0]}"
        command = command.commands[args.pop(0)]

    try:
        # With no help option, `--help` raises a usage error instead of printing and exiting.
        flags = command.make_context(verb, list(args), help_option_names=[]).params
        return Request(verb, flags, _build_write_request(verb, flags))
    except (click.ClickException, Refusal):
        if verb != "update" or UNKNOWN not in "".join(words):
            return None

    # This update has a part that only the shell can expand, and may be valid after that. So it
    # is treated as the worst case, which is deleting the lesson.
    flags = command.make_context(verb, args, resilient_parsing=True).params
    return Request(verb, flags, {"op": "retire", "key": flags["key"], "delete": True})


def _build_write_request(verb: str, flags: Json) -> Json | None:
    if verb not in _WRITE_VERBS:
        return None
    plan_flags = {name: value for name, value in flags.items() if name not in _NON_PLAN_FLAGS}
    return build_plan_line(verb, plan_flags)
