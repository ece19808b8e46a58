"""`pitfalls sync`."""

from collections.abc import Sequence

import click

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.names import REQUIREMENTS
from team_pitfalls.base.text import format_count
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, say, warn
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.markdown.render import render_body
from team_pitfalls.knowledge.pin import (
    build_own_requirement,
    pins_an_earlier_release,
)
from team_pitfalls.lessons.layout import get_lesson_path
from team_pitfalls.lessons.lesson import Lesson, layer_name
from team_pitfalls.team.merge.one_lesson import Conflict
from team_pitfalls.team.sync.background import sync_quietly
from team_pitfalls.team.sync.sync import Synced, sync

MAX_LISTED = 20


@options.verb("sync", "sync --discard deps.use-npm", "sync --push", lenient=True)
@click.option("--discard", metavar="KEY", multiple=True, help="Drop your pending change to it.")
@click.option("--push", is_flag=True, help="Push the pending changes, with no review.")
@click.option("--unattended", is_flag=True, hidden=True)  # Passed when a hook starts the sync.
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
        result = {}
        for name, items in synced._asdict().items():
            result[name] = [item.to_json() for item in items]
        print_json(result)
    else:
        _print_summary(synced, push)
    if synced.pushed and pins_an_earlier_release(read_or_empty(scope.kb / REQUIREMENTS)):
        cause = f"{REQUIREMENTS} pins an earlier release, which may misread what was just pushed"
        warn(
            f"{cause}. Put this release there, and commit and push that: {build_own_requirement()}"
        )
    hint = "Keep one side in the file and run `pitfalls lint --fix`, or take theirs with"
    exit_on_conflicts(synced.conflicts, f"{hint}: pitfalls sync --discard KEY", as_json)


def exit_on_conflicts(conflicts: Sequence[Conflict], hint: str, as_json: bool) -> None:
    """If there are conflicts, print both sides of each, and exit 1."""
    if not conflicts:
        return
    if not as_json:
        for conflict in conflicts:
            click.echo(
                f"\nConflict on {conflict.lesson.key}, in {get_lesson_path(conflict.lesson)}"
            )
            _print_conflict_side("Yours", conflict.ours)
            _print_conflict_side("Theirs", conflict.theirs)
    say(hint)
    raise SystemExit(1)


def _print_summary(synced: Synced, push: bool) -> None:
    for kind, lesson, old_lesson in synced.pulled[:MAX_LISTED]:
        line = f"{kind} {lesson.key} in {layer_name(lesson.repo)}"
        if old_lesson and kind == "reworded":
            line += f"; it was: {old_lesson.rule}"
        click.echo(line)
    changed = format_count(len(synced.pulled), "lesson")
    line = f"Synced: {changed} changed here, {len(synced.pushed)} pushed, "
    line += f"{len(synced.pending)} pending."
    if push and not synced.conflicts:
        line += " The remote has all that you have."
    click.echo(line)


def _print_conflict_side(label: str, lesson: Lesson | None) -> None:
    body = render_body(lesson.without_sightings()) if lesson else "(deleted)"
    compact_body = body.replace("\n\n", "\n")
    indented_body = compact_body.replace("\n", "\n    ")
    click.echo(f"  {label}:\n    {indented_body}")
