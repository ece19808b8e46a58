"""`pitfalls verify`."""

import shlex
import subprocess

import click

from team_pitfalls.base.refusal import Refusal
from team_pitfalls.checks.passes import Passes, fingerprint
from team_pitfalls.commands import options
from team_pitfalls.commands.output import say, warn
from team_pitfalls.shell.script import read_shell
from team_pitfalls.store.scope import Scope


@options.verb("verify -- make check", context_settings={"allow_interspersed_args": False})
@click.argument("cmd", nargs=-1, required=True, type=click.UNPROCESSED)
def command(scope: Scope, cmd: tuple[str, ...]) -> None:
    """Run a command, and record that it passed on the files as they are."""
    project, line = scope.require_project(), shlex.join(cmd)
    before = fingerprint(project)
    try:
        code = subprocess.run(cmd).returncode
    except OSError as error:
        way_out = "Give the program and its arguments unquoted, as in: verify -- make check"
        raise Refusal("usage", f"Cannot run {cmd[0]}: {error.strerror}. {way_out}") from None
    passes = Passes(scope.kb, project)
    if not passes.record(read_shell(line).proves, passed=code == 0):
        warn([f"the outcome was not recorded: allow writing to {scope.kb}/.pitfalls"])
    elif code == 0:
        changed = " Files changed while it ran." * (passes.files != before)
        say(f"Recorded: {line} passed on the files as they are.{changed}")
    raise SystemExit(code if code >= 0 else 128 - code)
