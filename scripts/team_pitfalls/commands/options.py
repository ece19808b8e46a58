"""The decorator that declares a verb (a subcommand), and the flags that verbs share."""

import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from team_pitfalls.base.names import ALLOWED_VERBS
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.git.run import forbid_programs
from team_pitfalls.knowledge.layers.finding import (
    NO_KB,
    find_kb_instead_of_checkout,
    find_kbs,
    is_kb,
)
from team_pitfalls.knowledge.layers.scope import Scope, find_scope
from team_pitfalls.state.ledger import has_pending_transaction
from team_pitfalls.state.places import get_personal_kb_path

Function = Callable[..., Any]


class GroupedOption(click.Option):
    """An option that `--help` lists under a heading."""

    def __init__(self, *args: Any, group: str, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.group = group


class _GroupedHelpCommand(click.Command):
    """A command whose `--help` lists options by group, with the ungrouped ones last."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for param in self.get_params(ctx):
            if not isinstance(param, click.Option):
                continue
            record = param.get_help_record(ctx)
            if record:
                title = getattr(param, "group", "Options")
                groups.setdefault(title, []).append(record)
        for title in sorted(groups, key=lambda title: title == "Options"):
            with formatter.section(title):
                formatter.write_dl(groups[title])


def verb(
    *examples: str,
    scope: bool = True,
    lenient: bool = False,
    uses_hooks_kb: bool = False,
    creates_personal_kb: bool = False,
    skip_without_kb: bool = False,
    **command_settings: Any,
) -> Callable[[Function], click.Command]:
    """Declare a verb, with the flags `--repo` and `--kb`, and with `examples` in its `--help`.

    - `scope`: the function's first argument is the `Scope` that those flags select.
    - `lenient`: the verb runs even if the settings are broken.
    - `uses_hooks_kb`: without `--kb`, the verb means the knowledge base that the hooks use. If it
      takes no scope, its first argument is that knowledge base, or None.
    - `creates_personal_kb`: `--personal` creates the personal knowledge base if it is missing.
    - `skip_without_kb`: the verb does nothing where there is no knowledge base.
    """
    # "\b" keeps click from rewrapping the paragraph.
    epilog = "\b\nExamples:\n" + "\n".join(f"  pitfalls {example}" for example in examples)

    def decorator(function: Function) -> click.Command:
        @wraps(function)
        def wrapper(
            kb: str | None,
            repo: str | None,
            general: bool = False,
            personal: bool = False,
            **flags: Any,
        ) -> None:
            if _derive_verb_name(function) in ALLOWED_VERBS:
                # An agent may run these verbs outside its sandbox, in a repository that it made.
                forbid_programs()
            if uses_hooks_kb and not kb:
                kb = find_kb_instead_of_checkout(os.getcwd())
            if personal:
                may_create = creates_personal_kb and not flags.get("dry_run")
                kb = _require_personal_kb(kb, may_create)
            if skip_without_kb and not find_kbs(kb, os.getcwd()):
                return
            if scope:
                selected_scope = find_scope(os.getcwd(), kb, repo, general, lenient)
                _finish_pending_writes(selected_scope)
                function(selected_scope, **flags)
            elif uses_hooks_kb:
                function(kb, **flags)
            else:
                function(**flags)

        make_command = click.command(
            _derive_verb_name(function), _GroupedHelpCommand, epilog=epilog, **command_settings
        )
        command = make_command(wrapper)
        command.params += [
            click.Option(["--repo"], metavar="NAME", help="The repo, if not this folder's."),
            click.Option(["--kb"], metavar="DIR", help="The knowledge base."),
        ]
        return command

    return decorator


def key_argument(required: bool = True) -> Function:
    """Declare the KEY argument, with shell completion."""
    return click.argument("key", required=required, shell_complete=_complete_key)


def key_arguments(function: Function) -> Function:
    """Declare the KEY argument, which may be given several times."""
    declare = click.argument(
        "keys", metavar="KEY...", nargs=-1, required=True, shell_complete=_complete_key
    )
    return declare(function)


def _require_personal_kb(kb: str | None, may_create: bool) -> str:
    if kb:
        raise Refusal("usage", "--kb and --personal name different knowledge bases. Give one.")
    folder = get_personal_kb_path()
    if not is_kb(folder):
        if not may_create:
            raise Refusal(
                NO_KB, "You have no personal lessons yet. Record one with: add --personal"
            )
        from team_pitfalls.agents.setup.init import init_personal

        init_personal(Path(folder))
    return folder


def _finish_pending_writes(scope: Scope) -> None:
    for base in scope.bases:
        if has_pending_transaction(base.folder):
            # Imported here, since an unfinished transaction is rare.
            from team_pitfalls.knowledge.writer.saving import settle

            settle(base.folder)


def _derive_verb_name(function: Function) -> str:
    """Name a verb after its module, or a subcommand such as `handoff show` after its function."""
    if function.__name__ != "command":
        return function.__name__
    return function.__module__.rpartition(".")[2].replace("_", "-")


def _complete_key(ctx: click.Context, param: click.Parameter, prefix: str) -> list[str]:
    from team_pitfalls.knowledge.layers.view import View

    try:
        scope = find_scope(os.getcwd(), ctx.params.get("kb"), ctx.params.get("repo"))
    except Refusal:
        return []
    return sorted(key for key in View(scope).active if key.startswith(prefix))


as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
personal = click.option("--personal", is_flag=True, help="Your own lessons, which nobody shares.")
dry_run = click.option("--dry-run", is_flag=True, help="Show what would change, and stop.")
starter = click.option("--starter", is_flag=True, help="Add the lessons that most teams want.")
every_layer = click.option("--all", "every", is_flag=True, help="Every layer and status.")
output_format = click.option(
    "--format",
    type=click.Choice(["text", "github"]),
    default="text",
    help="github prints workflow annotations.",
)


def general(function: Function) -> Function:
    """Add `--general` and `--personal`, which choose the layer and the knowledge base."""
    general_option = click.option(
        "--general", is_flag=True, help="The general layer, for every repo."
    )
    return general_option(personal(function))
