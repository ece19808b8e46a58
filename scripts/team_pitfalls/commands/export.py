"""`pitfalls export`."""

import os
from pathlib import Path

import click

from team_pitfalls.agents.export.export import Target, export
from team_pitfalls.agents.export.gotchas import GOTCHAS
from team_pitfalls.agents.export.rule_files import RULE_FORMATS
from team_pitfalls.agents.export.text import CODEX_READS_BYTES
from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.system import make_relative_path
from team_pitfalls.base.text import format_count
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, say, warn, warn_of_faults
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.layers.view import View


@options.verb(
    "export",
    "export --for cursor",
    "export --into AGENTS.md --area git",
    "export --skill git-lessons --area git",
)
@click.option("--check", is_flag=True, help="Change nothing, and exit 1 if the export is stale.")
@click.option("--into", metavar="FILE", type=Path, help="Put a block of rules into this file.")
@click.option("--skill", metavar="DIR", type=Path, help="Make a skill of one area's lessons.")
@click.option(
    "--for",
    "editors",
    type=click.Choice(list(RULE_FORMATS)),
    multiple=True,
    help="Its own rule files.",
)
@click.option("--area", help="Only the lessons of this area.")
@options.general
@options.as_json
def command(
    scope: Scope,
    check: bool,
    into: Path | None,
    skill: Path | None,
    editors: tuple[str, ...],
    area: str | None,
    as_json: bool,
) -> None:
    """Write the rules out for agents without hooks.

    By default: gotchas.md at the project's root, and a pointer to it in AGENTS.md.
    """
    view = View(scope)
    target = Target(into, skill, editors, area and area.lower())
    stale, handwritten_line_count, left_out = export(view, target, check)
    paths = [make_relative_path(file) for file in stale]
    if as_json:
        print_json({"stale" if check else "written": paths, "left_out": left_out})
    elif not paths:
        click.echo("The export is up to date." if view.in_force else "There is no rule to export.")
    else:
        for path in paths:
            verb = "Wrote" if os.path.exists(path) else "Deleted"
            click.echo(f"{path} is stale; export again" if check else f"{verb} {path}")
    if left_out and not check:
        say(
            f"Left out {format_count(len(left_out), 'lesson')} that only a pre-check can find "
            f"to be relevant. To export one: pitfalls update {left_out[0]} --load always"
        )
    if handwritten_line_count:
        kept = format_count(handwritten_line_count, "line")
        say(f"Kept {kept} of yours. Take them in: pitfalls reflect {GOTCHAS}")
    if into and into.name == "AGENTS.md" and len(read_or_empty(into).encode()) > CODEX_READS_BYTES:
        warn(f"Codex reads only the first 32 KiB of {into}; keep the exported block within that")
    warn_of_faults(view.faults)
    if check and stale:
        raise SystemExit(1)
