"""The steps that put our hooks, permission and skill into one client, or take them out."""

import os
from collections.abc import Iterator
from pathlib import Path

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.installation import own_command, shipped
from team_pitfalls.base.names import COOKBOOK, LAUNCHED_BY, PROJECT_LAUNCHER, REFERENCES
from team_pitfalls.base.system import HAS_LINKS, relative_path
from team_pitfalls.clients.table import CLIENTS
from team_pitfalls.setup import steps
from team_pitfalls.setup.client_settings import dump, has_comments, reading
from team_pitfalls.setup.steps import Step

_SKILL = "team-pitfalls"


def add_to_client(name: str, kb: Path | None, project: Path | None) -> Iterator[Step]:
    """For a project, or for the user. The skill is a link to `kb`, where it can be."""
    client = CLIENTS[name]
    command = _write_command(name, project)
    if path := client.settings_path(project):
        with reading(client, path) as old:
            new = client.with_hooks(old, command)
        if new != old:
            permits = " and the permission to record" if "permissions" in new else ""
            yield from steps.write(Path(path), f"add the hooks{permits}", dump(new, Path(path)))
    for path, (what, text) in client.own_files(project, command).items():
        yield from steps.write(Path(path), f"add {what}", text)
    yield from _skill(kb, Path(client.skills_folder(project), _SKILL), project)


def has_a_launcher(project: Path) -> bool:
    """Whether a project's launcher can serve as a hook. That of an earlier release cannot."""
    return LAUNCHED_BY in read_or_empty(project / PROJECT_LAUNCHER)


def _write_command(name: str, project: Path | None) -> str:
    """A project's files are shared, so they get no path of this machine, and no pin."""
    if not project:
        return f"{own_command()} hook {name}"
    if has_a_launcher(project):
        return f"git -c {CLIENTS[name].launcher_alias} pitfalls hook {name} --project"
    return f"pitfalls hook {name} --project"


def take_from_client(name: str, project: Path | None) -> Iterator[Step]:
    """What lies outside a project stays when we leave that project, since others may use it."""
    client = CLIENTS[name]
    path = client.settings_path(project)
    if path and (not project or Path(path).is_relative_to(project)):
        file = Path(path)
        with reading(client, path) as old:
            new = client.without_hooks(old)
        if new != old and (new or file.is_symlink() or has_comments(file)):
            yield from steps.write(file, "remove the hooks", dump(new, file))
        elif new != old:
            yield steps.delete(file, "remove the hooks")

    for path, (what, _) in client.own_files(project, "").items():
        if os.path.exists(path) and Path(path).is_relative_to(client.folder(project)):
            yield steps.delete(Path(path), f"remove {what}")

    skill = Path(client.skills_folder(project), _SKILL)
    if skill.is_symlink():
        yield steps.delete(skill, "unlink the skill")
    elif not (skill / REFERENCES).exists():  # it is our copy, and no knowledge base
        for file in filter(Path.exists, (skill / "SKILL.md", skill / COOKBOOK)):
            yield steps.delete(file, "remove the skill")


def _skill(kb: Path | None, place: Path, project: Path | None) -> Iterator[Step]:
    is_folder = place.is_dir() and not place.is_symlink()
    if place.resolve() == kb or (is_folder and (place / "references").is_dir()):
        return
    if place.is_file() and not HAS_LINKS:
        return  # it is a committed link, which Git has checked out as a plain file
    if HAS_LINKS and kb and not is_folder and (not project or kb.is_relative_to(project)):
        target = relative_path(kb, place.parent) if project else str(kb)
        yield steps.link(place, f"link the skill to {target}", target)
        return
    if place.is_symlink():
        yield steps.delete(place, "unlink the skill")
    text = (kb and read_or_empty(kb / "SKILL.md")) or shipped("SKILL.md")
    yield from steps.write(place / "SKILL.md", "copy the skill", text)
    yield from steps.write(place / COOKBOOK, "copy the skill's page on checks", shipped(COOKBOOK))
