"""`pitfalls init`."""

import os
import shlex
from datetime import UTC, datetime
from pathlib import Path

import click

from team_pitfalls.authoring.starter import starter_plan
from team_pitfalls.authoring.writer import write
from team_pitfalls.base.names import IN_PROJECT
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import counted
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, say, warn
from team_pitfalls.git.facts import commit_at
from team_pitfalls.setup.init import init
from team_pitfalls.store.finding import PROJECT, kind_of_kb
from team_pitfalls.store.scope import find_scope, project_at
from team_pitfalls.team.pin import REQUIREMENTS, own_source


@options.verb("init", "init --starter", "init ~/lessons", scope=False)
@click.argument("folder", metavar="[DIR]", type=Path, required=False)
@options.starter
@options.as_json
def command(folder: Path | None, starter: bool, as_json: bool) -> None:
    """Make a knowledge base: this project's, or with DIR one for several repositories.

    A project's lies in .lessons/, and is shared by the project's own commits.
    """
    kb = folder.expanduser().resolve() if folder else _in_this_project()
    is_a_projects_root = project_at(kb) == kb and commit_at(kb, "HEAD")
    files = init(kb)
    if as_json:
        print_json({"kb": str(kb), "files": [os.path.relpath(file, kb) for file in files]})
    else:
        click.echo(f"Made a knowledge base in {kb}")
    if starter:
        scope, now = find_scope(str(kb), str(kb)), datetime.now(UTC)
        written = write(scope, starter_plan(scope, now), now)
        say(f"Added {counted(len(written.outcomes), 'general lesson')}. See them: pitfalls list")

    if kind_of_kb(kb) == PROJECT:
        say(f"Next: commit {IN_PROJECT} and .github. Each person runs `pitfalls install` once.")
    else:
        say(f"Next: pitfalls install --kb {shlex.quote(str(folder))}")
    say(f"To check the lesson files from here: {_lint_command(kb)}")
    if is_a_projects_root:
        say(f"If you meant lessons for this project alone, `pitfalls init` makes {IN_PROJECT}/.")
    if "file:" in own_source():
        form = "git+https://HOST/OWNER/team-pitfalls@COMMIT"
        pin = os.path.relpath(kb / REQUIREMENTS)
        warn(f"{pin} names a path on this machine; for CI, change it to {form}")


def _lint_command(kb: Path) -> str:
    """The Makefile lies in the knowledge base, so a project's own `make` lacks the target."""
    folder = os.path.relpath(kb)
    if folder == ".":
        return "make lint-pitfalls"
    return f"make -C {shlex.quote(folder)} lint-pitfalls"


def _in_this_project() -> Path:
    project = project_at(Path.cwd())
    if project is None:
        way_out = "Run it in a project, or name a folder: pitfalls init DIR"
        raise Refusal("no-repo", f"This folder is in no Git repository. {way_out}")
    if (project / IN_PROJECT).is_symlink():
        raise Refusal("exists", f"{IN_PROJECT} is a link, which would not be followed. Remove it.")
    return project / IN_PROJECT
