"""Spotting the commands by which an agent could get round a constraint. Those are the user's."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from team_pitfalls.base.text import MARK
from team_pitfalls.checks.action import Command
from team_pitfalls.checks.judge import keys_in
from team_pitfalls.lessons.lesson import CHECK_LABELS, Lesson
from team_pitfalls.lessons.repo import normal_name
from team_pitfalls.shell.script import read_shell
from team_pitfalls.store.finding import read_or_empty
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.view import View

_SWITCHES = "general", "json", "restore", "delete", "dry-run", "push", "project", "help"
_REACH = {"path", "paths", "type", "unset"}  # fields that decide whether a check applies at all
_CHECK = {"check", "require", *(label.lower().replace(" ", "-") for label in CHECK_LABELS.values())}
_SKIP = r"""(?:^|[\s;&|(])PITFALLS_SKIP=("[^"]*"|'[^']*'|\S*)|"(?:[^"\\]|\\.)*"|'[^']*'"""


class _Write(NamedTuple):
    verb: str
    key: str
    fields: dict[str, object]


def why_denied(line: str, scope: Scope, handoff_denied: bool) -> str | None:
    """The denial for a shell line that retires, loosens or skips a constraint."""
    lessons = [lesson for lesson in View(scope, every_layer=True).stored if lesson.active]
    constraints = {e.key for e in lessons if e.level == "constraint"}
    found = [key for value in re.findall(_SKIP, line) for key in keys_in(value.strip("'\""))]
    found = [key for key in found if key in constraints]
    for command in read_shell(line).commands:
        verb, operands, flags = _parse(command)
        if "help" in flags or "dry-run" in flags:
            continue
        if verb == "uninstall" and constraints:
            found.append("every constraint")
        elif verb == "handoff" and operands == ["clear"] and handoff_denied:
            found.append("the handoff's constraints")
        elif verb == "sync":
            found += constraints & keys_in(" ".join(command.words).replace("=", " "))
        elif verb == "apply":
            plan = (
                read_or_empty(str(scope.cwd / command.cwd / operands[0]).replace("\0", "*"))
                if operands
                else ""
            )
            writes = _plan(f"{plan}\n{command.stdin or line}")
            found += [write.key for write in writes if _loosens(write, lessons, scope)]
        elif operands:
            flags |= {"rule": operands[1]} if operands[1:] else {}
            writes = (_Write(verb, key, flags) for key in keys_in(operands[0].replace(" ", "-")))
            found += [write.key for write in writes if _loosens(write, lessons, scope)]
    if not found:
        return None
    return (
        f"{MARK} Denied: this would lift or loosen {found[0]}, and only the user may do that. If "
        "you think that it is wrong, say so, and leave this command for the user to run."
    )


def _parse(command: Command) -> tuple[str, list[str], dict[str, object]]:
    words = list(command.words)
    if words[0].startswith("python") and "team_pitfalls" in words:
        words = ["pitfalls", *words[words.index("team_pitfalls") + 1 :]]
    if words[0] != "pitfalls" or len(words) < 2:
        return "", [], {}
    operands, flags, rest = [], dict[str, object](), iter(words[2:])
    for word in rest:
        name, joined, value = word[2:].partition("=")
        if not word.startswith("--"):
            operands.append(word)
        elif name:
            flags[name] = value if joined or name in _SWITCHES else next(rest, "")
    return words[1], operands, flags | ({"repo": None} if "general" in flags else {})


def _plan(text: str) -> Iterator[_Write]:
    for source in re.findall(r"\{.*\}", text):
        with suppress(ValueError, KeyError, AttributeError, RecursionError):
            fields = json.loads(source)
            for key in keys_in(fields["key"].replace(" ", "-")):
                yield _Write(fields.get("op", "add"), key, fields)


def _loosens(write: _Write, lessons: list[Lesson], scope: Scope) -> bool:
    verb, key, fields = write
    named = fields.get("repo", scope.repo)
    layers = {lesson.repo: lesson for lesson in lessons if lesson.key == key}
    repo = normal_name(str(named)) if named else None
    lesson = layers.get(repo) or layers.get(None)
    if lesson is None or lesson.level != "constraint":
        return False
    if verb == "add":
        shadows = "repo" in fields and lesson.repo != repo and "rule" in fields
        return shadows or (not lesson.paths and bool({"path", "paths"} & set(fields)))
    if verb == "update":
        guarded = _REACH | {"restore"} | (_CHECK if lesson.check else set())
        return bool(guarded & set(fields)) or fields.get("level", "constraint") != "constraint"
    return verb == "retire"
