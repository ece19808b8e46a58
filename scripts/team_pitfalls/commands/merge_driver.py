"""`pitfalls merge-driver`, which Git calls."""

from pathlib import Path

import click

from team_pitfalls.commands import options
from team_pitfalls.commands.output import say
from team_pitfalls.team.merge.driver import drive


@options.verb("merge-driver %O %A %B %P", scope=False, hidden=True)
@click.argument("versions", nargs=3, type=Path)
@click.argument("name")
def command(versions: tuple[Path, Path, Path], name: str) -> None:
    """Merge one file lesson by lesson."""
    conflicts = drive(*versions, name)
    if conflicts:
        for conflict in conflicts:
            say(f"pitfalls: {name}: {conflict}")
        say("pitfalls: to settle that, start with: pitfalls lint --fix")
        raise SystemExit(1)
