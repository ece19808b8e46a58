"""`pitfalls uninstall`."""

from pathlib import Path

from team_pitfalls.agents.setup.install import uninstall
from team_pitfalls.commands import options
from team_pitfalls.commands.install import hosts_argument, print_outcome, project_option
from team_pitfalls.knowledge.layers.scope import find_project_at


@options.verb("uninstall claude", "uninstall git", scope=False)
@hosts_argument
@project_option
@options.dry_run
@options.as_json
def command(hosts: tuple[str, ...], project: bool, dry_run: bool, as_json: bool) -> None:
    """Remove the hooks. Lessons and other settings stay.

    With no HOST: from every agent client, and from the Git hooks of the project that you are in.
    """
    outcome = uninstall(hosts, find_project_at(Path.cwd()), project, dry_run)
    print_outcome(outcome, [], dry_run, as_json)
