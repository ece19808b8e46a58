"""`pitfalls git-hook`, which the installed Git hooks call."""

import sys

import click

from team_pitfalls.checks.judge import SKIP_VARIABLE, Judge
from team_pitfalls.commands import options
from team_pitfalls.commands.output import say
from team_pitfalls.commands.violations import print_violations, warn_of_unchecked
from team_pitfalls.enforce.in_git_hooks import HOOKS, check_in_hook
from team_pitfalls.enforce.project import ProjectView
from team_pitfalls.store.scope import Scope


@options.verb("git-hook commit-msg .git/COMMIT_EDITMSG", hidden=True, lenient=True)
@click.argument("name", type=click.Choice(HOOKS))
@click.argument("args", nargs=-1)
def command(scope: Scope, name: str, args: tuple[str, ...]) -> None:
    """Run the checks that one of Git's hooks can see."""
    view = ProjectView(scope)
    refs = sys.stdin.read() if name == "pre-push" and not sys.stdin.isatty() else ""
    judge = Judge(view.enforced)
    found = check_in_hook(scope, judge, name, args, refs)
    print_violations(found)
    warn_of_unchecked(view, judge)
    blocking = [violation for violation in found if violation.blocks]
    if blocking:
        say(f"A person may pass this once with {SKIP_VARIABLE}={blocking[0].lesson.key}")
        raise SystemExit(1)
