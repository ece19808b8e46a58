"""`pitfalls uninstall`."""

import os
from pathlib import Path

from team_pitfalls.base.refusal import Refusal
from team_pitfalls.clients.client import HOSTS
from team_pitfalls.commands import options
from team_pitfalls.commands.install import for_project, hosts, report
from team_pitfalls.setup.install import GIT, uninstall
from team_pitfalls.setup.steps import take
from team_pitfalls.store.finding import project_root


@options.verb("uninstall claude", "uninstall git", scope=False)
@hosts
@for_project
@options.dry_run
@options.as_json
def command(hosts: tuple[str, ...], project: bool, dry_run: bool, as_json: bool) -> None:
    """Remove the hooks. Lessons and other settings stay.

    With no HOST: from every agent client, and from the Git hooks of the project that you are in.
    """
    root = Path(found) if (found := project_root(os.getcwd())) else None
    if not root and (project or GIT in hosts):
        raise Refusal("no-repo", "This folder is in no Git repository. Run it in the project.")
    steps = uninstall([*dict.fromkeys(hosts or [*HOSTS, GIT])], root if project else None, root)
    if not dry_run:
        take(steps)
    report(steps, [], dry_run, as_json)
