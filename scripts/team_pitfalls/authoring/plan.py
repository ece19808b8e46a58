"""A write as a checked value. Commands and plans both spell one as a JSON object."""

import json
import os
import posixpath
import re
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from team_pitfalls.authoring.safety import refuse_unsafe
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.progress import with_progress
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.secrets import mask
from team_pitfalls.base.system import is_within, plain_path
from team_pitfalls.base.text import one_line, with_lf
from team_pitfalls.base.times import format_time, parse_time
from team_pitfalls.base.validation import Validator
from team_pitfalls.checks.kinds import KINDS
from team_pitfalls.checks.kinds.path import AboutFiles
from team_pitfalls.formats.schemas import UNSET_PARTS, plan_schema
from team_pitfalls.git.facts import current_branch, default_branch
from team_pitfalls.lessons.key import parse_key
from team_pitfalls.lessons.lesson import CONTENT, Repo
from team_pitfalls.lessons.repo import parse_name
from team_pitfalls.lessons.sighting import FIRED, Sighting, name_request
from team_pitfalls.store.scope import Scope

_ANY_VERB = "op", "key", "repo", "task", "note", "at"
_KEYS_OF = {
    "add": (*CONTENT, "check"),
    "update": (*CONTENT, "check", "add_check", "unset", "restore"),
    "retire": ("reason", "into", "delete"),
}
_MAX_DEPTH = 4  # of a line's JSON; the schema refuses whatever lies deeper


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

    @property
    def is_a_firing(self) -> bool:
        """Whether it only records that a check fired, which nobody asked to write."""
        return self.sighting is not None and self.sighting.note == FIRED


def read_plan(text: str, name: str, scope: Scope, now: datetime) -> list[Op]:
    """The writes in JSON Lines. The writer refuses all the faulty lines at once."""
    ops: list[Op] = []
    for number, line in enumerate(with_progress("Reading lines", text.split("\n")), 1):
        if not line.strip():
            continue
        try:
            op = parse_op(_load(line), scope, now + timedelta(milliseconds=len(ops)))
        except Refusal as refusal:
            named = re.search(r'"key":\s*"([^"]*)"', line)
            op = Op("add", named[1] if named else "", None, False, {}, refusal=refusal)
        ops.append(op._replace(place=(name, number)))
    return ops


def parse_op(data: Any, scope: Scope, now: datetime) -> Op:
    """The write that a plan's line, or a command's flags, describe."""
    data = _tidy(data)
    if problem := _validator().first_problem(data):
        raise Refusal(problem.code, mask(problem.message))
    verb = data.get("op", "add")
    for name, value in data.items():
        if value and name not in (*_ANY_VERB, *_KEYS_OF[verb]):
            raise Refusal("schema", f'"{name}" does not go with "op": "{verb}"; remove it')

    repo = _layer(data, scope)
    values = _values(data, scope)
    return Op(
        verb=verb,
        key=parse_key(data["key"]),
        repo=repo,
        named=scope.named or "repo" in data,
        values=values,
        sighting=_sighting(data, scope, now) if verb == "add" else None,
        dated="at" in data,
        reason=_frozen(data.get("reason")),
        into=parse_key(data["into"]) if data.get("into") else None,
        restore=data.get("restore", False),
        delete=data.get("delete", False),
        add_check=data.get("add_check", False),
    )


@cache
def _validator() -> Validator:
    return Validator(plan_schema())


def _load(line: str) -> Any:
    def with_each_key_once(pairs: list[tuple[str, Any]]) -> Json:
        if len(dict(pairs)) < len(pairs):
            raise Refusal("bad-plan", "a key is given twice in one object; keep one")
        return dict(pairs)

    try:
        return json.loads(line.removeprefix("\ufeff"), object_pairs_hook=with_each_key_once)
    except (ValueError, RecursionError) as error:
        cause = str(error).partition(": line")[0]
        said = f"this is not JSON ({cause}); a plan has one whole object on each line"
        raise Refusal("bad-plan", said) from None


def _tidy(value: Any, name: str = "the line", depth: int = 0) -> Any:
    """A JSON value whose texts are safe to store, and end their lines with LF."""
    if isinstance(value, dict) and depth < _MAX_DEPTH:
        return {key: _tidy(item, mask(key), depth + 1) for key, item in value.items()}
    if isinstance(value, list) and depth < _MAX_DEPTH:
        return [_tidy(item, name, depth + 1) for item in value]
    if not isinstance(value, str):
        return value
    text = with_lf(value)
    refuse_unsafe(name, text)
    return one_line(text) if name == "rule" else text


def _layer(data: Json, scope: Scope) -> Repo:
    if "repo" not in data:
        return scope.layer_to_write()
    if data["repo"] is None:
        return None
    return parse_name(data["repo"])


def _values(data: Json, scope: Scope) -> Json:
    values = {name: _frozen(data[name]) for name in CONTENT if name in data}
    if "check" in data and not values.get("checks"):  # `show --json` prints both
        values["check" if data["check"] else "checks"] = _frozen(data["check"])
    if values.get("paths") and scope.project:
        values["paths"] = tuple(_as_glob(path, scope.project) for path in values["paths"])
    for check in filter(None, [values.get("check"), *(values.get("checks") or ())]):
        if isinstance(KINDS.get(check.get("kind")), AboutFiles):
            for name in check.keys() & {"patterns", "catches", "allows", "or"}:
                check[name] = tuple(map(_with_slashes, check[name] or ()))
            if check.get("require"):
                check["require"] = _with_slashes(check["require"])
    if values.get("source"):
        values["source"] = _as_source(values["source"], scope)
    for name in data.get("unset", ()):
        holder = values
        if name in UNSET_PARTS:
            holder = values["check"] = values.get("check") or {}
        if holder.get(name) is not None:
            raise Refusal("usage", f"{name} is both set and unset; give one of the two")
        holder["checks" if name == "check" else name] = None
    return values


def _frozen(value: Any) -> Any:
    """A value as a lesson holds it; None for an empty one."""
    if isinstance(value, dict):
        return {part: _frozen(each) for part, each in value.items() if each} or None
    if isinstance(value, list) and value and not isinstance(value[0], str):
        return tuple(filter(None, map(_frozen, value))) or None
    if isinstance(value, list):
        return tuple(dict.fromkeys(value)) or None
    return value if value is True or (value and value.strip()) else None


def _as_source(file: str, scope: Scope) -> str:
    """A file by its path from the project's root, also if it is given in full or from here."""
    is_from_here = (scope.cwd / file).exists() and not Path(scope.project or "", file).exists()
    path = (
        scope.relative(file)
        if is_from_here or os.path.isabs(file)
        else posixpath.normpath(plain_path(file))
    )
    if path.startswith(("/", "../")):
        raise Refusal("usage", f"The source {file} is outside the project. Name a file in it.")
    return path


def _with_slashes(glob: str) -> str:
    """Paths in lessons have slashes on every system. Before a bracket, a backslash is an escape."""
    return glob if "[" in glob else glob.replace(os.sep, "/")


def _as_glob(path: str, project: Path) -> str:
    """A path as agents give it: in full, or with brackets that are part of a folder's name."""
    path = _with_slashes(path)
    if is_within(path, project):
        path = plain_path(path)[len(str(project)) :]
    plain = path.partition("*")[0]
    if "[" in plain and os.path.exists(f"{project}/{plain}"):
        return path.replace("[", "\\[")
    return path


def _sighting(data: Json, scope: Scope, now: datetime) -> Sighting | None:
    moment = now
    if "at" in data:
        if data["at"] is None:
            return None
        try:
            moment = parse_time(data["at"])
        except ValueError as error:
            raise Refusal("schema", f"at: {error}") from None
    task = data.get("task") or name_request(data.get("note") or "")
    task = task or _default_task(scope.project, moment)
    return Sighting(format_time(moment), task, _frozen(data.get("note")))


def _default_task(project: Path | None, moment: datetime) -> str:
    """The branch; on one that every task shares, the date too."""
    day = moment.date().isoformat()
    if project is None:
        return day
    branch, is_shared = _branch_of(project)
    return f"{branch} {day}" if is_shared else branch


@cache
def _branch_of(project: Path) -> tuple[str, bool]:
    branch = current_branch(project) or "detached"
    return branch, branch in ("main", "master", "detached") or branch == default_branch(project)
