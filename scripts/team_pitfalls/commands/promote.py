"""`pitfalls promote`."""

from datetime import UTC, datetime
from typing import Any

import click

from team_pitfalls.commands import options
from team_pitfalls.commands.lesson_flags import build_plan_line, check_flags
from team_pitfalls.commands.output import print_json, say
from team_pitfalls.commands.writing import apply_plan_lines
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.layers.view import View
from team_pitfalls.knowledge.writer.promotion import (
    GENERAL,
    find_due_promotions,
    is_copied_to_team,
    promotion,
)
from team_pitfalls.lessons.lesson import LEVELS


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
        check = build_plan_line("update", flags).get("check", {})
        lesson = view.find(key)
        plan = promotion(view, lesson, to, check, now)
        if plan[0].get("op") != "update" and is_copied_to_team(scope, lesson):
            scope = scope._replace(bases=(scope.main,))
        apply_plan_lines(scope, plan, as_json)
        return

    due_promotions = find_due_promotions(view, now)
    if as_json:
        print_json({"due": [due._asdict() for due in due_promotions]})
    elif due_promotions:
        click.echo("\n".join(map(str, due_promotions)))
    else:
        say("Nothing is due.")
