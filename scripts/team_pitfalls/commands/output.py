"""Print data to stdout and messages to stderr. click strips colour unless it is a terminal."""

import json
import sys
from collections.abc import Iterable

import click

from team_pitfalls.base.fault import Fault
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.names import IN_PROJECT
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.lessons.layout import get_lesson_path
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.state.places import PERSONAL, PROJECT


def print_json(value: Json) -> None:
    """Print one JSON object: indented on a terminal, and otherwise on one line."""
    indent = 2 if sys.stdout.isatty() else None
    click.echo(json.dumps(value, ensure_ascii=False, indent=indent))


def print_refusal(refusal: Refusal, as_json: bool) -> None:
    if as_json:
        print_json({"error": {"code": refusal.code, "message": str(refusal)}})
    say(f"{click.style('error:', fg='red', bold=True)} {refusal}")


def say(message: str) -> None:
    """Print a message for the user to stderr."""
    click.echo(message, err=True)


def format_lesson_location(lesson: Lesson) -> str:
    """Return a lesson's file, with a prefix if it is in a project or personal knowledge base."""
    prefixes = {PROJECT: f"{IN_PROJECT}/", PERSONAL: "personal: "}
    return prefixes.get(lesson.stored_in, "") + get_lesson_path(lesson)


def warn(message: object) -> None:
    """Report a problem that does not stop the command."""
    say(f"{click.style('warning:', fg='yellow', bold=True)} {message}")


def warn_of_faults(faults: Iterable[Fault]) -> None:
    """Warn of the first fault in each file."""
    warned_paths = set()
    for fault in faults:
        if fault.path not in warned_paths:
            warned_paths.add(fault.path)
            warn(fault)


def format_github_annotation(
    level: str, title: str, message: str, path: str | None, line: int | None
) -> str:
    """Format a GitHub workflow command, escaped so that its text cannot start another command."""
    fields = {"file": path, "line": line, "title": title}
    properties = []
    for name, value in fields.items():
        if value:
            properties.append(f"{name}={_percent_encode(str(value), ':,')}")
    return f"::{level} {','.join(properties)}::{_percent_encode(message)}"


def _percent_encode(text: str, extra_characters: str = "") -> str:
    for character in f"%\r\n{extra_characters}":
        text = text.replace(character, f"%{ord(character):02X}")
    return text
