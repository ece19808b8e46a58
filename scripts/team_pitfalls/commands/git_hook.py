"""`pitfalls git-hook`, which the installed Git hooks call."""

import sys

import click

from team_pitfalls.checks.kinds import is_visible_in_history
from team_pitfalls.commands import options
from team_pitfalls.commands.output import say
from team_pitfalls.commands.violations import print_violations, warn_of_unchecked
from team_pitfalls.enforce.enforcer import (
    SKIP_TRAILER,
    SKIP_VARIABLE,
    Enforcer,
    find_keys_allowed_in_running_calls,
)
from team_pitfalls.enforce.in_git_hooks import HOOKS, check_in_hook
from team_pitfalls.git.run import require_recent_git
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.layers.view import View


@options.verb(
    "git-hook commit-msg .git/COMMIT_EDITMSG", hidden=True, lenient=True, skip_without_kb=True
)
@click.argument("name", type=click.Choice(HOOKS))
@click.argument("args", nargs=-1)
def command(scope: Scope, name: str, args: tuple[str, ...]) -> None:
    """Run the checks that one of Git's hooks can see."""
    require_recent_git()
    view = View(scope)
    refs = ""
    if name == "pre-push" and not sys.stdin.isatty():
        refs = sys.stdin.read()  # Git lists the refs that are being pushed on stdin.
    enforcer = Enforcer(scope, view.enforced, find_keys_allowed_in_running_calls(scope))
    check_in_hook(enforcer, name, args, refs)
    print_violations(enforcer.breaches)
    warn_of_unchecked(view, enforcer)
    blocking = [violation for violation in enforcer.breaches if violation.blocks]
    if blocking:
        key = blocking[0].lesson.key
        say(f"A person may pass this once with {SKIP_VARIABLE}={key}")
        if is_visible_in_history(blocking[0].check):
            say(f"For the push and for CI, give a commit the trailer {SKIP_TRAILER}: {key}")
        raise SystemExit(1)
