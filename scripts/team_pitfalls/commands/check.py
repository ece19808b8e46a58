"""`pitfalls check`."""

import click

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.names import BASH, POWERSHELL
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.system import USUAL_SHELL
from team_pitfalls.checks.judge import Violation
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, say, warn
from team_pitfalls.commands.violations import (
    exit_if_blocked,
    print_excused,
    print_stale,
    print_violations,
    warn_of_unchecked,
)
from team_pitfalls.enforce.check import (
    Subjects,
    check,
    explain_unparsed_line,
    make_enforcer,
    require_intact_lessons,
)
from team_pitfalls.enforce.enforcer import Enforcer
from team_pitfalls.enforce.history.ranges import Range
from team_pitfalls.git.run import require_recent_git
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.layers.view import View
from team_pitfalls.knowledge.stale.stale import find_stale_by_branch
from team_pitfalls.knowledge.stale.warnings import list_own_lessons


@options.verb(
    "check --command 'git push -f'", "check --staged", "check --strict --base origin/main"
)
@click.option("--command", "line", metavar="CMD", help="A shell line. It is not run.")
@click.option(
    "--shell",
    type=click.Choice([BASH, POWERSHELL]),
    default=USUAL_SHELL,
    help="The line's language; by default, bash, and on Windows, powershell.",
)
@click.option("--message", metavar="TEXT", help="A commit message.")
@click.option("--staged", is_flag=True, help="What the next commit would change.")
@click.option("--base", metavar="REF", help="The branch, as a pull request into REF shows it.")
@click.option("--range", "span", metavar="A..B", help="Each commit of a range.")
@click.option("--key", "keys", metavar="KEY", multiple=True, help="Only this lesson's checks.")
@click.option("--strict", is_flag=True, help="Refuse missing lessons, or a damaged file.")
@options.output_format
@options.as_json
def command(
    scope: Scope,
    line: str | None,
    shell: str,
    message: str | None,
    staged: bool,
    base: str | None,
    span: str | None,
    keys: tuple[str, ...],
    strict: bool,
    format: str,
    as_json: bool,
) -> None:
    """Run the lessons' checks; with no option, on the working tree.

    Exits 1 if a constraint is broken. A directive only warns.
    """
    require_recent_git()
    view = View(scope)
    if strict:
        require_intact_lessons(view)
        if view.doubt:
            warn(view.doubt)
    subjects = Subjects(line, message, span, staged, base, shell)
    enforcer = make_enforcer(view, keys, subjects)
    check(enforcer, subjects)
    commits = None
    if span is not None:
        commits = Range(enforcer, span)
        commits.check()
    if strict and enforcer.judge.troubles:
        raise Refusal("damaged", f"Some checks cannot run: {min(enforcer.judge.troubles)}")

    why_unchecked = explain_unparsed_line(scope, subjects)
    stale = []
    if base is not None and not keys:
        own_lessons = list_own_lessons(view.in_force, view.scope)
        stale = list(find_stale_by_branch(own_lessons, scope.require_project(), base))
    if as_json:
        stale_lessons = [finding.to_json() for finding in stale]
        print_json(_to_json(enforcer) | {"unread": why_unchecked, "stale": stale_lessons})
    else:
        _print_results(enforcer, commits, format)
        print_stale(stale, format)
    if commits:
        advice = commits.advise_on_fixed_breaches()
        if advice:
            say(advice)
    if why_unchecked:
        warn(f"not all of the line was checked: {why_unchecked}")
    warn_of_unchecked(view, enforcer)
    exit_if_blocked(enforcer.breaches)


def _print_results(enforcer: Enforcer, commits: Range | None, format: str) -> None:
    breaches = enforcer.breaches
    excused = _list_excused_by_change(enforcer)
    if commits and format == "github":
        breaches = list(map(commits.locate_in_last_commit, breaches))
        excused = list(map(commits.locate_in_last_commit, excused))
    print_violations(breaches, format)
    print_excused(excused, format)
    if not breaches and not excused:
        say("No check fired.")


def _to_json(enforcer: Enforcer) -> Json:
    excused = [
        {
            "key": violation.lesson.key,
            "path": violation.path,
            "line": violation.line,
            "by": violation.excused_by,
        }
        for violation in _list_excused_by_change(enforcer)
    ]
    return {
        "violations": [violation.to_json() for violation in enforcer.breaches],
        "excused": excused,
    }


def _list_excused_by_change(enforcer: Enforcer) -> list[Violation]:
    """Return the violations that the change itself excuses, by a trailer or a new waiver."""
    return [violation for violation in enforcer.excused if violation.excused_by != "user"]
