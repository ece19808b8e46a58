"""`--dry-run` of a write: what would change, and what a new check would have caught."""

from collections.abc import Sequence
from datetime import datetime

import click

from team_pitfalls.authoring.advice import missing_files_to_read
from team_pitfalls.authoring.plan import Op
from team_pitfalls.authoring.writer import rehearse
from team_pitfalls.commands.output import print_json, warn
from team_pitfalls.enforce.replay import replay
from team_pitfalls.store.scope import Scope
from team_pitfalls.team.changes import changes
from team_pitfalls.team.diff import report


def show_rehearsal(scope: Scope, ops: Sequence[Op], now: datetime, as_json: bool) -> None:
    """Go through some writes, and change nothing."""
    before, after = rehearse(scope, ops, now)
    replays = replay(scope, before, after)
    for id, lesson in after.items():
        for message in missing_files_to_read(lesson, scope) if before.get(id) != lesson else ():
            warn(message)
    if as_json:
        listed = [change.to_json() for change in changes(before, after)]
        print_json({"changes": listed, "replay": [each.to_json() for each in replays]})
        return
    click.echo(report(before, after, scope.settings.budget), nl=False)
    for each in replays:
        click.echo("\n" + "\n".join(each.lines()))
