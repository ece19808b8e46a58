"""`pitfalls review`."""

from datetime import UTC, datetime

import click

from team_pitfalls.base.names import MARK
from team_pitfalls.base.text import collapse_whitespace
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, warn_of_faults
from team_pitfalls.commands.violations import exit_if_blocked, print_violations
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.layers.view import View
from team_pitfalls.upkeep.review import QUESTIONS, review

_HOW_TO_CLOSE = """\
For each yes: pitfalls search 'words', then add or update, then: pitfalls review --recorded KEY
If all are no: pitfalls review --nothing 'the reason'"""


@options.verb("review", "review --recorded deps.use-pnpm", "review --nothing 'A routine rename.'")
@click.option("--recorded", metavar="KEY", multiple=True, help="A key written in the last hour.")
@click.option("--nothing", metavar="REASON", help="Why there was nothing to record.")
@options.as_json
def command(scope: Scope, recorded: tuple[str, ...], nothing: str | None, as_json: bool) -> None:
    """Hold the review after a task, and close it with what was recorded."""
    view = View(scope, every_layer=True)
    keys, violations, due_promotions = review(view, recorded, nothing, datetime.now(UTC))
    if as_json:
        print_json(
            {
                "questions": QUESTIONS,
                "recorded": keys,
                "nothing": nothing,
                "violations": [violation.to_json() for violation in violations],
                "due": [due._asdict() for due in due_promotions],
            }
        )
    else:
        click.echo(_format_review(keys, nothing))
        print_violations(violations)
        for due in due_promotions:
            click.echo(f"{due}: pitfalls promote {due.key}")
    warn_of_faults(view.faults)
    exit_if_blocked(violations)


def _format_review(keys: list[str], nothing: str | None) -> str:
    if nothing:
        return f"Checked, nothing recorded: {collapse_whitespace(nothing)}"
    if keys:
        return f"Checked, recorded: {', '.join(keys)}"
    questions = [f"- {question}" for question in QUESTIONS]
    return "\n".join([f"{MARK} Review.", *questions, _HOW_TO_CLOSE])
