"""`pitfalls verify`."""

import shlex

import click

from team_pitfalls.commands import options
from team_pitfalls.commands.output import say, warn
from team_pitfalls.enforce.verify import verify
from team_pitfalls.knowledge.layers.scope import Scope


@options.verb("verify -- make check", context_settings={"allow_interspersed_args": False})
@click.argument("cmd", nargs=-1, required=True, type=click.UNPROCESSED)
def command(scope: Scope, cmd: tuple[str, ...]) -> None:
    """Run a command, and record that it passed on the files as they are."""
    exit_code, recorded, changed_files = verify(scope, cmd)
    if not recorded:
        warn(f"the outcome was not recorded: allow writing to {scope.state.folder}")
    elif exit_code == 0:
        message = f"Recorded: {shlex.join(cmd)} passed on the files as they are."
        say(f"{message} Files changed while it ran." if changed_files else message)
    raise SystemExit(exit_code)
