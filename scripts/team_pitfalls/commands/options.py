"""What the verbs share: their declaration, and their common flags."""

import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from team_pitfalls.base.names import ALLOWED_VERBS, RUNS_ALONE
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.store.finding import NO_KB, find_kbs, is_kb, kb_of_hooks, personal_kb
from team_pitfalls.store.ledger import has_a_transaction
from team_pitfalls.store.scope import Scope, find_scope

Function = Callable[..., Any]


class Grouped(click.Option):
    """An option that `--help` lists under a heading."""

    def __init__(self, *args: Any, group: str, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.group = group


class _Verb(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for param in self.get_params(ctx):
            if isinstance(param, click.Option) and (record := param.get_help_record(ctx)):
                groups.setdefault(getattr(param, "group", "Options"), []).append(record)
        for title in sorted(groups, key=lambda title: title == "Options"):
            with formatter.section(title):
                formatter.write_dl(groups[title])


def verb(
    *examples: str,
    scope: bool = True,
    lenient: bool = False,
    hooks: bool = False,
    adds: bool = False,
    idles: bool = False,
    **extra: Any,
) -> Callable[[Function], click.Command]:
    """Declare a verb. It gets its `Scope` first, from the flags that every verb takes.

    A `lenient` verb outlives broken settings; one about `hooks` means their knowledge base. One
    that `adds` makes the personal knowledge base when it is first asked for. One that `idles` does
    nothing where there is no knowledge base.
    """
    epilog = "\b\nExamples:\n" + "\n".join(f"  pitfalls {example}" for example in examples)

    def declare(function: Function) -> click.Command:
        @wraps(function)
        def call(
            kb: str | None,
            repo: str | None,
            general: bool = False,
            personal: bool = False,
            **flags: Any,
        ) -> None:
            if _name_of(function) in ALLOWED_VERBS:
                os.environ[RUNS_ALONE] = "1"
            if hooks and not kb:
                kb = kb_of_hooks(os.getcwd())
            if personal:
                kb = _personal(kb, may_make_it=adds and not flags.get("dry_run"))
            if idles and not find_kbs(kb, os.getcwd()):
                return
            if scope:
                function(_settled(find_scope(os.getcwd(), kb, repo, general, lenient)), **flags)
            elif hooks:
                function(kb, **flags)
            else:
                function(**flags)

        command = click.command(_name_of(function), _Verb, epilog=epilog, **extra)(call)
        command.params += [
            click.Option(["--repo"], metavar="NAME", help="The repo, if not this folder's."),
            click.Option(["--kb"], metavar="DIR", help="The knowledge base."),
        ]
        return command

    return declare


def key_argument(required: bool = True) -> Function:
    """KEY, which the shell can complete."""
    return click.argument("key", required=required, shell_complete=_complete_key)


def _personal(kb: str | None, may_make_it: bool) -> str:
    if kb:
        raise Refusal("usage", "--kb and --personal name different knowledge bases. Give one.")
    folder = personal_kb()
    if not is_kb(folder):
        if not may_make_it:
            raise Refusal(
                NO_KB, "You have no personal lessons yet. Record one with: add --personal"
            )
        from team_pitfalls.setup.init import init_personal

        init_personal(Path(folder))
    return folder


def _settled(scope: Scope) -> Scope:
    for base in scope.bases:
        if has_a_transaction(base.folder):
            from team_pitfalls.authoring.saving import settle  # there hardly ever is one

            settle(base.folder)
    return scope


def _name_of(function: Function) -> str:
    """A verb is named after its file, and one of a group after its function."""
    if function.__name__ != "command":
        return function.__name__
    return function.__module__.rpartition(".")[2].replace("_", "-")


def _complete_key(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    from team_pitfalls.store.view import View

    try:
        scope = find_scope(os.getcwd(), ctx.params.get("kb"), ctx.params.get("repo"))
    except Refusal:
        return []
    return sorted(key for key in View(scope).active if key.startswith(typed))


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
    """The flags that choose a layer and a knowledge base, beside those of every verb."""
    flag = click.option("--general", is_flag=True, help="The general layer, for every repo.")
    return flag(personal(function))
