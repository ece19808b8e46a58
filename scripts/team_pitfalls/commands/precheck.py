"""`pitfalls precheck`."""

import time

import click

from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, warn_of_faults
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.layers.view import View
from team_pitfalls.knowledge.precheck.precheck import precheck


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
    paths = [scope.spell_for_globs(file) for file in files]
    token_budget = budget or scope.settings.budget
    briefing = precheck(view, " ".join(task), paths, token_budget, time.time())
    handoff_text = view.format_handoff_intro()
    if as_json:
        print_json({"repo": scope.repo, "handoff": handoff_text or None, **briefing.to_json()})
    else:
        click.echo(handoff_text + briefing.text, nl=False)
    warn_of_faults(view.faults)
