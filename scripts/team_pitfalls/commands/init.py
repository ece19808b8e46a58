"""`pitfalls init`."""

import os
import shlex
from pathlib import Path

import click

from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, say, warn
from team_pitfalls.setup.init import REQUIREMENTS, init, own_source


@options.verb("init ~/team-pitfalls", scope=False)
@click.argument("folder", metavar="DIR", type=Path)
@options.as_json
def command(folder: Path, as_json: bool) -> None:
    """Make a new knowledge base, with no entries."""
    folder = folder.expanduser()
    kb = folder.resolve()
    files = init(kb)
    if as_json:
        print_json({"kb": str(kb), "files": [os.path.relpath(file, kb) for file in files]})
    else:
        click.echo(f"Made a knowledge base in {kb}")
    say(f"Next: pitfalls install --kb {shlex.quote(str(folder))}")
    if "file:" in own_source():
        form = "git+https://HOST/OWNER/team-pitfalls@COMMIT"
        warn(f"{REQUIREMENTS} names a path on this machine; for CI, change it to {form}")
