"""`pitfalls show`."""

import click

from team_pitfalls.commands import options
from team_pitfalls.commands.output import place_of, print_json, warn_of_faults
from team_pitfalls.formats.render import render_lesson
from team_pitfalls.lessons.lesson import layer_name
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.view import View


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
        namesakes = [each for each in view.seen if each.key == lesson.key]
        for each in view.with_key(lesson.key) if every else namesakes or [lesson]:
            where = f"In {layer_name(each.repo)} ({place_of(each)})"
            click.echo(f"{render_lesson(each)}\n\n{click.style(where, dim=True)}")
    warn_of_faults(view.faults)
