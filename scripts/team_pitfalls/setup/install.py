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
from team_pitfalls.store.finding import TEAM, find_kbs, project_kb
from team_pitfalls.store.record import (
    CHOICES,
    DEFAULT,
    choices,
    config_folder,
    record_file,
    recorded,
)
from team_pitfalls.store.scope import outside_a_project, project_at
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


def kb_to_record(given: str | None, cwd: str) -> Path | None:
    """The knowledge base that hooks could not find by themselves: a project's needs no record."""
    kbs = find_kbs(given, cwd)
    found = next(iter(kbs.values())) if given else kbs.get(TEAM)
    return Path(found) if found else None


def install(
    kb: Path | None,
    names: Sequence[str],
    here: Path | None,
    for_project: bool,
    chosen: dict[str, bool],
    dry_run: bool,
) -> list[Step]:
    """Add what is missing, to a project's settings or the user's. Gives the changes."""
    if not here and (for_project or GIT in names):
        raise outside_a_project()
    project = here if for_project else None
    own = project_kb(here)
    planned: list[Step] = []
    for name in names:
        if name != GIT:
            skill = Path(own) if own and project else kb
            planned += _add_to_client(name, skill, project)
        elif here:
            planned += git_hooks.install(here)
    planned += _record(kb, here, for_user=not project and list(names) != [GIT])
    planned += _choose(chosen)
    planned += _command_link()
    for around in {project_at(folder) for folder in (kb, own) if folder}:
        for setting, value in driver_settings().items():
            planned += steps.configure(around, setting, value) if around else ()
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


def still_to_do(kb: Path | None, names: Sequence[str], project: Path | None) -> Iterator[str]:
    """What only the user can do."""
    for client in filter(None, map(CLIENTS.get, names)):
        if client.needs_approval:
            yield client.needs_approval
        if project and not client.finds_project_from_subfolders:
            yield f"Start {client.title} at the project's root: a subfolder has no hooks."
    if not shutil.which("pitfalls"):
        yield f"Put {_LOCAL_BIN} on the PATH of your login shell, so that agents find `pitfalls`."
    if kb and kb.parent.name == "skills" and kb.parent.parent.name.startswith("."):
        yield f"Move the knowledge base out of {kb.parent}: a skill update wipes that folder."
    if not kb and not project_kb(project_at(os.getcwd())):
        yield "Run `pitfalls init` in a project that has no .lessons/ yet."
    yield "Run `pitfalls doctor` to see a lesson saved, loaded and obeyed."


def _add_to_client(name: str, kb: Path | None, project: Path | None) -> Iterator[Step]:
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


def _skill(kb: Path | None, place: Path, project: Path | None) -> Iterator[Step]:
    is_folder = place.is_dir() and not place.is_symlink()
    if place.resolve() == kb or (is_folder and (place / "references").is_dir()):
        return
    if kb and not is_folder and (not project or kb.is_relative_to(project)):
        target = os.path.relpath(kb, place.parent) if project else str(kb)
        yield steps.link(place, f"link the skill to {target}", target)
        return
    if place.is_symlink():
        yield steps.delete(place, "unlink the skill")
    text = (kb and read_or_empty(kb / "SKILL.md")) or shipped("SKILL.md")
    yield from steps.write(place / "SKILL.md", "copy the skill", text)
    yield from steps.write(place / COOKBOOK, "copy the skill's page on checks", shipped(COOKBOOK))


def _record(kb: Path | None, here: Path | None, for_user: bool) -> Iterator[Step]:
    """Even an empty record counts: with one, hooks are silent in a project that has no lessons."""
    known = recorded()
    if kb and (for_user or DEFAULT not in known):
        known[DEFAULT] = str(kb)
    if kb and here and not for_user:
        known[common_folder(here)] = str(kb)
    what = f"record the knowledge base {kb}" if kb else "record that projects keep their lessons"
    text = json.dumps(known, indent=2, ensure_ascii=False) + "\n"
    return steps.write(Path(record_file()), what, text)


def _choose(chosen: dict[str, bool]) -> Iterator[Step]:
    changed = [name for name, value in chosen.items() if choices()[name] != value]
    if changed:
        words = (f"{name.replace('_', '-')} {'on' if chosen[name] else 'off'}" for name in changed)
        text = json.dumps(choices() | chosen, indent=2) + "\n"
        yield from steps.write(Path(config_folder(), CHOICES), f"turn {', '.join(words)}", text)


def _command_link() -> Iterator[Step]:
    link = Path(_LOCAL_BIN, "pitfalls").expanduser()
    program, *arguments = shlex.split(own_command())
    if not arguments and not shutil.which("pitfalls") and not link.exists():
        yield steps.link(link, f"link the command to {program}", program)
