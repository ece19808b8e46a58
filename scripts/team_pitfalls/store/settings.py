"""The optional `pitfalls.toml`."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base.fault import Fault
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.names import SETTINGS
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import decode, did_you_mean, shorten
from team_pitfalls.store.finding import state_of
from team_pitfalls.store.listing import read_file


class Promotion(NamedTuple):
    """How often a lesson must come back before it moves up."""

    times: int = 3
    tasks: int = 2
    days: int = 30


class Reflection(NamedTuple):
    """How much must have happened before `reflect --if-due` runs."""

    hours: float = 24
    conversations: int = 5


class Settings(NamedTuple):
    """A team's settings, with their defaults."""

    budget: int = 2000
    review: str = "work"
    repos: Mapping[str, str] = {}
    promote: Promotion = Promotion()
    reflect: Reflection = Reflection()
    fault: Fault | None = None  # why the defaults stand in for the file, or for a part of it


def load_settings(kb: Path) -> Settings:
    """The settings. They are validated once for each change: a hook cannot afford jsonschema."""
    if not (kb / SETTINGS).exists():
        return Settings()
    try:
        source = decode(read_file(kb, SETTINGS), SETTINGS)
    except OSError as error:
        raise Refusal("settings", f"cannot read: {error.strerror}", SETTINGS) from None
    values = state_of(kb).remember("cache/settings.json", source, lambda: _parse(source))
    promote = Promotion(**values.pop("promote", {}))
    reflect = Reflection(**values.pop("reflect", {}))
    unknown = values.pop("unknown", None)
    return Settings(**values, promote=promote, reflect=reflect, fault=unknown and Fault(*unknown))


def settings_or_defaults(kb: Path) -> Settings:
    """The same, for a command that must outlive a broken file."""
    try:
        return load_settings(kb)
    except Refusal as refusal:
        return Settings(fault=Fault.of(refusal))


def _parse(source: str) -> Json:
    import tomllib

    from team_pitfalls.base.installation import shipped
    from team_pitfalls.base.validation import Validator

    try:
        values = tomllib.loads(source)
    except tomllib.TOMLDecodeError as error:
        named = re.search(r"line (\d+)", str(error))
        line = int(named[1]) if named else source.rstrip().count("\n") + 1
        typed = shorten(repr(source.split("\n")[line - 1]), 80)  # repr shows what is invisible
        raise Refusal("settings", f"{typed} is not TOML: {error}", SETTINGS, line) from None
    schema = json.loads(shipped("templates/settings.schema.json"))
    unknown = _drop_unknown(values, schema, source)
    if problem := Validator(schema).first_problem(values):
        raise Refusal("settings", problem.message, SETTINGS, _line_of(problem.field, source))
    return values | {"unknown": unknown}


def _drop_unknown(table: Json, schema: Json, source: str) -> Fault | None:
    """Take out what a later release may know. Gives the warning for the first of it."""
    known = schema.get("properties", {})
    faults = []
    for name in list(table) if known else ():
        if name not in known:
            del table[name]
            said = (
                f"{shorten(name, 40)!r} is not a known setting{did_you_mean(name.lower(), known)}"
            )
            line = _line_of(name, source)
            faults.append(Fault(SETTINGS, line, "unknown-setting", said, severity="warning"))
        elif isinstance(table[name], dict):
            faults += filter(None, [_drop_unknown(table[name], known[name], source)])
    return next(iter(faults), None)


def _line_of(name: str, source: str) -> int:
    found = re.search(rf"(?m)^[ \t\[\"]*{re.escape(name)}\b", source)
    return source.count("\n", 0, found.start()) + 1 if found else 1
