"""`pitfalls apply`."""

from collections import Counter
from datetime import UTC, datetime

import click

from team_pitfalls.base.text import MAX_FILE_BYTES, decode, format_count
from team_pitfalls.commands import options
from team_pitfalls.commands.dry_run import print_dry_run
from team_pitfalls.commands.output import print_json, say
from team_pitfalls.commands.writing import describe_outcome, outcome_to_json, warn_after_write
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.writer.plan import read_plan
from team_pitfalls.knowledge.writer.starter import plan_starter_lessons
from team_pitfalls.knowledge.writer.writer import Written, write

MAX_LISTED = 50  # With more writes than this, only the totals are printed.


@options.verb(
    "apply plan.jsonl --dry-run", "apply plan.jsonl", "apply --starter", creates_personal_kb=True
)
@click.argument("plan", required=False)
@options.starter
@options.dry_run
@options.general
@options.as_json
def command(scope: Scope, plan: str | None, starter: bool, dry_run: bool, as_json: bool) -> None:
    """Make many writes from a plan: all of them, or none.

    PLAN is a file of JSON Lines, or - for stdin. templates/plan.schema.json describes a line.
    With --dry-run, each new check is tried on the project's last 200 commits.
    """
    if not plan and not starter:
        raise click.UsageError("Name a PLAN, or give --starter.")
    now = datetime.now(UTC)
    ops = plan_starter_lessons(scope, now) if starter else []
    if plan:
        file = click.File("rb")(plan)
        # The extra byte lets `decode` see that the file is over the limit.
        text = decode(file.read(MAX_FILE_BYTES + 1), file.name)
        ops += read_plan(text, file.name, scope, now)
    if dry_run:
        print_dry_run(scope, ops, now, as_json)
    else:
        _print_results(write(scope, ops, now), scope, as_json)


def _print_results(written: Written, scope: Scope, as_json: bool) -> None:
    outcomes = written.outcomes
    if as_json:
        print_json({"results": [outcome_to_json(outcome) for outcome in outcomes]})
    elif len(outcomes) <= MAX_LISTED:
        for outcome in outcomes:
            click.echo(describe_outcome(outcome))
    totals = [format_count(len(outcomes), "write")]
    for result, count in Counter(outcome.result for outcome in outcomes).items():
        totals.append(f"{count} {result}")
    say(", ".join(totals))
    warn_after_write(scope, written)
