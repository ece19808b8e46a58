"""`pitfalls check`."""

from collections.abc import Iterator, Sequence

import click

from team_pitfalls.base import state
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import did_you_mean
from team_pitfalls.checks.action import Action
from team_pitfalls.checks.judge import Violation, broken_patterns, violations
from team_pitfalls.commands import options
from team_pitfalls.commands.output import annotation, print_json, say, warn, warn_of_faults
from team_pitfalls.enforce.actions import commit_action, file_action, shell_action
from team_pitfalls.git import changes
from team_pitfalls.lessons import layout as layers
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.view import View


@options.verb(
    "check --command 'git push -f'", "check --staged", "check --strict --range origin/main..HEAD"
)
@click.option("--command", "line", metavar="CMD", help="A shell line. It is not run.")
@click.option("--message", metavar="TEXT", help="A commit message.")
@click.option("--staged", is_flag=True, help="What the next commit would change.")
@click.option("--range", "span", metavar="A..B", help="Each commit of a range.")
@click.option("--strict", is_flag=True, help="Refuse a repo with no layer, or a damaged file.")
@options.output_format
@options.as_json
def command(
    scope: Scope,
    line: str | None,
    message: str | None,
    staged: bool,
    span: str | None,
    strict: bool,
    format: str,
    as_json: bool,
) -> None:
    """Run the lessons' checks; with no option, on the working tree.

    Exits 1 if a constraint is broken. A directive only warns.
    """
    view = View(scope)
    if strict:
        _require_whole(view)
    lessons, found = view.enforced, []
    if line is not None:
        found += violations(lessons, shell_action(scope, line))
    if message is not None:
        found += violations(lessons, Action(messages=[message]))
    for commit in changes.commits(scope.require_project(), span) if span is not None else ():
        hits = violations(lessons, *commit_action(scope, commit))
        found += (hit._replace(commit=commit.sha) for hit in hits)
    if staged or (line, message, span) == (None, None, None):
        read = changes.staged if staged else changes.working_tree
        found += violations(lessons, file_action(scope, read(scope.require_project())))
    if as_json:
        print_json({"violations": [violation.to_json() for violation in found]})
    elif not found:
        say("No check fired.")
    conclude(view, found, "" if as_json else format)


def conclude(view: View, found: Sequence[Violation], format: str) -> None:
    """Print the violations, and exit 1 if one of them blocks."""
    for each in found if format else ():
        level = "error" if each.blocks else "warning"
        noted = annotation(level, each.lesson.key, each.message, each.path, each.line)
        click.echo(noted if format == "github" else describe(each))
    warn_of_faults(view.faults)
    warn(_broken(view))
    state.note(str(view.scope.kb), "fired", [*{v.lesson.key for v in found if not v.commit}])
    if any(violation.blocks for violation in found):
        raise SystemExit(1)


def describe(violation: Violation) -> str:
    """A violation for a terminal."""
    label, colour = ("blocked", "red") if violation.blocks else ("warning", "yellow")
    return f"{click.style(label, fg=colour, bold=True)} {violation.lesson.key}: {violation.message}"


def _broken(view: View) -> Iterator[str]:
    return (f"{e.key}: {fault}" for e in view.enforced if (fault := broken_patterns(e)))


def _require_whole(view: View) -> None:
    known, repo = layers.repos(view.scope.kb), view.scope.repo
    if repo not in known:
        hint = did_you_mean(repo or "", known) or "; name it with --repo, or record a lesson for it"
        raise Refusal(
            "no-layer", f"The knowledge base has no layer for {repo or 'this folder'}{hint}"
        )
    for fault in [*view.faults, *_broken(view)]:
        raise Refusal("damaged", f"Some checks cannot run: {fault}")
