"""`pitfalls show`."""

import click

from team_pitfalls.commands import options
from team_pitfalls.commands.output import format_lesson_location, print_json, warn_of_faults
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.layers.view import View
from team_pitfalls.knowledge.markdown.render import show_lesson
from team_pitfalls.lessons.lesson import layer_name


@options.verb("show git.force-push")
@options.key_argument()
@options.every_layer
@options.general
@options.as_json
def command(scope: Scope, key: str, every: bool, as_json: bool) -> None:
    """Print one lesson in full."""
    view = View(scope, every)
    lesson = view.find(key)
    if as_json:
        print_json(lesson.to_json())
    else:
        # Several layers or knowledge bases can have a lesson with this key.
        versions = [version for version in view.visible if version.key == lesson.key]
        if every:
            versions = list(view.find_all_with_key(lesson.key))
        elif not versions:
            versions = [lesson]
        for version in versions:
            location = f"In {layer_name(version.repo)} ({format_lesson_location(version)})"
            click.echo(f"{show_lesson(version)}\n\n{click.style(location, dim=True)}")
    warn_of_faults(view.faults)
