"""What a person should look at in the lessons on file. Each is a fact, with the way to mend it."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base import globs, markup
from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.text import counted
from team_pitfalls.base.times import parse_time
from team_pitfalls.checks.judge import hits_of
from team_pitfalls.checks.kinds import kind_of
from team_pitfalls.checks.proof import why_broken
from team_pitfalls.git.facts import last_changed, project_files
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.lessons.sighting import FIRED
from team_pitfalls.shell.arguments import read_arguments
from team_pitfalls.shell.command import Words
from team_pitfalls.shell.script import read_shell
from team_pitfalls.store.finding import PROJECT
from team_pitfalls.store.view import View

_MISSING_PHRASES = "missing-phrases"
_NAME = r"[a-z][\w:-]*"
_MAKEFILES = "GNUmakefile", "makefile", "Makefile"


class Finding(NamedTuple):
    """The message ends with the command that mends it."""

    kind: str
    keys: list[str]
    message: str

    @property
    def asks_for_phrases(self) -> bool:
        return self.kind == _MISSING_PHRASES


def attention(view: View) -> list[Finding]:
    """What has gone stale, clashes, or will not be found."""
    found = list(_clashes(view.in_force))
    project = view.scope.project
    own = [lesson for lesson in view.in_force if lesson.repo or lesson.stored_in == PROJECT]
    if doubt := view.doubt:
        found.append(Finding("repo-name", [], doubt))
    if project and own and not view.scope.named:
        files = project_files(project)
        for lesson in own:
            found += _missing_paths(lesson, files)
            found += _missing_commands(lesson, project, files)
        found += _changed_sources(own, project)
    if keys := [lesson.key for lesson in view.in_force if lesson.lacks_phrases]:
        said = f"{counted(len(keys), 'lesson')} loaded by relevance, with no phrases to be found by"
        found.append(
            Finding(_MISSING_PHRASES, keys, f"{said}; have an agent run: pitfalls reflect")
        )
    return found


def _clashes(lessons: list[Lesson]) -> Iterator[Finding]:
    """Two checks that each fire on what the other allows."""
    checked = [(each, check) for each in lessons for check in each.checks if not why_broken(check)]
    for (one, first), (other, second) in combinations(checked, 2):
        can_meet = not one.paths or not other.paths or set(one.paths) & set(other.paths)
        if one is other or first.kind != second.kind or not can_meet:
            continue
        if _forbids(one, first, second) and _forbids(other, second, first):
            said = f"{one.key} and {other.key} each forbid what the other allows"
            way_out = f"pitfalls retire {one.key} --reason 'It contradicts {other.key}.'"
            yield Finding("contradiction", [one.key, other.key], f"{said}; drop one: {way_out}")


def _forbids(lesson: Lesson, check: Check, other: Check) -> bool:
    if check.values_of("on_branch") or check.values_of("in"):
        return False  # an example cannot show that it would
    with suppress(ValueError):
        examples = (kind_of(check).example(text, other) for text in other.allows)
        return any(any(hits_of(check, lesson._replace(paths=()), each)) for each in examples)
    return False


def _missing_paths(lesson: Lesson, files: list[str]) -> Iterator[Finding]:
    for glob in lesson.paths:
        if globs.matches_none(glob, files):
            said = f"{lesson.key} is scoped to {glob}, which matches no file"
            yield Finding("missing-path", [lesson.key], f"{said}: {_update(lesson)} --path GLOB")
    for check in lesson.checks:
        for glob in kind_of(check).files_needed(check):
            if globs.matches_none(glob, files):
                said = f"the check of {lesson.key} needs {glob.lstrip('/')}, which matches no file"
                yield Finding("missing-path", [lesson.key], f"{said}: {_update(lesson)} …")


def _missing_commands(lesson: Lesson, project: Path, files: list[str]) -> Iterator[Finding]:
    """What a lesson tells one to run. What its check forbids may well be gone."""
    lines = [line for check in lesson.checks for line in kind_of(check).commands_needed(check)]
    forbidden = [pattern for check in lesson.checks for pattern in check.patterns]
    lines += [span for span in markup.spans(lesson.rule) if span not in forbidden]
    for command in (command for line in lines for command in read_shell(line).commands):
        for target in _targets_in(command.words):
            known = _make_targets(project, files)
            if known is not None and target not in known:
                yield _missing(lesson, "missing-target", f"the make target {target}")
        script = _script_in(command.words)
        if script and script not in _package_scripts(project, files):
            yield _missing(lesson, "missing-script", f"the package script {script}")


def _missing(lesson: Lesson, kind: str, what: str) -> Finding:
    said = f"{lesson.key} names {what}, which does not exist"
    return Finding(kind, [lesson.key], f"{said}: {_update(lesson)} --rule '…'")


def _targets_in(words: Words) -> list[str]:
    arguments = read_arguments(words)
    if arguments.name != "make" or arguments.options:
        return []
    return [word for word in arguments.own if re.fullmatch(_NAME, word)]


def _script_in(words: Words) -> str | None:
    """Without `run`, only a colon tells a script from one of the program's own commands."""
    match words:
        case (("npm" | "pnpm" | "yarn" | "bun"), "run", name, *_) if re.fullmatch(_NAME, name):
            return name
        case (("pnpm" | "yarn"), name, *_) if ":" in name and re.fullmatch(_NAME, name):
            return name
    return None


def _make_targets(project: Path, files: list[str]) -> set[str] | None:
    """None where a pattern rule or a variable could make any target."""
    targets = set()
    for path in files:
        if os.path.basename(path) in _MAKEFILES or path.endswith(".mk"):
            for names in re.findall(r"(?m)^([^\s#=][^:=\n]*):(?!=)", read_or_empty(project / path)):
                if names.strip() == "%" or (names.startswith("$") and "/" not in names):
                    return None
                targets.update(names.split())
    return targets


def _package_scripts(project: Path, files: list[str]) -> set[str]:
    scripts: set[str] = set()
    for path in files:
        if os.path.basename(path) == "package.json":
            with suppress(ValueError, AttributeError, TypeError):
                scripts.update(json.loads(read_or_empty(project / path)).get("scripts", {}))
    return scripts


def _changed_sources(lessons: list[Lesson], project: Path) -> Iterator[Finding]:
    """A lesson is as new as its last sighting."""
    for source in sorted({lesson.source for lesson in lessons if lesson.source}):
        taken = [lesson for lesson in lessons if lesson.source == source]
        if not (project / source).exists():
            said = f"{source}, the source of {counted(len(taken), 'lesson')}, is gone"
            way_out = f"{_update(taken[0])} --unset source"
            yield Finding("missing-path", [each.key for each in taken], f"{said}: {way_out}")
            continue
        changed = last_changed(project, source)
        stale = [each for each in taken if (_last_confirmed(each) or changed) < changed]
        if stale:
            said = f"{source} has changed since {counted(len(stale), 'lesson')} came from it"
            way_out = f"pitfalls reflect {shlex.quote(source)}, or: pitfalls add {stale[0].key}"
            message = f"{said}; go through it again with: {way_out} --note 'It still holds.'"
            yield Finding("changed-source", [each.key for each in stale], message)


def _last_confirmed(lesson: Lesson) -> datetime | None:
    times = [sighting.at for sighting in lesson.seen if sighting.note != FIRED]
    return parse_time(times[-1]) if times else None


def _update(lesson: Lesson) -> str:
    return f"pitfalls update {lesson.key}"
