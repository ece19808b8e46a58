"""The flags that spell a lesson, from the tables of fields and kinds, and the way back to JSON."""

from collections.abc import Iterable

import click

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.checks.kinds import KINDS
from team_pitfalls.commands.options import Function
from team_pitfalls.lessons.check import CHECK_PARTS
from team_pitfalls.lessons.field import Field
from team_pitfalls.lessons.lesson import FIELDS

_KIND = "kind_"  # starts the name under which click passes a kind's patterns


def lesson_flags(function: Function) -> Function:
    """Give a verb a flag for each field, and those of a check."""
    return _with_flags(FIELDS, check_flags(function))


def check_flags(function: Function) -> Function:
    """Give a verb a flag for each kind of check, and for each part of one."""
    patterns = []
    for name, kind in KINDS.items():
        row = Field(f"Check: {kind.about}", flag=kind.flag, metavar=kind.metavar, many=True)
        patterns.append(row._replace(name=_parameter(name)))
    return _with_flags([*patterns, *CHECK_PARTS], function)


def plan_line(op: str, flags: Json) -> Json:
    """The flags that were given, as a line of a plan."""
    line: Json = {"op": op}
    for name, value in flags.items():
        if value or value == "":
            line[name] = list(value) if isinstance(value, tuple) else value
    if "unset" in line:
        line["unset"] = list(map(_field_named, line["unset"]))
    if check := _take_check(line):
        line["check"] = check
    return line


def _with_flags(fields: Iterable[Field], function: Function) -> Function:
    for field in reversed(list(fields)):  # as decorators are applied
        if not field.flag:
            continue
        option = click.option(
            field.flag,
            field.name,
            type=click.Choice(field.choices) if field.choices else None,
            metavar=None if field.choices else field.metavar,
            multiple=field.many,
            help=field.about,
        )
        function = option(function)
    return function


def _take_check(line: Json) -> Json:
    check = {part.name: line.pop(part.name) for part in CHECK_PARTS if part.name in line}
    kinds = [name for name in KINDS if _parameter(name) in line]
    if len(kinds) > 1:
        raise Refusal("bad-check", "An entry has one kind of check. Make two entries.")
    for name in kinds:
        check |= {"kind": name, "patterns": line.pop(_parameter(name))}
    return check


def _parameter(kind: str) -> str:
    return _KIND + kind.replace("-", "_")


def _field_named(name: str) -> str:
    """`--unset` takes a field by its flag too: `tag` for `tags`."""
    return next((field.name for field in FIELDS if field.flag == f"--{name}"), name)
