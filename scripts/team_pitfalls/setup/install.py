"""Planning `install` and `uninstall`: hooks, permissions, the skill, and where lessons live."""

import json
import os
import shlex
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from team_pitfalls.base.refusal import Refusal
from team_pitfalls.clients import hook_settings as client_settings
from team_pitfalls.clients.client import HOSTS, host_named
from team_pitfalls.reflect.transcripts import client_folder
from team_pitfalls.setup import git_hooks
from team_pitfalls.setup.steps import Step
from team_pitfalls.store.finding import git_dirs, read_or_empty, record_file, recorded, shipped
from team_pitfalls.store.scope import Scope
from team_pitfalls.team.driver import own_command

GIT = "git"
_LOCAL_BIN = "~/.local/bin"


def clients_found() -> list[str]:
    """The clients that this user has."""
    found = [name for name in HOSTS if client_folder(name).is_dir() or shutil.which(name)]
    if not found:
        raise Refusal("no-host", f"No agent client was found. Name one: {', '.join(HOSTS)}, {GIT}.")
    return found


def folder_of(name: str, project: Path | None) -> Path:
    """A client's settings folder: a project's, or the user's."""
    return project / f".{name}" if project else client_folder(name)


def install(scope: Scope, names: Sequence[str], project: Path | None) -> list[Step]:
    """What is still to be changed. A project's files are shared, so they get no path of ours."""
    steps: list[Step] = []
    for name in (name for name in names if name != GIT):
        host, folder = host_named(name), folder_of(name, project)
        old = client_settings.load(file := folder / host.SETTINGS)
        new = client_settings.with_ours(old, name, "pitfalls" if project else own_command())
        permit = _permission_file(name, project)
        if new != old:
            what = "add the hooks" if permit else "add the hooks and the permission to record"
            steps.append(Step(file, what, client_settings.dump(new, file)))
        if permit:
            rules = "".join(f"{host.permission(verb)}\n" for verb in client_settings.ALLOWED_VERBS)
            steps.append(Step(permit, "add the permission to record", rules))
        steps += _skill(scope.kb, folder / "skills/team-pitfalls", project)
    if GIT in names:
        steps += git_hooks.install(scope.require_project())
    steps += [_record(scope, for_user=not project and list(names) != [GIT]), *_command_link()]
    return [
        step for step in steps if step.text is None or read_or_empty(str(step.path)) != step.text
    ]


def uninstall(names: Sequence[str], project: Path | None, here: Path | None) -> list[Step]:
    """What takes our entries out again. Lessons, and the record of where they are, stay."""
    steps: list[Step] = []
    for name in (name for name in names if name != GIT):
        host, folder = host_named(name), folder_of(name, project)
        old = client_settings.load(file := folder / host.SETTINGS)
        if (new := client_settings.without_ours(old, name)) != old:
            text = client_settings.dump(new, file) if new or file.is_symlink() else None
            steps.append(Step(file, "remove the hooks", text))
        permit = _permission_file(name, project)
        if permit and permit.exists() and permit.is_relative_to(folder):  # else others may use it
            steps.append(Step(permit, "remove the permission"))
        if (skill := folder / "skills/team-pitfalls").is_symlink():
            steps.append(Step(skill, "unlink the skill"))
        elif skill.is_dir() and os.listdir(skill) == ["SKILL.md"]:
            steps.append(Step(skill / "SKILL.md", "remove the skill"))
    return steps + (git_hooks.uninstall(here) if GIT in names and here else [])


def still_to_do(scope: Scope, names: Sequence[str], project: Path | None) -> Iterator[str]:
    """What only the user can do."""
    yield from (host_named(n).STILL_TO_DO for n in names if n != GIT and host_named(n).STILL_TO_DO)
    if not shutil.which("pitfalls"):
        yield f"Put {_LOCAL_BIN} on the PATH of your login shell, so that agents find `pitfalls`."
    if project and {"claude", "gemini"} & set(names):
        yield "Start Claude Code and Gemini CLI at the project's root: a subfolder has no hooks."
    if scope.kb.parent.name == "skills" and scope.kb.parent.parent.name.startswith("."):
        yield f"Move the knowledge base out of {scope.kb.parent}: a skill update wipes that folder."
    yield "Run `pitfalls doctor` to see a lesson saved, loaded and obeyed."


def _permission_file(name: str, project: Path | None) -> Path | None:
    host = host_named(name)
    folder = folder_of(name, project if host.PROJECT_PERMISSIONS else None)
    return folder / host.PERMISSIONS if isinstance(host.PERMISSIONS, str) else None


def _skill(kb: Path, place: Path, project: Path | None) -> Iterator[Step]:
    if place.resolve() == kb or ((place / "references").is_dir() and not place.is_symlink()):
        return
    if (place.is_dir() and not place.is_symlink()) or (project and not kb.is_relative_to(project)):
        if place.is_symlink():
            yield Step(place, "unlink the skill")
        text = read_or_empty(str(kb / "SKILL.md")) or read_or_empty(shipped("SKILL.md"))
        yield Step(place / "SKILL.md", "copy the skill", text)
    else:
        target = os.path.relpath(kb, place.parent) if project else str(kb)
        yield Step(place, f"link the skill to {target}", link=target)


def _record(scope: Scope, for_user: bool) -> Step:
    known, kb = recorded(), str(scope.kb)
    if for_user or "default" not in known:
        known["default"] = kb
    if scope.project and not for_user:
        known[git_dirs(str(scope.project))[1]] = kb
    text = json.dumps(known, indent=2, ensure_ascii=False) + "\n"
    return Step(Path(record_file()), f"record the knowledge base {kb}", text)


def _command_link() -> Iterator[Step]:
    link, program = Path(_LOCAL_BIN, "pitfalls").expanduser(), shlex.split(own_command())
    if not shutil.which("pitfalls") and not link.exists() and len(program) == 1:
        yield Step(link, f"link the command to {program[0]}", link=program[0])
