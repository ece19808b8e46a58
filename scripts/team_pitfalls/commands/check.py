"""`pitfalls check`."""

import click

from team_pitfalls.base.refusal import Refusal
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, say, warn
from team_pitfalls.commands.violations import exit_if_blocked, print_violations, warn_of_unchecked
from team_pitfalls.enforce.check import Subjects, check, judge_for, require_whole, why_unread
from team_pitfalls.enforce.project import ProjectView
from team_pitfalls.store.scope import Scope


@options.verb(
    "check --command 'git push -f'", "check --staged", "check --strict --range origin/main..HEAD"
)
@click.option("--command", "line", metavar="CMD", help="A shell line. It is not run.")
@click.option("--message", metavar="TEXT", help="A commit message.")
@click.option("--staged", is_flag=True, help="What the next commit would change.")
@click.option("--range", "span", metavar="A..B", help="Each commit of a range.")
@click.option("--key", "keys", metavar="KEY", multiple=True, help="Only this lesson's checks.")
@click.option("--strict", is_flag=True, help="Refuse a repo with no layer, or a damaged file.")
@options.output_format
@options.as_json
def command(
    scope: Scope,
    line: str | None,
    message: str | None,
    staged: bool,
    span: str | None,
    keys: tuple[str, ...],
    strict: bool,
    format: str,
    as_json: bool,
) -> None:
    """Run the lessons' checks; with no option, on the working tree.

    Exits 1 if a constraint is broken. A directive only warns.
    """
    view = ProjectView(scope)
    if strict:
        require_whole(view)
    subjects = Subjects(line, message, span, staged)
    judge = judge_for(view, keys, span)
    found = check(scope, judge, subjects)
    if strict and judge.troubles:
        raise Refusal("damaged", f"Some checks cannot run: {min(judge.troubles)}")
    unread = why_unread(scope, subjects)
    if as_json:
        print_json({"violations": [violation.to_json() for violation in found], "unread": unread})
    elif found:
        print_violations(found, format)
    else:
        say("No check fired.")
    if unread:
        warn(f"not all of the line was checked: {unread}")
    warn_of_unchecked(view, judge)
    exit_if_blocked(found)
