"""`pitfalls apply`."""

from collections import Counter
from datetime import UTC, datetime

import click

from team_pitfalls.authoring.plan import read_plan
from team_pitfalls.authoring.writer import Rehearsal, Written, rehearse, write
from team_pitfalls.base.text import MAX_FILE_BYTES, counted, decode
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, say
from team_pitfalls.commands.writing import describe, outcome_json, warn_after
from team_pitfalls.store.scope import Scope
from team_pitfalls.team.changes import changes
from team_pitfalls.team.diff import report

MAX_LISTED = 50


@options.verb("apply plan.jsonl --dry-run", "apply plan.jsonl")
@click.argument("plan")
@options.dry_run
@options.general
@options.as_json
def command(scope: Scope, plan: str, dry_run: bool, as_json: bool) -> None:
    """Make many writes from a plan: all of them, or none.

    PLAN is a file of JSON Lines, or - for stdin. templates/plan.schema.json describes a line.
    """
    now = datetime.now(UTC)
    file = click.File("rb")(plan)
    ops = read_plan(decode(file.read(MAX_FILE_BYTES + 1), file.name), file.name, scope, now)
    if dry_run:
        _show_rehearsal(rehearse(scope, ops, now), scope, as_json)
    else:
        _show_written(write(scope, ops, now), scope, as_json)


def _show_rehearsal(rehearsal: Rehearsal, scope: Scope, as_json: bool) -> None:
    if as_json:
        print_json({"changes": [change.to_json() for change in changes(*rehearsal)]})
    else:
        click.echo(report(*rehearsal, scope.settings.budget), nl=False)


def _show_written(written: Written, scope: Scope, as_json: bool) -> None:
    outcomes = written.outcomes
    if as_json:
        print_json({"results": list(map(outcome_json, outcomes))})
    elif len(outcomes) <= MAX_LISTED:
        for outcome in outcomes:
            click.echo(describe(outcome))
    totals = [counted(len(outcomes), "write")]
    for result, count in Counter(outcome.result for outcome in outcomes).items():
        totals.append(f"{count} {result}")
    say(", ".join(totals))
    warn_after(scope, written)
