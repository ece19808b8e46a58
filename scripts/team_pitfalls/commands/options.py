"""What the verbs share: their declaration, and the flags that spell an entry."""

import os
from collections.abc import Callable
from functools import reduce, wraps
from typing import Any

import click

from team_pitfalls.base.refusal import Refusal
from team_pitfalls.lessons.lesson import CHECK_LABELS, LEVELS, TYPES, Json
from team_pitfalls.store.finding import kb_of_hooks
from team_pitfalls.store.scope import Scope, find_scope

Function = Callable[..., Any]


def verb(
    *examples: str, scope: bool = True, lenient: bool = False, hooks: bool = False, **extra: Any
) -> Function:
    """Declare a verb. It gets its `Scope` first, from the flags that every verb takes.

    A `lenient` verb outlives broken settings; one about `hooks` means their knowledge base.
    """

    def declare(function: Function) -> click.Command:
        @wraps(function)
        def call(kb: str | None, repo: str | None, general: bool = False, **flags: Any) -> None:
            kb = kb or (kb_of_hooks(os.getcwd()) if hooks else None)
            found = [find_scope(os.getcwd(), kb, repo, general, lenient)] if scope else []
            function(*found, **flags)

        name = function.__module__.rpartition(".")[2].replace("_", "-")
        name = name if function.__name__ == "command" else function.__name__
        epilog = "\b\nExamples:\n" + "\n".join(f"  pitfalls {example}" for example in examples)
        command: click.Command = click.command(name, epilog=epilog, **extra)(call)
        command.params += [
            click.Option(["--repo"], metavar="NAME", help="The repo, if not this folder's."),
            click.Option(["--kb"], metavar="DIR", help="The knowledge base."),
        ]
        return command

    return declare


def _stack(*options: Function) -> Function:
    return lambda function: reduce(lambda inner, option: option(inner), reversed(options), function)


def _many(flag: str, name: str, metavar: str, help: str) -> Function:
    return click.option(flag, name, metavar=metavar, multiple=True, help=help)


def _complete_key(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    from team_pitfalls.store.view import View

    try:
        scope: Scope = find_scope(os.getcwd(), ctx.params.get("kb"), ctx.params.get("repo"))
    except Refusal:
        return []
    return sorted(key for key in View(scope).active if key.startswith(typed))


def key_argument(required: bool = True) -> Function:
    """KEY, which the shell can complete."""
    return click.argument("key", required=required, shell_complete=_complete_key)


as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
general = click.option("--general", is_flag=True, help="The general layer, for every repo.")
dry_run = click.option("--dry-run", is_flag=True, help="Show what would change, and stop.")
every_layer = click.option("--all", "every", is_flag=True, help="Every layer and status.")
output_format = click.option(
    "--format",
    type=click.Choice(["text", "github"]),
    default="text",
    help="github prints workflow annotations.",
)
check_flags = _stack(
    _many("--forbid-command", "command", "PATTERN", "Check: a command, as 'git push --force|-f'."),
    _many("--forbid-path", "path", "GLOB", "Check: a change to such a file."),
    _many("--forbid-text", "text", "REGEX", "Check: an added line, within the entry's paths."),
    _many("--require-message", "message", "REGEX", "Check: every commit message matches."),
    _many("--before", "evidence", "PATTERN", "Check: this command waits for --require."),
    click.option(
        "--require", metavar="CMD", help="What must have passed on the files as they are."
    ),
    _many("--catches", "catches", "EXAMPLE", "An example on which the check must fire."),
    _many("--allows", "allows", "EXAMPLE", "An example on which it must not."),
)
lesson_flags = _stack(
    click.option(
        "--type", type=click.Choice(TYPES), help="What kind of lesson; by default, a rule."
    ),
    click.option(
        "--level", type=click.Choice(LEVELS), help="Loaded when relevant; always; blocking."
    ),
    click.option("--why", help="The evidence."),
    click.option("--wrong", help="What was misunderstood."),
    _many("--term", "terms", "WORD", "A word that calls this term up."),
    click.option("--symptom", help="Text in a failed command's output that calls this fix up."),
    _many("--tag", "tags", "WORD", "A word that a future task would use."),
    _many("--path", "paths", "GLOB", "Load it only when such a file is in play."),
    check_flags,
)


def plan_line(scope: Scope, op: str, flags: Json) -> Json:
    """The flags that were given, as a line of a plan."""
    line = {"op": op, **given(flags)}
    return line | ({"repo": scope.repo} if scope.named else {})


def given(flags: Json) -> Json:
    """Flags by their JSON names, with those of a check gathered under `check`."""
    values = {k: list(v) if type(v) is tuple else v for k, v in flags.items() if v or v == ""}
    check: Json = {p: values.pop(p) for p in ("require", "catches", "allows") if p in values}
    for kind in [kind for kind in CHECK_LABELS if kind in values]:
        if "kind" in check:
            raise Refusal("bad-check", "An entry has one kind of check. Make two entries.")
        check |= {"kind": kind, "patterns": values.pop(kind)}
    return values | ({"check": check} if check else {})
