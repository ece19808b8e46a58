"""The flags that spell a lesson, from the tables of fields and kinds, and the way back to JSON."""

from collections.abc import Iterable

import click

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.checks.conditions import CONDITIONS
from team_pitfalls.checks.kinds import KINDS
from team_pitfalls.commands.options import Function, Grouped
from team_pitfalls.lessons.check import CHECK_PARTS
from team_pitfalls.lessons.field import Field
from team_pitfalls.lessons.lesson import FIELDS

_PATTERNS = "patterns_"  # starts the name under which click passes a kind's patterns
_PAIR = "pair_"  # and that for the second flag of its pair

_CONDITIONS = [condition.field for condition in CONDITIONS.values()]


def lesson_flags(function: Function) -> Function:
    """Give a verb a flag for each field, and those of a check."""
    return _with_flags("The lesson", FIELDS, check_flags(function))


def check_flags(function: Function) -> Function:
    """Give a verb a flag for each kind of check, for each part of one, and for each condition."""
    kinds: dict[str | None, Field] = {}  # by flag, since two kinds may share one
    for kind in KINDS.values():
        row = Field(kind.about, flag=kind.flag, metavar=kind.metavar, many=True)
        kinds[kind.flag] = row._replace(name=_parameter(_PATTERNS, kind.flag))
        if kind.pair:
            name = _parameter(_PAIR, kind.pair.flag)
            kinds[kind.pair.flag] = kind.pair._replace(name=name, many=True)
        kinds |= {part.flag: part for part in CHECK_PARTS if part.name in kind.parts}
    others = [part for part in CHECK_PARTS if part.flag not in kinds]

    function = _with_flags("Its conditions", _CONDITIONS, function)
    function = _with_flags("Its examples, and what it does", others, function)
    return _with_flags("A check, which stops the mistake", kinds.values(), function)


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


def _with_flags(group: str, fields: Iterable[Field], function: Function) -> Function:
    for field in reversed(list(fields)):  # as decorators are applied
        if not field.flag:
            continue
        settings: Json = {"is_flag": True} if field.is_switch else {"multiple": field.many}
        if field.choices:
            settings["type"] = click.Choice(field.choices)
        elif not field.is_switch:
            settings["metavar"] = field.metavar
        option = click.option(
            field.flag, field.name, cls=Grouped, group=group, help=field.about, **settings
        )
        function = option(function)
    return function


def _take_check(line: Json) -> Json:
    names = [part.name for part in (*CHECK_PARTS, *_CONDITIONS)]
    check = {name: line.pop(name) for name in names if name in line}
    given = {name: line.pop(name) for name in list(line) if name.startswith((_PATTERNS, _PAIR))}
    if not given and not check.get("at_stop"):
        return check

    # A kind fits if the flags are all its own. With both of a pair, that is one kind.
    fitting = []
    for name, kind in KINDS.items():
        own = [_parameter(_PATTERNS, kind.flag), _parameter(_PAIR, kind.pair and kind.pair.flag)]
        if given.keys() <= set(own) and (given or "at_stop" in kind.parts):
            fitting.append((name, *own))
    if not fitting:
        way_out = "Give one here, and each other with: pitfalls update KEY --add-check …"
        raise Refusal("bad-check", f"One write takes one kind of check. {way_out}")

    name, patterns, pair = fitting[0]
    if len(given.get(pair, ())) > 1:
        raise Refusal("bad-check", "The second flag of a pair takes one value. Give it once.")
    if len(fitting) == 1:
        check["kind"] = name
    if patterns in given:
        check["patterns"] = given[patterns]
    if pair in given:
        check["require"] = given[pair][0]
    return check


def _parameter(start: str, flag: str | None) -> str:
    return start + (flag or "").removeprefix("--").replace("-", "_")


def _field_named(name: str) -> str:
    """`--unset` takes a field by its flag too: `tag` for `tags`."""
    fields = (*FIELDS, *CHECK_PARTS, *_CONDITIONS)
    return next((field.name for field in fields if field.flag == f"--{name}"), name)
