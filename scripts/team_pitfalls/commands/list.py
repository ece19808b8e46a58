"""`pitfalls list`."""

from team_pitfalls.commands import options
from team_pitfalls.commands.output import warn_of_faults
from team_pitfalls.commands.table import print_lessons
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.layers.view import View


@options.verb("list", "list --all --json")
@options.every_layer
@options.general
@options.as_json
def command(scope: Scope, every: bool, as_json: bool) -> None:
    """List the lessons as this repo sees them, its own first."""
    view = View(scope, every)
    lessons = view.stored if every else view.visible
    ordered = sorted(
        lessons, key=lambda lesson: (lesson.repo != scope.repo, lesson.repo or "", lesson.key)
    )
    print_lessons(ordered, as_json, "No lessons yet. Record one with: pitfalls add KEY 'RULE'")
    warn_of_faults(view.faults)
