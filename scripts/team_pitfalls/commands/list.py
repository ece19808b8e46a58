"""`pitfalls list`."""

import click

from team_pitfalls.commands import options
from team_pitfalls.commands.output import warn_of_faults
from team_pitfalls.commands.table import print_lessons
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.layers.view import View
from team_pitfalls.lessons.key import get_key_area


@options.verb("list", "list --area db", "list --all --json")
@click.option("--area", help="Only the keys that start with this and a dot.")
@options.every_layer
@options.general
@options.as_json
def command(scope: Scope, area: str | None, every: bool, as_json: bool) -> None:
    """List the lessons as this repo sees them, its own first."""
    view = View(scope, every)
    lessons = view.stored if every else view.visible
    if_empty = "No lessons yet. Record one with: pitfalls add KEY 'RULE'"
    if area is not None:
        area = area.lower().rstrip(".")
        lessons = [lesson for lesson in lessons if get_key_area(lesson.key) == area]
        if_empty = f"No lesson is in the area {area!r}. See them all: pitfalls list"
    ordered = sorted(
        lessons, key=lambda lesson: (lesson.repo != scope.repo, lesson.repo or "", lesson.key)
    )
    print_lessons(ordered, scope, as_json, if_empty)
    warn_of_faults(view.faults)
