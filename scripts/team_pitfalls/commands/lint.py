"""`pitfalls lint`."""

import os

import click

from team_pitfalls.authoring.lint import fix, lint
from team_pitfalls.base.text import counted
from team_pitfalls.commands import options
from team_pitfalls.commands.output import annotation, print_json, say
from team_pitfalls.store.finding import project_root
from team_pitfalls.store.scope import Scope
from team_pitfalls.team.driver import resolve


@options.verb("lint --fix", "lint --format github", lenient=True)
@click.option(
    "--fix", "mend", is_flag=True, help="Normalise, reindex, and merge what Git could not."
)
@options.output_format
@options.as_json
def command(scope: Scope, mend: bool, format: str, as_json: bool) -> None:
    """Check every file of the knowledge base."""
    mended = list(dict.fromkeys([*resolve(scope.kb), *fix(scope.kb)])) if mend else []
    faults, lessons = lint(scope.kb)
    if as_json:
        print_json({"faults": [f._asdict() for f in faults], "fixed": mended, "entries": lessons})
    for fault in () if as_json else faults:
        path = os.path.relpath(scope.kb / fault.path, project_root(str(scope.kb)) or scope.kb)
        noted = annotation(fault.severity, fault.code, fault.message, path, fault.line)
        plain = str(fault) + " (warning)" * (fault.severity == "warning")
        click.echo(noted if format == "github" else plain)
    for path in mended:
        say(f"Fixed {path}")
    errors = sum(fault.severity == "error" for fault in faults)
    totals = (lessons, "entry"), (errors, "error"), (len(faults) - errors, "warning")
    say(", ".join(counted(*total) for total in totals))
    if errors:
        raise SystemExit(1)
