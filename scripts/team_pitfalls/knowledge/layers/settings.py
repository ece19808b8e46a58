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
from team_pitfalls.knowledge.layers.listing import read_file
from team_pitfalls.state.places import get_kb_state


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
    """A team's settings, with their defaults.

    A new one also goes in templates/settings.schema.json, written by hand, and in docs/format.md.
    """

    budget: int = 2000
    review: str = "work"
    repos: Mapping[str, str] = {}
    promote: Promotion = Promotion()
    reflect: Reflection = Reflection()
    team_url: str | None = None  # The team whose general layer a project follows.
    fault: Fault | None = None  # This says why the file, or a part of it, was ignored.


def load_settings(kb: Path) -> Settings:
    """Load the settings. The result is cached, since jsonschema is too slow for a hook."""
    if not (kb / SETTINGS).exists():
        return Settings()
    try:
        source = decode(read_file(kb, SETTINGS), SETTINGS)
    except OSError as error:
        raise Refusal("settings", f"cannot read: {error.strerror}", SETTINGS) from None
    values = get_kb_state(kb).remember(
        "cache/settings.json", source, lambda: parse_settings(source)
    )
    promote = Promotion(**values.pop("promote", {}))
    reflect = Reflection(**values.pop("reflect", {}))
    unknown = values.pop("unknown", None)
    fault = Fault(*unknown) if unknown else None
    team_url = values.pop("team", {}).get("url")
    return Settings(**values, promote=promote, reflect=reflect, team_url=team_url, fault=fault)


def load_settings_or_defaults(kb: Path) -> Settings:
    """Load the settings. If the file is broken, return the defaults with the fault."""
    try:
        return load_settings(kb)
    except Refusal as refusal:
        return Settings(fault=Fault.from_refusal(refusal))


def parse_settings(source: str) -> Json:
    """Parse and validate the text of the settings."""
    import tomllib

    from team_pitfalls.base.installation import read_shipped_file
    from team_pitfalls.base.validation import Validator

    try:
        values = tomllib.loads(source)
    except tomllib.TOMLDecodeError as error:
        match = re.search(r"line (\d+)", str(error))
        last_line = source.rstrip().count("\n") + 1
        line = int(match[1]) if match else last_line
        line_text = source.split("\n")[line - 1]
        excerpt = shorten(repr(line_text), 80)  # repr shows invisible characters.
        raise Refusal("settings", f"{excerpt} is not TOML: {error}", SETTINGS, line) from None
    schema = json.loads(read_shipped_file("templates/settings.schema.json"))
    unknown = _drop_unknown(values, schema, source)
    problem = Validator(schema).find_first_problem(values)
    if problem:
        raise Refusal(
            "settings", problem.message, SETTINGS, _find_line_number(problem.field, source)
        )
    return values | {"unknown": unknown}


def _drop_unknown(table: Json, schema: Json, source: str) -> Fault | None:
    """Delete unknown settings, which a later release may know. Return a warning for the first."""
    known = schema.get("properties", {})
    if not known:
        return None  # A table such as [repos] takes any name.
    faults = []
    for name in list(table):
        if name not in known:
            del table[name]
            hint = did_you_mean(name.lower(), known)
            message = f"{shorten(name, 40)!r} is not a known setting{hint}"
            line = _find_line_number(name, source)
            faults.append(Fault(SETTINGS, line, "unknown-setting", message, severity="warning"))
        elif isinstance(table[name], dict):
            nested_fault = _drop_unknown(table[name], known[name], source)
            if nested_fault:
                faults.append(nested_fault)
    return faults[0] if faults else None


def _find_line_number(name: str, source: str) -> int:
    match = re.search(rf"(?m)^[ \t\[\"]*{re.escape(name)}\b", source)
    return source.count("\n", 0, match.start()) + 1 if match else 1
