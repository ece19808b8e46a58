"""Printing. Data goes to stdout and messages to stderr; click drops colour off a terminal."""

import json
import sys
from collections.abc import Iterable

import click

from team_pitfalls.base.fault import Fault
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.names import IN_PROJECT
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.lessons.layout import home_of
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.store.finding import PERSONAL, PROJECT


def print_json(value: Json) -> None:
    """One object."""
    click.echo(json.dumps(value, ensure_ascii=False, indent=2 if sys.stdout.isatty() else None))


def print_refusal(refusal: Refusal, as_json: bool) -> None:
    if as_json:
        print_json({"error": {"code": refusal.code, "message": str(refusal)}})
    say(f"{click.style('error:', fg='red', bold=True)} {refusal}")


def say(message: str) -> None:
    """A message for the person."""
    click.echo(message, err=True)


def place_of(lesson: Lesson) -> str:
    """A lesson's file, and whose knowledge base that is in, unless it is the team's."""
    starts = {PROJECT: f"{IN_PROJECT}/", PERSONAL: "personal: "}
    return starts.get(lesson.stored_in, "") + home_of(lesson)


def warn(message: object) -> None:
    """Something that is wrong, but did not stop the command."""
    say(f"{click.style('warning:', fg='yellow', bold=True)} {message}")


def warn_of_faults(faults: Iterable[Fault]) -> None:
    """The first fault of each file."""
    told = set()
    for fault in faults:
        if fault.path not in told:
            told.add(fault.path)
            warn(fault)


def annotation(level: str, title: str, message: str, path: str | None, line: int | None) -> str:
    """A GitHub workflow command, in which no text can start another."""
    fields = {"file": path, "line": line, "title": title}
    known = [f"{name}={_escaped(str(value), ':,')}" for name, value in fields.items() if value]
    return f"::{level} {','.join(known)}::{_escaped(message)}"


def _escaped(text: str, special: str = "") -> str:
    for character in f"%\r\n{special}":
        text = text.replace(character, f"%{ord(character):02X}")
    return text
