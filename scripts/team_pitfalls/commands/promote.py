"""`pitfalls promote`."""

from datetime import UTC, datetime
from typing import Any

import click

from team_pitfalls.authoring.promotion import GENERAL, due_here, promotion
from team_pitfalls.commands import options
from team_pitfalls.commands.lesson_flags import check_flags, plan_line
from team_pitfalls.commands.output import print_json, say
from team_pitfalls.commands.writing import write_lines
from team_pitfalls.lessons.lesson import LEVELS
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.view import View


@options.verb(
    "promote",
    "promote deps.use-pnpm --forbid-command npm --catches 'npm i' --allows 'pnpm i'",
    "promote deps.use-pnpm --to general",
)
@options.key_argument(required=False)
@click.option("--to", type=click.Choice([*LEVELS[1:], GENERAL]), help="By default, what is due.")
@check_flags
@options.general
@options.as_json
def command(scope: Scope, key: str | None, to: str | None, as_json: bool, **flags: Any) -> None:
    """List what is due to move up, or move one lesson up."""
    view = View(scope, every_layer=True)
    now = datetime.now(UTC)
    if key:
        check = plan_line("update", flags).get("check", {})
        write_lines(scope, promotion(view, view.find(key), to, check, now), as_json)
    elif as_json:
        print_json({"due": [each._asdict() for each in due_here(view, now)]})
    elif due := due_here(view, now):
        click.echo("\n".join(map(str, due)))
    else:
        say("Nothing is due.")
