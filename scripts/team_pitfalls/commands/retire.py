"""`pitfalls retire`."""

from typing import Any

import click

from team_pitfalls.commands import options
from team_pitfalls.commands.lesson_flags import build_plan_line
from team_pitfalls.commands.writing import apply_plan_lines
from team_pitfalls.knowledge.layers.scope import Scope


@options.verb(
    "retire deps.use-npm --reason 'We moved to pnpm.'", "retire deps.pnpm-only --into deps.use-pnpm"
)
@options.key_argument()
@click.option("--reason", help="Why it no longer holds.")
@click.option("--into", metavar="KEY", help="Merge it: its sightings move to this lesson.")
@click.option("--delete", is_flag=True, help="Erase it, as a mistake.")
@options.general
@options.as_json
def command(scope: Scope, as_json: bool, **flags: Any) -> None:
    """Stop loading a lesson, and keep it on file."""
    apply_plan_lines(scope, [build_plan_line("retire", flags)], as_json)
