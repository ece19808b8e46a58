"""Lessons in aligned columns."""

import shutil
import sys
from collections.abc import Sequence

import click
from wcwidth import wcswidth

from team_pitfalls.commands.output import print_json, say
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.store.finding import PERSONAL

_COLOURS = {
    "constraint": "red",
    "directive": "yellow",
    "consider": "cyan",
    "retired": "bright_black",
}
_GAP = "  "
_LEAST_ROOM = 30  # for the rule


def print_lessons(lessons: Sequence[Lesson], as_json: bool, nothing: str) -> None:
    """A line for each lesson, or JSON. With no lesson, the message `nothing`."""
    if as_json:
        print_json({"entries": [lesson.to_json() for lesson in lessons]})
        return
    if not lessons:
        say(nothing)
        return

    rows = list(map(_cells, lessons))
    widths = [max(map(wcswidth, column)) for column in zip(*rows, strict=True)]
    room = shutil.get_terminal_size().columns - sum(widths) - len(_GAP) * len(widths)
    for lesson, row in zip(lessons, rows, strict=True):
        key, layer, level, count = map(_padded, row, widths)
        key = click.style(key, bold=True)
        level = click.style(level, fg=_COLOURS[level.strip()])
        rule = _cut(lesson.rule, max(room, _LEAST_ROOM)) if sys.stdout.isatty() else lesson.rule
        click.echo(_GAP.join([key, layer, level, count, rule]))


def _cells(lesson: Lesson) -> tuple[str, ...]:
    level = lesson.level if lesson.active else "retired"
    layer = lesson.repo or "general"
    if lesson.stored_in == PERSONAL:
        layer += ", personal"
    return lesson.key, layer, level, f"{len(lesson.seen)}×"


def _padded(text: str, width: int) -> str:
    return text + " " * (width - wcswidth(text))


def _cut(text: str, room: int) -> str:
    if wcswidth(text) <= room:
        return text
    text = text[:room]
    while wcswidth(text) >= room:
        text = text[:-1]
    return f"{text}…"
