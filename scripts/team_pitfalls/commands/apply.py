"""`pitfalls apply`."""

from collections import Counter
from datetime import UTC, datetime
from typing import BinaryIO

import click

from team_pitfalls.authoring.plan import read_plan
from team_pitfalls.authoring.writer import rehearse, write
from team_pitfalls.base.text import MAX_FILE_BYTES, counted, decode
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, say
from team_pitfalls.commands.writing import describe, outcome_json, warn_after
from team_pitfalls.store.scope import Scope
from team_pitfalls.team.diff import changes, report

MAX_LISTED = 50


@options.verb("apply plan.jsonl --dry-run", "apply plan.jsonl")
@click.argument("plan", type=click.File("rb"))
@options.dry_run
@options.general
@options.as_json
def command(scope: Scope, plan: BinaryIO, dry_run: bool, as_json: bool) -> None:
    """Make many writes from a plan: all of them, or none.

    PLAN is a file of JSON Lines, or - for stdin. templates/plan.schema.json describes a line.
    """
    now = datetime.now(UTC)
    ops = read_plan(decode(plan.read(MAX_FILE_BYTES + 1), plan.name), plan.name, scope, now)
    if dry_run:
        before, after = rehearse(scope, ops, now)
        if as_json:
            print_json({"changes": [change.to_json() for change in changes(before, after)]})
        else:
            click.echo(report(before, after, scope.settings.budget), nl=False)
        return
    written = write(scope, ops, now)
    if as_json:
        print_json({"results": list(map(outcome_json, written.outcomes))})
    elif len(ops) <= MAX_LISTED:
        click.echo("".join(f"{describe(outcome)}\n" for outcome in written.outcomes), nl=False)
    totals = Counter(outcome.result for outcome in written.outcomes)
    say(", ".join([counted(len(ops), "write"), *(f"{n} {result}" for result, n in totals.items())]))
    warn_after(scope, written)
