"""`install` and `uninstall`: hooks, permissions, the skill, and where lessons live."""

import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base.installation import own_program
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.system import HAS_LINKS
from team_pitfalls.clients.table import CLIENTS
from team_pitfalls.git.folders import common_folder
from team_pitfalls.setup import git_hooks, steps
from team_pitfalls.setup.client_hooks import add_to_client, has_a_launcher, take_from_client
from team_pitfalls.setup.steps import Step
from team_pitfalls.store.finding import TEAM, find_kbs, project_kb
from team_pitfalls.store.merge_driver import driver_settings
from team_pitfalls.store.record import (
    CHOICES,
    DEFAULT,
    choices,
    config_folder,
    dump_choices,
    record_file,
    recorded,
)
from team_pitfalls.store.scope import outside_a_project, project_at

GIT = "git"
HOSTS = (*CLIENTS, GIT)  # whatever can run our hooks

_LOCAL_BIN = "~/.local/bin"


class Outcome(NamedTuple):
    """The changes, and why each client that was left out was."""

    steps: list[Step]
    skipped: list[str]


def is_on_this_machine(name: str) -> bool:
    return os.path.isdir(CLIENTS[name].user_folder()) or shutil.which(name) is not None


def clients_found() -> list[str]:
    """The clients that this user has."""
    found = list(filter(is_on_this_machine, CLIENTS))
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
) -> Outcome:
    """Add what is missing, to a project's settings or the user's."""
    if not here and (for_project or GIT in names):
        raise outside_a_project()
    project = here if for_project else None
    own = project_kb(here)
    skill = Path(own) if own and project else kb

    def plan(name: str) -> Iterable[Step]:
        return (
            git_hooks.install(here) if here and name == GIT else add_to_client(name, skill, project)
        )

    planned, skipped = _plan_each(names, plan)
    planned += _record(kb, here, for_user=not project and list(names) != [GIT])
    planned += _choose(chosen)
    planned += _command_link()
    for around in {project_at(folder) for folder in (kb, own) if folder}:
        for setting, value in driver_settings().items():
            planned += steps.configure(around, setting, value) if around else ()
    if not dry_run:
        steps.take(planned)
    return Outcome(planned, skipped)


def uninstall(
    names: Sequence[str], here: Path | None, from_project: bool, dry_run: bool
) -> Outcome:
    """Take our settings out again. Lessons, and the record of where they are, stay."""
    if not here and (from_project or GIT in names):
        raise outside_a_project()

    def plan(name: str) -> Iterable[Step]:
        if name == GIT:
            return git_hooks.uninstall(here) if here else ()
        return take_from_client(name, here if from_project else None)

    planned, skipped = _plan_each(list(dict.fromkeys(names or HOSTS)), plan)
    if not dry_run:
        steps.take(planned)
    return Outcome(planned, skipped)


def still_to_do(kb: Path | None, names: Sequence[str], project: Path | None) -> Iterator[str]:
    """What only the user can do."""
    for client in filter(None, map(CLIENTS.get, names)):
        if client.needs_approval:
            yield client.needs_approval
        if client.caveat and project:
            yield client.caveat
        if project and not client.finds_project_from_subfolders:
            yield f"Start {client.title} at the project's root: a subfolder has no hooks."
    if not shutil.which("pitfalls") and not (project and has_a_launcher(project)):
        folder = _LOCAL_BIN if HAS_LINKS else os.path.dirname(own_program()[0])
        yield f"Put {folder} on the PATH of your login shell, so that agents find `pitfalls`."
    if kb and kb.parent.name == "skills" and kb.parent.parent.name.startswith("."):
        yield f"Move the knowledge base out of {kb.parent}: a skill update wipes that folder."
    if not kb and not project_kb(project_at(os.getcwd())):
        yield "Run `pitfalls init` in a project that has no .lessons/ yet."
    yield "Run `pitfalls doctor` to see a lesson saved, loaded and obeyed."


def _plan_each(
    names: Sequence[str], plan: Callable[[str], Iterable[Step]]
) -> tuple[list[Step], list[str]]:
    """One client's odd settings do not stop the others."""
    planned: list[Step] = []
    refusals = []
    for name in names:
        try:
            planned += list(plan(name))
        except Refusal as refusal:
            if name == GIT:
                raise
            refusals.append(refusal)
    if len(refusals) == len(names):
        raise refusals[0]
    return planned, list(map(str, refusals))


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
        text = dump_choices(chosen)
        yield from steps.write(Path(config_folder(), CHOICES), f"turn {', '.join(words)}", text)


def _command_link() -> Iterator[Step]:
    link = Path(_LOCAL_BIN, "pitfalls").expanduser()
    program, *arguments = own_program()
    if HAS_LINKS and not arguments and not shutil.which("pitfalls") and not link.exists():
        yield steps.link(link, f"link the command to {program}", program)
