"""`pitfalls sync`."""

from collections.abc import Sequence

import click

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.names import REQUIREMENTS
from team_pitfalls.base.text import counted
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, say, warn
from team_pitfalls.formats.render import render_body
from team_pitfalls.lessons.layout import home_of
from team_pitfalls.lessons.lesson import Lesson, layer_name
from team_pitfalls.store.scope import Scope
from team_pitfalls.team.background import sync_quietly
from team_pitfalls.team.merge import Conflict
from team_pitfalls.team.pin import own_source, pins_a_release_before, release_needed
from team_pitfalls.team.sync import Synced, sync

MAX_LISTED = 20


@options.verb("sync", "sync --discard deps.use-npm", "sync --push", lenient=True)
@click.option("--discard", metavar="KEY", multiple=True, help="Drop your pending change to it.")
@click.option("--push", is_flag=True, help="Push the pending changes, with no review.")
@click.option("--unattended", is_flag=True, hidden=True)  # as a hook starts it
@options.general
@options.as_json
def command(
    scope: Scope, discard: tuple[str, ...], push: bool, unattended: bool, as_json: bool
) -> None:
    """Pull the team's lessons, and merge them lesson by lesson."""
    if unattended:
        sync_quietly(scope)
        return
    synced = sync(scope, discard, push)
    if as_json:
        lists = synced._asdict()
        print_json({name: [each.to_json() for each in lists[name]] for name in lists})
    else:
        _show(synced, push)
    pushed = [change.lesson for change in synced.pushed]
    if pins_a_release_before(release_needed(pushed), read_or_empty(scope.kb / REQUIREMENTS)):
        cause = f"{REQUIREMENTS} pins a release whose lint fails on what was just pushed"
        warn(f"{cause}. Put this release there, and commit and push that: {own_source()}")
    way_out = "Keep one side in the file and run `pitfalls lint --fix`, or take theirs with"
    stop_at(synced.conflicts, f"{way_out}: pitfalls sync --discard KEY", as_json)


def stop_at(conflicts: Sequence[Conflict], way_out: str, as_json: bool) -> None:
    """Show both sides of each conflict, and exit 1."""
    if not conflicts:
        return
    if not as_json:
        for conflict in conflicts:
            click.echo(f"\nConflict on {conflict.lesson.key}, in {home_of(conflict.lesson)}")
            _show_side("Yours", conflict.ours)
            _show_side("Theirs", conflict.theirs)
    say(way_out)
    raise SystemExit(1)


def _show(synced: Synced, push: bool) -> None:
    for kind, lesson, old in synced.pulled[:MAX_LISTED]:
        line = f"{kind} {lesson.key} in {layer_name(lesson.repo)}"
        if old and kind == "reworded":
            line += f"; it was: {old.rule}"
        click.echo(line)
    changed = counted(len(synced.pulled), "lesson")
    line = f"Synced: {changed} changed here, {len(synced.pushed)} pushed, "
    line += f"{len(synced.pending)} pending."
    if push and not synced.conflicts:
        line += " The remote has all that you have."
    click.echo(line)


def _show_side(whose: str, lesson: Lesson | None) -> None:
    body = render_body(lesson.without_sightings()) if lesson else "(deleted)"
    click.echo(f"  {whose}:\n    " + body.replace("\n\n", "\n").replace("\n", "\n    "))
