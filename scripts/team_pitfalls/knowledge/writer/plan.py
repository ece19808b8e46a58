"""Parsing and validating a write. Commands and plans both describe one as a JSON object."""

import json
import os
import posixpath
import re
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from team_pitfalls.base.days import normalize_day
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.progress_bar import with_progress
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.secrets import mask
from team_pitfalls.base.system import is_within, normalize_path
from team_pitfalls.base.text import collapse_whitespace, normalize_newlines
from team_pitfalls.base.times import format_time, parse_time
from team_pitfalls.base.validation import Validator
from team_pitfalls.checks.kinds import KINDS
from team_pitfalls.checks.kinds.path import AboutFiles
from team_pitfalls.git.facts import current_branch, default_branch
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.markdown.schemas import UNSET_PARTS, plan_schema
from team_pitfalls.knowledge.writer.safety import refuse_unsafe
from team_pitfalls.lessons.key import parse_key
from team_pitfalls.lessons.lesson import CONTENT, Repo
from team_pitfalls.lessons.repo import parse_repo_name
from team_pitfalls.lessons.sighting import Sighting, name_pull_request

_COMMON_KEYS = "op", "key", "repo", "task", "note", "at"
_KEYS_BY_VERB = {
    "add": (*CONTENT, "check"),
    "update": (*CONTENT, "check", "add_check", "unset", "restore"),
    "retire": ("reason", "into", "delete"),
}
_MAX_DEPTH = 4  # How deep a line's JSON is sanitized. The schema refuses anything deeper.


class Op(NamedTuple):
    """One write. In `values`, None clears a field, and "check" holds only the parts given."""

    verb: str
    key: str
    repo: Repo
    named: bool  # the layer was chosen, not inferred
    values: Json
    sighting: Sighting | None = None
    dated: bool = False  # the sighting came with its time, so it may be on file already
    reason: str | None = None
    into: str | None = None
    restore: bool = False
    delete: bool = False
    add_check: bool = False
    place: tuple[str, int] = ("", 1)  # the plan's name and line
    refusal: Refusal | None = None  # why its line could not be read

    @property
    def is_imported(self) -> bool:
        """Whether it brings in an old record, and nothing that was learned just now."""
        return self.dated and not (self.sighting and self.sighting.thread)


def read_plan(text: str, name: str, scope: Scope, now: datetime) -> list[Op]:
    """Parse a plan in JSON Lines.

    A faulty line becomes an `Op` that holds its refusal, so that the writer can report all at once.
    """
    ops: list[Op] = []
    for number, line in enumerate(with_progress("Reading lines", text.split("\n")), 1):
        if not line.strip():
            continue
        try:
            # Each line gets a later time, so that its sighting sorts after those before it.
            line_time = now + timedelta(milliseconds=len(ops))
            op = parse_op(_parse_json_line(line), scope, line_time)
        except Refusal as refusal:
            key_match = re.search(r'"key":\s*"([^"]*)"', line)
            key = key_match[1] if key_match else ""
            op = Op("add", key, repo=None, named=False, values={}, refusal=refusal)
        ops.append(op._replace(place=(name, number)))
    return ops


def parse_op(data: Any, scope: Scope, now: datetime) -> Op:
    """The write that a plan's line, or a command's flags, describe."""
    data = _sanitize(data)
    if problem := _get_validator().find_first_problem(data):
        raise Refusal(problem.code, mask(problem.message))
    verb = data.get("op", "add")
    for name, value in data.items():
        if value and name not in (*_COMMON_KEYS, *_KEYS_BY_VERB[verb]):
            raise Refusal("schema", f'"{name}" does not go with "op": "{verb}"; remove it')

    repo = _choose_layer(data, scope)
    values = _parse_values(data, scope)
    return Op(
        verb=verb,
        key=parse_key(data["key"]),
        repo=repo,
        named=scope.named or "repo" in data,
        values=values,
        sighting=_parse_sighting(data, scope, now) if verb == "add" else None,
        dated="at" in data,
        reason=_freeze(data.get("reason")),
        into=parse_key(data["into"]) if data.get("into") else None,
        restore=data.get("restore", False),
        delete=data.get("delete", False),
        add_check=data.get("add_check", False),
    )


@cache
def _get_validator() -> Validator:
    return Validator(plan_schema())


def _parse_json_line(line: str) -> Any:
    def refuse_duplicate_keys(pairs: list[tuple[str, Any]]) -> Json:
        if len(dict(pairs)) < len(pairs):
            raise Refusal("bad-plan", "a key is given twice in one object; keep one")
        return dict(pairs)

    try:
        return json.loads(line.removeprefix("\ufeff"), object_pairs_hook=refuse_duplicate_keys)
    except (ValueError, RecursionError) as error:
        cause = str(error).partition(": line")[0]
        message = f"this is not JSON ({cause}); a plan has one whole object on each line"
        raise Refusal("bad-plan", message) from None


def _sanitize(value: Any, name: str = "the line", depth: int = 0) -> Any:
    """A JSON value whose texts are safe to store, and end their lines with LF."""
    if isinstance(value, dict) and depth < _MAX_DEPTH:
        return {key: _sanitize(item, mask(key), depth + 1) for key, item in value.items()}
    if isinstance(value, list) and depth < _MAX_DEPTH:
        return [_sanitize(item, name, depth + 1) for item in value]
    if not isinstance(value, str):
        return value
    text = normalize_newlines(value)
    refuse_unsafe(name, text)
    return collapse_whitespace(text) if name == "rule" else text


def _choose_layer(data: Json, scope: Scope) -> Repo:
    if "repo" not in data:
        return scope.choose_layer_to_write()
    if data["repo"] is None:
        return None
    return parse_repo_name(data["repo"])


def _parse_values(data: Json, scope: Scope) -> Json:
    """Return the fields that a line sets or clears, as `Op.values` holds them."""
    values = {name: _freeze(data[name]) for name in CONTENT if name in data}
    # `show --json` prints both "check" and "checks". In that case, "checks" is used.
    if "check" in data and not values.get("checks"):
        if data["check"]:
            values["check"] = _freeze(data["check"])
        else:
            values["checks"] = None
    if values.get("paths") and scope.project:
        values["paths"] = tuple(_path_to_glob(path, scope.project) for path in values["paths"])
    for check in [values.get("check"), *(values.get("checks") or ())]:
        if check and isinstance(KINDS.get(check.get("kind")), AboutFiles):
            _normalize_check_paths(check)
    if values.get("until"):
        try:
            values["until"] = normalize_day(values["until"])
        except ValueError as error:
            raise Refusal("schema", f"until: {error}") from None
    if values.get("source"):
        values["source"] = _normalize_source(values["source"], scope)
    for name in data.get("unset", ()):
        _unset_field(values, name)
    return values


def _normalize_check_paths(check: Json) -> None:
    """Give the paths in a check about files forward slashes, in place."""
    for name in check.keys() & {"patterns", "catches", "allows", "or"}:
        check[name] = tuple(map(_use_forward_slashes, check[name] or ()))
    if check.get("require"):
        check["require"] = _use_forward_slashes(check["require"])


def _unset_field(values: Json, name: str) -> None:
    """Mark a field of the lesson, or a part of its check, as cleared."""
    container = values
    if name in UNSET_PARTS:
        values["check"] = values.get("check") or {}
        container = values["check"]
    if container.get(name) is not None:
        raise Refusal("usage", f"{name} is both set and unset; give one of the two")
    field_name = "checks" if name == "check" else name
    container[field_name] = None


def _freeze(value: Any) -> Any:
    """Convert a JSON value to a lesson's form: a list to a tuple, and an empty value to None."""
    if isinstance(value, dict):
        return {part: _freeze(item) for part, item in value.items() if item} or None
    if isinstance(value, list) and value and not isinstance(value[0], str):
        return tuple(filter(None, map(_freeze, value))) or None
    if isinstance(value, list):
        return tuple(dict.fromkeys(value)) or None
    if value is True or (value and value.strip()):
        return value
    return None


def _normalize_source(file: str, scope: Scope) -> str:
    """Return a file's path from the project's root, given that or a full or relative path."""
    from_root = Path(scope.project or "", file)
    is_relative_to_cwd = (scope.cwd / file).exists() and not from_root.exists()
    if is_relative_to_cwd or os.path.isabs(file):
        path = scope.relative(file)
    else:
        path = posixpath.normpath(normalize_path(file))
    if path.startswith(("/", "../")):
        raise Refusal("usage", f"The source {file} is outside the project. Name a file in it.")
    return path


def _use_forward_slashes(glob: str) -> str:
    """Paths in lessons have slashes on every system. Before a bracket, a backslash is an escape."""
    return glob if "[" in glob else glob.replace(os.sep, "/")


def _path_to_glob(path: str, project: Path) -> str:
    """Convert a path to a glob. Agents give full paths, and folders with literal brackets."""
    path = _use_forward_slashes(path)
    if is_within(path, project):
        path = normalize_path(path)[len(str(project)) :]
    literal_prefix = path.partition("*")[0]
    if "[" in literal_prefix and os.path.exists(f"{project}/{literal_prefix}"):
        return path.replace("[", "\\[")
    return path


def _parse_sighting(data: Json, scope: Scope, now: datetime) -> Sighting | None:
    moment = now
    if "at" in data:
        if data["at"] is None:
            return None
        try:
            moment = parse_time(data["at"])
        except ValueError as error:
            raise Refusal("schema", f"at: {error}") from None
    task = data.get("task") or name_pull_request(data.get("note") or "")
    task = task or _name_default_task(scope.project, moment)
    return Sighting(format_time(moment), task, _freeze(data.get("note")))


def _name_default_task(project: Path | None, moment: datetime) -> str:
    """Name a task after the branch. On a branch that all tasks share, add the date."""
    day = moment.date().isoformat()
    if project is None:
        return day
    branch, is_shared = _read_branch(project)
    return f"{branch} {day}" if is_shared else branch


@cache
def _read_branch(project: Path) -> tuple[str, bool]:
    """Return the current branch, and whether it is one that all tasks share."""
    branch = current_branch(project) or "detached"
    return branch, branch in ("main", "master", "detached") or branch == default_branch(project)
