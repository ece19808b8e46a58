"""`pitfalls export`."""

import os
from pathlib import Path

import click

from team_pitfalls.base.files import replace_files
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import counted, did_you_mean
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, say, warn_of_faults
from team_pitfalls.export import gotchas as export
from team_pitfalls.lessons.key import area_of
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.view import View


@options.verb(
    "export", "export --into TOOLS.md --area git", "export --skill git-lessons --area git"
)
@click.option("--check", is_flag=True, help="Change nothing, and exit 1 if the export is stale.")
@click.option("--into", metavar="FILE", type=Path, help="Put a block of rules into this file.")
@click.option("--skill", metavar="DIR", type=Path, help="Make a skill of one area's lessons.")
@click.option("--area", help="Only the entries of this area.")
@options.general
@options.as_json
def command(
    scope: Scope,
    check: bool,
    into: Path | None,
    skill: Path | None,
    area: str | None,
    as_json: bool,
) -> None:
    """Write the rules out for agents without hooks.

    By default: gotchas.md at the project's root, and a pointer to it in AGENTS.md.
    """
    view, area = View(scope), area and area.lower()
    lessons = [e for e in view.in_force if area in (None, area_of(e.key))]
    always_loaded = sorted(
        (e for e in lessons if e.always_loaded), key=lambda e: (not e.repo, e.key)
    )
    if skill and (into or not area):
        raise Refusal("usage", "--skill takes --area, and no --into.")
    if area and area not in (areas := {area_of(lesson.key) for lesson in view.stored}):
        raise Refusal("usage", f"No entry here has the area {area}{did_you_mean(area, areas)}")
    if skill and area:
        files = export.skill(skill, lessons, area)
    elif into:
        files = export.rules_block(into, always_loaded, area)
    else:
        files = export.gotchas(scope.require_project(), always_loaded)
    stale = {
        f: text for f, text in files.items() if not f.exists() or f.read_bytes() != text.encode()
    }
    if not check:
        replace_files(stale)
    names = [os.path.relpath(file) for file in stale]
    if as_json:
        print_json({"stale" if check else "written": names})
    else:
        lines = (f"{name} is stale; export again" if check else f"Wrote {name}" for name in names)
        click.echo("\n".join(lines) or "The export is up to date.")
    for file in (file for file in files if file.name == export.GOTCHAS and not into):
        if own := export.peoples_lines(files[file]):
            say(f"Kept {counted(own, 'line')} of yours. Take them in: pitfalls reflect {file.name}")
    warn_of_faults(view.faults)
    if check and stale:
        raise SystemExit(1)
