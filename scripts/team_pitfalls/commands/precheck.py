"""`pitfalls precheck`."""

import time

import click

from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, warn_of_faults
from team_pitfalls.recall.precheck import precheck
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.view import View


@options.verb("precheck 'add a retry to checkout' --file src/checkout.py")
@click.argument("task", nargs=-1)
@click.option(
    "--file", "files", metavar="PATH", multiple=True, help="A file that the task touches."
)
@click.option("--budget", type=click.IntRange(min=1), help="Tokens of 4 bytes; 2,000 by default.")
@options.general
@options.as_json
def command(
    scope: Scope, task: tuple[str, ...], files: tuple[str, ...], budget: int | None, as_json: bool
) -> None:
    """Print what to know before a task."""
    view = View(scope)
    paths = [scope.relative(file) + "/" * (scope.cwd / file).is_dir() for file in files]
    briefing = precheck(view, " ".join(task), paths, budget or scope.settings.budget, time.time())
    if as_json:
        print_json(
            {"repo": scope.repo, "handoff": view.handoff_lead() or None, **briefing.to_json()}
        )
    else:
        click.echo(view.handoff_lead() + briefing.text, nl=False)
    warn_of_faults(view.faults)
