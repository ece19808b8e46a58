"""`pitfalls update`."""

from typing import Any

import click

from team_pitfalls.commands import options
from team_pitfalls.commands.lesson_flags import build_plan_line, lesson_flags
from team_pitfalls.commands.writing import apply_plan_lines
from team_pitfalls.knowledge.layers.scope import Scope


@options.verb(
    "update env.demo --rule 'The demo environment is birch.'",
    "update git.force-push --general --unset check",
)
@options.key_argument()
@click.option("--rule", cls=options.GroupedOption, group="The lesson", help="The new wording.")
@lesson_flags
@click.option(
    "--unset", metavar="FIELD", multiple=True, help="Clear a field, such as why, check or unless."
)
@click.option("--restore", is_flag=True, help="Bring a retired lesson back.")
@click.option("--add-check", is_flag=True, help="Add the check to those that it has.")
@click.option("--keep", type=click.Choice(["yours", "theirs"]), help="Settle a merge's conflict.")
@options.dry_run
@options.general
@options.as_json
def command(scope: Scope, keep: str | None, dry_run: bool, as_json: bool, **flags: Any) -> None:
    """Replace fields of a lesson that has changed."""
    apply_plan_lines(scope, [build_plan_line("update", flags)], as_json, dry_run, keep)
