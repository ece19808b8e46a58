"""`pitfalls install`."""

import os
from collections.abc import Sequence

import click

from team_pitfalls.agents.setup import steps
from team_pitfalls.agents.setup.install import (
    HOSTS,
    Outcome,
    detect_clients,
    find_kb_to_record,
    install,
    list_manual_steps,
)
from team_pitfalls.agents.setup.team_clone import choose_clone_folder, is_remote_url, plan_clone
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, warn
from team_pitfalls.git.run import require_recent_git
from team_pitfalls.knowledge.layers.scope import find_project_at

hosts_argument = click.argument("hosts", metavar="[HOST]...", nargs=-1, type=click.Choice(HOSTS))
project_option = click.option("--project", is_flag=True, help="This project's settings, not yours.")


@options.verb(
    "install",
    "install --kb ~/lessons --auto-sync",
    "install claude codex --project",
    "install git",
    scope=False,
    uses_hooks_kb=True,
)
@hosts_argument
@project_option
@click.option(
    "--auto-sync/--no-auto-sync",
    default=None,
    help="Pull the team's lessons when a conversation starts. Off at first.",
)
@options.dry_run
@options.as_json
def command(
    kb: str | None,
    hosts: tuple[str, ...],
    project: bool,
    dry_run: bool,
    as_json: bool,
    auto_sync: bool | None,
) -> None:
    """Add the hooks, so that the loop runs by itself.

    HOST is {hosts}. By default: the agent clients found, for this user. With --kb URL, the team's
    knowledge base is cloned first.
    """
    require_recent_git()
    clone_steps = []
    if kb and is_remote_url(kb):
        url = kb
        kb = str(choose_clone_folder(url))
        clone_steps = list(plan_clone(url))
        if clone_steps and dry_run:
            # The other steps depend on the clone's content, so they cannot be planned yet.
            print_outcome(Outcome(clone_steps, []), [], dry_run, as_json)
            return
        steps.apply(clone_steps)
    kb_folder = find_kb_to_record(kb, os.getcwd())
    current_project = find_project_at(os.getcwd())
    host_names = list(dict.fromkeys(hosts)) or detect_clients()
    outcome = install(kb_folder, host_names, current_project, project, auto_sync, dry_run)
    outcome.steps[:0] = clone_steps
    target_project = current_project if project else None
    to_do = list(list_manual_steps(kb_folder, host_names, target_project))
    print_outcome(outcome, to_do, dry_run, as_json)


# A docstring cannot be an f-string, so the list of hosts is filled in here.
command.help = (command.help or "").format(hosts=f"{', '.join(HOSTS[:-1])} or {HOSTS[-1]}")


def print_outcome(outcome: Outcome, to_do: Sequence[str], dry_run: bool, as_json: bool) -> None:
    """Print each change, and what the user must still do. Exit 1 if a client was left out."""
    if as_json:
        changes = [{"path": str(step.path), "what": step.description} for step in outcome.steps]
        print_json({"changes": changes, "todo": to_do, "skipped": outcome.skipped})
    else:
        for path, description, _ in outcome.steps:
            click.echo(f"{path}: would {description}" if dry_run else f"{path}: {description}")
        if not outcome.steps:
            click.echo("Nothing to change.")
        for item in to_do:
            click.echo(f"To do: {item}")
    for reason in outcome.skipped:
        warn(reason)
    if outcome.skipped:
        raise SystemExit(1)
