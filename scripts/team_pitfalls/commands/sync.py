"""`pitfalls sync`."""

from collections.abc import Sequence

import click

from team_pitfalls.base.text import counted
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, say
from team_pitfalls.formats.render import render_body
from team_pitfalls.lessons.layout import home_of
from team_pitfalls.lessons.lesson import layer_name
from team_pitfalls.store.scope import Scope
from team_pitfalls.team.merge import Conflict
from team_pitfalls.team.sync import sync

MAX_LISTED = 20


@options.verb("sync", "sync --discard deps.use-npm", "sync --push", lenient=True)
@click.option("--discard", metavar="KEY", multiple=True, help="Drop your pending change to it.")
@click.option("--push", is_flag=True, help="Push the pending changes, with no review.")
@options.general
@options.as_json
def command(scope: Scope, discard: tuple[str, ...], push: bool, as_json: bool) -> None:
    """Pull the team's lessons, and merge them entry by entry."""
    pulled, pushed, pending, conflicts = synced = sync(scope, discard, push)
    if as_json:
        print_json({name: [c.to_json() for c in found] for name, found in synced._asdict().items()})
    else:
        for kind, lesson, old in pulled[:MAX_LISTED]:
            was = f"; it was: {old.rule}" if old and kind == "reworded" else ""
            click.echo(f"{kind} {lesson.key} in {layer_name(lesson.repo)}{was}")
        counts = f"{counted(len(pulled), 'entry')} changed here, {len(pushed)} pushed"
        shared = " The remote has all that you have." * (push and not conflicts)
        click.echo(f"Synced: {counts}, {len(pending)} pending.{shared}")
    way_out = "Keep one side in the file and run `pitfalls lint --fix`, or take theirs with"
    stop_at(conflicts, f"{way_out}: pitfalls sync --discard KEY", as_json)


def stop_at(conflicts: Sequence[Conflict], way_out: str, as_json: bool) -> None:
    """Show both sides of each conflict, and exit 1."""
    for conflict in () if as_json else conflicts:
        click.echo(f"\nConflict on {conflict.lesson.key}, in {home_of(conflict.lesson)}")
        for whose, side in zip(("Yours", "Theirs"), conflict, strict=True):
            body = render_body(side._replace(seen=())) if side else "(deleted)"
            click.echo(f"  {whose}:\n    " + body.replace("\n\n", "\n").replace("\n", "\n    "))
    if conflicts:
        say(way_out)
        raise SystemExit(1)
