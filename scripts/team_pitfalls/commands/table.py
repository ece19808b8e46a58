"""Lessons in aligned columns."""

import shutil
import sys
from collections.abc import Sequence

import click
from wcwidth import wcswidth

from team_pitfalls.commands.output import print_json, say
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.stale.warnings import describe_stale
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.state.places import PERSONAL

_LEVEL_COLOURS = {
    "constraint": "red",
    "directive": "yellow",
    "consider": "cyan",
    "retired": "bright_black",
    "expired": "bright_black",
}
_GAP = "  "
_MIN_RULE_WIDTH = 30


def print_lessons(
    lessons: Sequence[Lesson], scope: Scope, as_json: bool, empty_message: str
) -> None:
    """Print a row for each lesson, or JSON. With no lessons, the text form is `empty_message`."""
    if as_json:
        print_json({"entries": [lesson.to_json() for lesson in lessons]})
        return
    if not lessons:
        say(empty_message)
        return

    warnings = describe_stale(scope, lessons)
    rows = list(map(_make_row, lessons))
    widths = [max(map(wcswidth, column)) for column in zip(*rows, strict=True)]
    used_width = sum(widths) + len(_GAP) * len(widths)
    rule_width = max(shutil.get_terminal_size().columns - used_width, _MIN_RULE_WIDTH)
    for lesson, row in zip(lessons, rows, strict=True):
        key, layer, level, count = map(_pad, row, widths)
        key = click.style(key, bold=True)
        level = click.style(level, fg=_LEVEL_COLOURS[level.strip()])
        rule = f"[stale] {lesson.rule}" if lesson.id in warnings else lesson.rule
        rule = _truncate(rule, rule_width) if sys.stdout.isatty() else rule
        click.echo(_GAP.join([key, layer, level, count, rule]))


def _make_row(lesson: Lesson) -> tuple[str, ...]:
    level = "expired" if lesson.expired else lesson.level
    if not lesson.active:
        level = "retired"
    layer = lesson.repo or "general"
    if lesson.stored_in == PERSONAL:
        layer += ", personal"
    return lesson.key, layer, level, f"{len(lesson.seen)}×"


def _pad(text: str, width: int) -> str:
    return text + " " * (width - wcswidth(text))


def _truncate(text: str, width: int) -> str:
    """Shorten text to `width` terminal columns. A character can be two columns wide."""
    if wcswidth(text) <= width:
        return text
    text = text[:width]
    while wcswidth(text) >= width:
        text = text[:-1]
    return f"{text}…"
