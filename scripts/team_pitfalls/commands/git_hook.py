"""`pitfalls git-hook`, which the installed Git hooks call."""

import sys

import click

from team_pitfalls.commands import options
from team_pitfalls.commands.check import conclude
from team_pitfalls.commands.output import say
from team_pitfalls.setup import git_hooks
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.view import View


@options.verb("git-hook commit-msg .git/COMMIT_EDITMSG", hidden=True, lenient=True)
@click.argument("name", type=click.Choice(git_hooks.NAMES))
@click.argument("args", nargs=-1)
def command(scope: Scope, name: str, args: tuple[str, ...]) -> None:
    """Run the checks that one of Git's hooks can see."""
    view = View(scope)
    refs = sys.stdin.read() if name == "pre-push" and not sys.stdin.isatty() else ""
    found = git_hooks.violations_at(view, name, args, refs)
    try:
        conclude(view, found, "text")
    except SystemExit:
        for require in {v.lesson.check.require for v in found if v.lesson.check} - {None}:
            say(f"To record a pass, run: pitfalls verify -- {require}")
        say(f"A person may pass this once with PITFALLS_SKIP={found[0].lesson.key}")
        raise
