"""A write as a checked value. Commands and plans both spell one as a JSON object."""

import json
import os
import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from team_pitfalls.base import globs
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.secrets import find_secret, mask
from team_pitfalls.base.text import HIDDEN, one_line, why_hidden, with_lf
from team_pitfalls.base.validation import problem
from team_pitfalls.lessons.key import parse_key
from team_pitfalls.lessons.lesson import CONTENT, Check, Json, Sighting, format_time, parse_time
from team_pitfalls.lessons.repo import default_task, parse_name
from team_pitfalls.store.scope import Scope

_KEYS_OF = {
    "add": (*CONTENT, "task", "note", "at"),
    "update": (*CONTENT, "unset", "restore", "task", "note", "at"),
    "retire": ("reason", "into", "delete", "task", "note", "at"),
}


class Op(NamedTuple):
    """One write. In `values`, None clears a field, and a check holds only the parts given."""

    verb: str
    key: str
    repo: str | None
    named: bool  # the layer was chosen, not inferred
    values: Json
    sighting: Sighting | None = None
    dated: bool = False  # the sighting came with its time, so it may be on file already
    reason: str | None = None
    into: str | None = None
    restore: bool = False
    delete: bool = False
    place: tuple[str, int] = ("", 1)


def read_plan(text: str, name: str, scope: Scope, now: datetime) -> list[Op]:
    """The writes in JSON Lines, or a refusal with the line of the first that is wrong."""
    ops: list[Op] = []
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            op = parse_op(_load(line), scope, now + timedelta(milliseconds=len(ops)))
        except Refusal as refusal:
            raise Refusal(refusal.code, refusal.message, name, number) from None
        ops.append(op._replace(place=(name, number)))
    return ops


def parse_op(data: Any, scope: Scope, now: datetime) -> Op:
    """The write that a plan's line, or a command's flags, describe."""
    data = _tidy(data)
    if found := problem("plan", data):
        raise Refusal(found.code, mask(found.message))
    verb = data.get("op", "add")
    for name in data.keys() - {"op", "key", "repo", *_KEYS_OF[verb]}:
        if data[name]:
            raise Refusal("schema", f'"{name}" does not go with "op": "{verb}"; remove it')
    if "repo" in data:
        repo = None if data["repo"] is None else parse_name(data["repo"])
    else:
        repo = scope.layer_to_write()
    values = {name: _frozen(data[name]) for name in CONTENT if name in data}
    if values.get("paths") and scope.project:
        values["paths"] = tuple(_as_glob(path, scope.project) for path in values["paths"])
    for name in data.get("unset", ()):
        if values.setdefault(name, None) is not None:
            raise Refusal("usage", f"{name} is both set and unset; give one of the two")
    return Op(
        verb,
        parse_key(data["key"]),
        repo,
        scope.named or "repo" in data,
        values,
        _sighting(data, scope, now),
        "at" in data,
        data.get("reason") if (data.get("reason") or "").strip() else None,
        parse_key(data["into"]) if data.get("into") else None,
        data.get("restore", False),
        data.get("delete", False),
    )


def refuse_unsafe(name: str, text: str) -> None:
    """Refuse a value that holds a secret, or a character that hides."""
    if hidden := re.search(HIDDEN, text):
        raise Refusal("hidden-text", f"{name} {why_hidden(hidden[0])}")
    if secret := find_secret(text):
        way_out = "Name where it is kept instead, and replace it if it is real."
        raise Refusal("secret", f"{name} holds what looks like {secret[0]}, a secret. {way_out}")


def refuse_bad_globs(paths: Iterable[str]) -> None:
    """Refuse the first glob that cannot be used."""
    for said in filter(None, map(globs.why_invalid, paths)):
        raise Refusal("bad-glob", said[0].upper() + said[1:])


def _as_glob(path: str, project: Path) -> str:
    """A path as agents give it: in full, or with brackets that are part of a folder's name."""
    path = path.removeprefix(str(project)) if path.startswith(f"{project}/") else path
    plain = path.partition("*")[0]
    is_name = "[" in plain and os.path.exists(f"{project}/{plain}")
    return path.replace("[", "\\[") if is_name else path


def _load(line: str) -> Any:
    def once(pairs: list[tuple[str, Any]]) -> Json:
        if len(dict(pairs)) < len(pairs):
            raise Refusal("bad-plan", "a key is given twice in one object; keep one")
        return dict(pairs)

    try:
        return json.loads(line.removeprefix("\ufeff"), object_pairs_hook=once)
    except (ValueError, RecursionError) as error:
        cause = str(error).partition(": line")[0]
        said = f"this is not JSON ({cause}); a plan has one whole object on each line"
        raise Refusal("bad-plan", said) from None


def _tidy(value: Any, name: str = "the line", depth: int = 0) -> Any:
    if isinstance(value, dict) and depth < 3:
        return {key: _tidy(item, mask(key), depth + 1) for key, item in value.items()}
    if isinstance(value, list) and depth < 3:
        return [_tidy(item, name, depth + 1) for item in value]
    if not isinstance(value, str):
        return value
    refuse_unsafe(name, value := with_lf(value))
    return one_line(value) if name == "rule" else value


def _frozen(value: Any) -> Any:
    if isinstance(value, dict):
        return {part: _frozen(value[part]) for part in Check._fields if value.get(part)} or None
    if isinstance(value, list):
        return tuple(dict.fromkeys(value)) or None
    return value if value and value.strip() else None


def _sighting(data: Json, scope: Scope, now: datetime) -> Sighting | None:
    if data.get("op", "add") != "add" or data.get("at", now) is None:
        return None
    try:
        moment = parse_time(data["at"]) if "at" in data else now
    except ValueError as error:
        raise Refusal("schema", f"at: {error}") from None
    task = data.get("task") or default_task(scope.root, moment)
    return Sighting(format_time(moment), task, _frozen(data.get("note")))
