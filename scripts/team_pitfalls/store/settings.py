"""The optional `pitfalls.toml`."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base import state, text
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.lessons.document import Fault
from team_pitfalls.lessons.lesson import Json
from team_pitfalls.store.finding import SETTINGS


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
    repos: dict[str, str] = {}  # noqa: RUF012
    promote: Promotion = Promotion()
    reflect: Reflection = Reflection()
    fault: Fault | None = None  # why the defaults stand in for the file


def load_settings(kb: Path) -> Settings:
    """The settings. They are validated once for each change: a hook cannot afford jsonschema."""
    if not (kb / SETTINGS).exists():
        return Settings()
    source = text.decode(text.read_bytes(kb / SETTINGS), SETTINGS)
    cached: Json = state.load(str(kb), "cache/settings.json")
    if cached.get("source") != source:
        cached = {"source": source, "values": _parse(source)}
        state.save(str(kb), "cache/settings.json", json.dumps(cached))
    values = cached["values"]
    promote, reflect = values.pop("promote", {}), values.pop("reflect", {})
    return Settings(**values, promote=Promotion(**promote), reflect=Reflection(**reflect))


def _parse(source: str) -> Json:
    import tomllib

    from team_pitfalls.base.validation import problem

    try:
        values = tomllib.loads(source)
    except tomllib.TOMLDecodeError as error:
        at = re.search(r"line (\d+)", str(error))
        line = int(at[1]) if at else source.rstrip().count("\n") + 1
        typed = text.shorten(repr(source.split("\n")[line - 1]), 80)  # shows what is invisible
        raise Refusal("settings", f"{typed} is not TOML: {error}", SETTINGS, line) from None
    if found := problem("settings", values):
        before = re.split(rf"(?m)^[ \t\[\"]*{re.escape(found.field)}\b", source)[0]
        line = before.count("\n") + 1 if before != source else 1
        raise Refusal("settings", found.message, SETTINGS, line)
    return values
