"""`install` and `uninstall`: hooks, permissions, the skill, and where lessons live."""

import json
import os
import shlex
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.installation import own_command, shipped
from team_pitfalls.base.names import COOKBOOK, REFERENCES
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.clients import CLIENTS
from team_pitfalls.clients.client import Client
from team_pitfalls.git.folders import common_folder
from team_pitfalls.setup import git_hooks, steps
from team_pitfalls.setup.client_settings import dump, reading, settings_file
from team_pitfalls.setup.steps import Step
from team_pitfalls.store.finding import DEFAULT, record_file, recorded
from team_pitfalls.store.scope import Scope, outside_a_project, project_at
from team_pitfalls.team.driver import driver_settings

GIT = "git"
HOSTS = (*CLIENTS, GIT)  # whatever can run our hooks

_LOCAL_BIN = "~/.local/bin"
_SKILL = "skills/team-pitfalls"


def clients_found() -> list[str]:
    """The clients that this user has."""
    found = []
    for name, client in CLIENTS.items():
        if os.path.isdir(client.user_folder()) or shutil.which(name):
            found.append(name)
    if not found:
        raise Refusal("no-host", f"No agent client was found. Name one: {', '.join(HOSTS)}.")
    return found


def install(scope: Scope, names: Sequence[str], project: Path | None, dry_run: bool) -> list[Step]:
    """Add what is missing, to a project's settings or the user's. Gives the changes."""
    planned: list[Step] = []
    for name in names:
        if name == GIT:
            planned += git_hooks.install(scope.require_project())
        else:
            planned += _add_to_client(name, scope.kb, project)
    planned += _record(scope, for_user=not project and list(names) != [GIT])
    planned += _command_link()
    if around := project_at(scope.kb):
        for setting, value in driver_settings().items():
            planned += steps.configure(around, setting, value)
    if not dry_run:
        steps.take(planned)
    return planned


def uninstall(
    names: Sequence[str], here: Path | None, from_project: bool, dry_run: bool
) -> list[Step]:
    """Take our entries out again. Lessons, and the record of where they are, stay."""
    if not here and (from_project or GIT in names):
        raise outside_a_project()
    planned: list[Step] = []
    for name in dict.fromkeys(names or HOSTS):
        if name != GIT:
            planned += _take_from_client(CLIENTS[name], here if from_project else None)
        elif here:
            planned += git_hooks.uninstall(here)
    if not dry_run:
        steps.take(planned)
    return planned


def still_to_do(scope: Scope, names: Sequence[str], project: Path | None) -> Iterator[str]:
    """What only the user can do."""
    for client in filter(None, map(CLIENTS.get, names)):
        if client.needs_approval:
            yield client.needs_approval
        if project and not client.finds_project_from_subfolders:
            yield f"Start {client.title} at the project's root: a subfolder has no hooks."
    if not shutil.which("pitfalls"):
        yield f"Put {_LOCAL_BIN} on the PATH of your login shell, so that agents find `pitfalls`."
    if scope.kb.parent.name == "skills" and scope.kb.parent.parent.name.startswith("."):
        yield f"Move the knowledge base out of {scope.kb.parent}: a skill update wipes that folder."
    yield "Run `pitfalls doctor` to see a lesson saved, loaded and obeyed."


def _add_to_client(name: str, kb: Path, project: Path | None) -> Iterator[Step]:
    client = CLIENTS[name]
    # A project's files are shared, so they get no path of this machine.
    program = "pitfalls" if project else own_command()
    file = settings_file(client, project)
    with reading(file) as old:
        new = client.with_hooks(old, f"{program} hook {name}")
    permission = client.permission_file(project)
    if new != old:
        what = "add the hooks" if permission else "add the hooks and the permission to record"
        yield from steps.write(file, what, dump(new, file))
    if permission:
        path, text = permission
        yield from steps.write(Path(path), "add the permission to record", text)
    yield from _skill(kb, Path(client.folder(project), _SKILL), project)


def _take_from_client(client: Client, project: Path | None) -> Iterator[Step]:
    file = settings_file(client, project)
    with reading(file) as old:
        new = client.without_hooks(old)
    if new != old and (new or file.is_symlink()):
        yield from steps.write(file, "remove the hooks", dump(new, file))
    elif new != old:
        yield steps.delete(file, "remove the hooks")

    folder = Path(client.folder(project))
    if permission := client.permission_file(project):
        path = Path(permission[0])
        if path.exists() and path.is_relative_to(folder):  # else other projects may use it
            yield steps.delete(path, "remove the permission")

    skill = folder / _SKILL
    if skill.is_symlink():
        yield steps.delete(skill, "unlink the skill")
    elif not (skill / REFERENCES).exists():  # it is our copy, and no knowledge base
        for file in filter(Path.exists, (skill / "SKILL.md", skill / COOKBOOK)):
            yield steps.delete(file, "remove the skill")


def _skill(kb: Path, place: Path, project: Path | None) -> Iterator[Step]:
    is_folder = place.is_dir() and not place.is_symlink()
    if place.resolve() == kb or (is_folder and (place / "references").is_dir()):
        return
    can_link = not is_folder and (not project or kb.is_relative_to(project))
    if can_link:
        target = os.path.relpath(kb, place.parent) if project else str(kb)
        yield steps.link(place, f"link the skill to {target}", target)
        return
    if place.is_symlink():
        yield steps.delete(place, "unlink the skill")
    text = read_or_empty(kb / "SKILL.md") or shipped("SKILL.md")
    yield from steps.write(place / "SKILL.md", "copy the skill", text)
    yield from steps.write(place / COOKBOOK, "copy the skill's page on checks", shipped(COOKBOOK))


def _record(scope: Scope, for_user: bool) -> Iterator[Step]:
    known = recorded()
    if for_user or DEFAULT not in known:
        known[DEFAULT] = str(scope.kb)
    if scope.project and not for_user:
        known[common_folder(scope.project)] = str(scope.kb)
    text = json.dumps(known, indent=2, ensure_ascii=False) + "\n"
    return steps.write(Path(record_file()), f"record the knowledge base {scope.kb}", text)


def _command_link() -> Iterator[Step]:
    link = Path(_LOCAL_BIN, "pitfalls").expanduser()
    program, *arguments = shlex.split(own_command())
    if not arguments and not shutil.which("pitfalls") and not link.exists():
        yield steps.link(link, f"link the command to {program}", program)
