"""`pitfalls init`."""

import os
import shlex
from datetime import UTC, datetime
from pathlib import Path

import click

from team_pitfalls.authoring.starter import starter_plan
from team_pitfalls.authoring.writer import write
from team_pitfalls.base.text import counted
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, say, warn
from team_pitfalls.setup.init import init
from team_pitfalls.store.scope import find_scope
from team_pitfalls.team.pin import REQUIREMENTS, own_source


@options.verb("init ~/team-pitfalls", scope=False)
@click.argument("folder", metavar="DIR", type=Path)
@options.starter
@options.as_json
def command(folder: Path, starter: bool, as_json: bool) -> None:
    """Make a new knowledge base."""
    folder = folder.expanduser()
    kb = folder.resolve()
    files = init(kb)
    if starter:
        scope, now = find_scope(str(kb), str(kb)), datetime.now(UTC)
        written = write(scope, starter_plan(scope, now), now)
        say(f"Added {counted(len(written.outcomes), 'general lesson')}. See them: pitfalls list")
    if as_json:
        print_json({"kb": str(kb), "files": [os.path.relpath(file, kb) for file in files]})
    else:
        click.echo(f"Made a knowledge base in {kb}")
    say(f"Next: pitfalls install --kb {shlex.quote(str(folder))}")
    if "file:" in own_source():
        form = "git+https://HOST/OWNER/team-pitfalls@COMMIT"
        warn(f"{REQUIREMENTS} names a path on this machine; for CI, change it to {form}")
