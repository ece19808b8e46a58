"""`pitfalls install`."""

from collections.abc import Sequence

import click

from team_pitfalls.clients.client import HOSTS
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json
from team_pitfalls.git.run import git
from team_pitfalls.setup import git_hooks
from team_pitfalls.setup.install import GIT, clients_found, install, still_to_do
from team_pitfalls.setup.steps import Step, take
from team_pitfalls.store.scope import Scope
from team_pitfalls.team.driver import own_command, register

hosts = click.argument("hosts", metavar="[HOST]...", nargs=-1, type=click.Choice([*HOSTS, GIT]))
for_project = click.option("--project", is_flag=True, help="This project's settings, not yours.")


@options.verb(
    "install --kb ~/team-pitfalls", "install claude codex --project", "install git", hooks=True
)
@hosts
@for_project
@options.dry_run
@options.as_json
def command(
    scope: Scope, hosts: tuple[str, ...], project: bool, dry_run: bool, as_json: bool
) -> None:
    """Add the hooks, so that the loop runs by itself.

    HOST is claude, codex, gemini or git. By default: the agent clients found, for this user.
    """
    names = [*dict.fromkeys(hosts)] or clients_found()
    root = scope.require_project() if project else None
    steps = install(scope, names, root)
    if not dry_run:
        take(steps)
        register(scope.kb)
        if GIT in names:
            git(scope.require_project(), "config", git_hooks.COMMAND, own_command())
    report(steps, list(still_to_do(scope, names, root)), dry_run, as_json)


def report(steps: Sequence[Step], to_do: Sequence[str], dry_run: bool, as_json: bool) -> None:
    """Print each change, and what the user must still do."""
    if as_json:
        print_json(
            {"changes": [{"path": str(s.path), "what": s.what} for s in steps], "todo": to_do}
        )
        return
    lines = [f"{step.path}: {'would ' * dry_run}{step.what}" for step in steps]
    click.echo(
        "\n".join([*(lines or ["Nothing to change."]), *(f"To do: {each}" for each in to_do)])
    )
