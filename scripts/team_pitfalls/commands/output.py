"""Printing. Data goes to stdout and messages to stderr; click drops colour off a terminal."""

import json
import shutil
import sys
import unicodedata
from collections.abc import Iterable, Sequence

import click

from team_pitfalls.lessons.document import Fault
from team_pitfalls.lessons.lesson import Json, Lesson

COLOURS = {
    "constraint": "red",
    "directive": "yellow",
    "consider": "cyan",
    "retired": "bright_black",
}


def print_json(value: Json) -> None:
    """One object."""
    click.echo(json.dumps(value, ensure_ascii=False, indent=2 if sys.stdout.isatty() else None))


def say(message: str) -> None:
    """A message for the person."""
    click.echo(message, err=True)


def warn(messages: Iterable[object]) -> None:
    """Things that are wrong, but did not stop the command."""
    for message in messages:
        say(f"{click.style('warning:', fg='yellow', bold=True)} {message}")


def warn_of_faults(faults: Iterable[Fault]) -> None:
    """The first fault of each file."""
    warn(reversed({fault.path: fault for fault in reversed(list(faults))}.values()))


def print_lessons(lessons: Sequence[Lesson], as_json: bool, nothing: str) -> None:
    """Entries in aligned columns, or as JSON."""
    if as_json:
        print_json({"entries": [lesson.to_json() for lesson in lessons]})
        return
    rows = [
        (e.key, e.repo or "general", e.level if e.active else "retired", f"{len(e.seen)}×")
        for e in lessons
    ]
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    room = shutil.get_terminal_size().columns - sum(widths) - 8 if sys.stdout.isatty() else None
    for lesson, row in zip(lessons, rows, strict=True):
        key, layer, level, count = (
            c + " " * (w - width(c)) for c, w in zip(row, widths, strict=True)
        )
        cells = [click.style(key, bold=True), layer, click.style(level, fg=COLOURS[row[2]]), count]
        click.echo("  ".join([*cells, lesson.rule if room is None else _cut(lesson.rule, room)]))
    if not lessons:
        say(nothing)


def annotation(level: str, title: str, message: str, path: str | None, line: int | None) -> str:
    """A GitHub workflow command, in which no text can start another."""

    def escaped(text: object, special: str = "") -> str:
        return "".join(f"%{ord(c):02X}" if c in f"%\r\n{special}" else c for c in str(text))

    fields = {"file": path, "line": line, "title": title}
    known = ",".join(f"{name}={escaped(value, ':,')}" for name, value in fields.items() if value)
    return f"::{level} {known}::{escaped(message)}"


def width(text: str) -> int:
    """The columns that text takes in a terminal."""
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return len(text) + wide - sum(unicodedata.category(c) in ("Mn", "Cf") for c in text)


def _cut(text: str, room: int) -> str:
    room = max(room, 30)
    if width(text) <= room:
        return text
    text = text[:room]
    while width(text) >= room:
        text = text[:-1]
    return f"{text}…"
