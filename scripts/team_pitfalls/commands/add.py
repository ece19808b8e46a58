"""`pitfalls add`."""

from typing import Any

import click

from team_pitfalls.commands import options
from team_pitfalls.commands.lesson_flags import build_plan_line, lesson_flags
from team_pitfalls.commands.writing import apply_plan_lines
from team_pitfalls.knowledge.layers.scope import Scope


@options.verb(
    "add deps.use-pnpm 'Install with pnpm, not npm.' --why 'npm broke the lockfile.'",
    "add deps.use-pnpm --note 'Happened again in the CI image.'",
    "add env.demo-is-cedar 'The demo environment is cedar.' --type fact",
    creates_personal_kb=True,
)
@options.key_argument()
@click.argument("rule", required=False)
@lesson_flags
@click.option("--task", help="The task in which it came up; by default, the branch.")
@click.option("--note", help="What happened this time. Never loaded.")
@options.dry_run
@options.general
@options.as_json
def command(scope: Scope, dry_run: bool, as_json: bool, **flags: Any) -> None:
    """Record a lesson, or count one that came up again.

    KEY is area.symptom. On a known key, this adds a sighting and fills empty fields; a value that
    differs is refused. Naming a repo with --repo lets its lesson shadow a general one.
    """
    apply_plan_lines(scope, [build_plan_line("add", flags)], as_json, dry_run)
