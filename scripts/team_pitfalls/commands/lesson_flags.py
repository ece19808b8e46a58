"""Build a lesson's flags from the tables of fields and kinds, and turn their values into JSON."""

from collections.abc import Iterable

import click

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.checks.conditions import CONDITIONS
from team_pitfalls.checks.kinds import KINDS
from team_pitfalls.commands.options import Function, GroupedOption
from team_pitfalls.lessons.check import CHECK_PARTS
from team_pitfalls.lessons.field import Field
from team_pitfalls.lessons.lesson import FIELDS

# Prefixes of the parameter names under which click passes the flags of a kind of check. The first
# is for the kind's own flag, and the second for the other flag of a kind that takes a pair.
_PATTERNS_PREFIX = "patterns_"
_PAIR_PREFIX = "pair_"

_CONDITION_FIELDS = [condition.field for condition in CONDITIONS.values()]


def lesson_flags(function: Function) -> Function:
    """Give a verb a flag for each field of a lesson, and the flags of a check."""
    return _add_flags("The lesson", FIELDS, check_flags(function))


def check_flags(function: Function) -> Function:
    """Give a verb a flag for each kind of check, for each part of one, and for each condition."""
    kind_fields: dict[str | None, Field] = {}  # Keyed by flag, since two kinds may share one.
    for kind in KINDS.values():
        field = Field(kind.about, flag=kind.flag, metavar=kind.metavar, many=True)
        kind_fields[kind.flag] = field._replace(name=_make_param_name(_PATTERNS_PREFIX, kind.flag))
        if kind.pair:
            name = _make_param_name(_PAIR_PREFIX, kind.pair.flag)
            kind_fields[kind.pair.flag] = kind.pair._replace(name=name, many=True)
        for part in CHECK_PARTS:
            if part.name in kind.parts:
                kind_fields[part.flag] = part
    common_parts = [part for part in CHECK_PARTS if part.flag not in kind_fields]

    function = _add_flags("Its conditions", _CONDITION_FIELDS, function)
    function = _add_flags("Its examples, and what it does", common_parts, function)
    return _add_flags("A check, which stops the mistake", kind_fields.values(), function)


def build_plan_line(op: str, flags: Json) -> Json:
    """Convert the flags that the user gave into one line of a plan."""
    line: Json = {"op": op}
    for name, value in flags.items():
        if value or value == "":
            line[name] = list(value) if isinstance(value, tuple) else value
    if "unset" in line:
        line["unset"] = [_resolve_field_name(name) for name in line["unset"]]
    check = _pop_check(line)
    if check:
        line["check"] = check
    return line


def _add_flags(group: str, fields: Iterable[Field], function: Function) -> Function:
    # Decorators apply from the bottom up, so reversing keeps the fields' order in `--help`.
    for field in reversed(list(fields)):
        if not field.flag:
            continue
        settings: Json = {"is_flag": True} if field.is_switch else {"multiple": field.many}
        if field.choices:
            settings["type"] = click.Choice(field.choices)
        elif not field.is_switch:
            settings["metavar"] = field.metavar
        option = click.option(
            field.flag, field.name, cls=GroupedOption, group=group, help=field.about, **settings
        )
        function = option(function)
    return function


def _pop_check(line: Json) -> Json:
    """Remove the values of a check's flags from `line`, and return them as one check.

    For example, `--forbid-command npm --catches 'npm i'` arrives as

        {"patterns_forbid_command": ["npm"], "catches": ["npm i"]}

    and becomes a check with those `catches`, the `patterns` ["npm"], and the `kind` whose flag
    is `--forbid-command`.
    """
    check = {}
    for part in (*CHECK_PARTS, *_CONDITION_FIELDS):
        if part.name in line:
            check[part.name] = line.pop(part.name)
    kind_values = {}
    for name in list(line):
        if name.startswith((_PATTERNS_PREFIX, _PAIR_PREFIX)):
            kind_values[name] = line.pop(name)
    if not kind_values and not check.get("at_stop"):
        return check

    # A kind matches if every flag given belongs to it. Both flags of a pair match only one kind.
    matching_kinds = []
    for name, kind in KINDS.items():
        patterns_param = _make_param_name(_PATTERNS_PREFIX, kind.flag)
        pair_param = _make_param_name(_PAIR_PREFIX, kind.pair and kind.pair.flag)
        owns_all_flags = kind_values.keys() <= {patterns_param, pair_param}
        if owns_all_flags and (kind_values or "at_stop" in kind.parts):
            matching_kinds.append((name, patterns_param, pair_param))
    if not matching_kinds:
        hint = "Give one here, and each other with: pitfalls update KEY --add-check …"
        raise Refusal("bad-check", f"One write takes one kind of check. {hint}")

    name, patterns_param, pair_param = matching_kinds[0]
    if len(kind_values.get(pair_param, ())) > 1:
        raise Refusal("bad-check", "The second flag of a pair takes one value. Give it once.")
    if len(matching_kinds) == 1:
        check["kind"] = name
    if patterns_param in kind_values:
        check["patterns"] = kind_values[patterns_param]
    if pair_param in kind_values:
        check["require"] = kind_values[pair_param][0]
    return check


def _make_param_name(prefix: str, flag: str | None) -> str:
    return prefix + (flag or "").removeprefix("--").replace("-", "_")


def _resolve_field_name(name: str) -> str:
    """Return the field that `--unset NAME` means. NAME may also be its flag: `tag` for `tags`."""
    for field in (*FIELDS, *CHECK_PARTS, *_CONDITION_FIELDS):
        if field.flag == f"--{name}":
            return field.name
    return name
