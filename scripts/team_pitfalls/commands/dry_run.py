"""`--dry-run` of a write: what would change, and what a new check would have caught."""

from collections.abc import Sequence
from datetime import datetime

import click

from team_pitfalls.commands.output import print_json, warn
from team_pitfalls.enforce.history.replay import replay
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.writer.advice import warn_of_missing_files
from team_pitfalls.knowledge.writer.plan import Op
from team_pitfalls.knowledge.writer.writer import rehearse
from team_pitfalls.team.changes import changes
from team_pitfalls.team.diff import report


def print_dry_run(scope: Scope, ops: Sequence[Op], now: datetime, as_json: bool) -> None:
    """Print what the writes would do, without changing any file."""
    before, after = rehearse(scope, ops, now)
    replay_results = replay(scope, before, after)
    for lesson_id, lesson in after.items():
        if before.get(lesson_id) != lesson:
            for message in warn_of_missing_files(lesson, scope):
                warn(message)
    if as_json:
        changes_json = [change.to_json() for change in changes(before, after)]
        replay_json = [result.to_json() for result in replay_results]
        print_json({"changes": changes_json, "replay": replay_json})
        return
    click.echo(report(before, after, scope.settings.budget), nl=False)
    for result in replay_results:
        click.echo("\n" + "\n".join(result.lines()))
