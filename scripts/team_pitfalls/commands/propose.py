"""`pitfalls propose`."""

import click

from team_pitfalls.base.text import counted
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, warn
from team_pitfalls.commands.sync import stop_at
from team_pitfalls.store.scope import Scope
from team_pitfalls.team.propose import propose
from team_pitfalls.team.pull_request import PullRequest


@options.verb("propose", "propose deps.use-pnpm")
@click.argument("keys", metavar="[KEY]...", nargs=-1)
@options.as_json
def command(scope: Scope, keys: tuple[str, ...], as_json: bool) -> None:
    """Offer the pending changes as a pull request. HEAD and your files stay.

    With keys, only those lessons are offered, and the others stay pending.
    """
    changes, conflicts, branch, request = propose(scope, keys)
    if as_json:
        print_json(
            {
                "branch": branch,
                "url": request.url,
                "opened": request.opened,
                "changes": [change.to_json() for change in changes],
                "conflicts": [conflict.to_json() for conflict in conflicts],
            }
        )
    elif branch:
        click.echo(f"Pushed {counted(len(changes), 'change')} to {branch}")
        click.echo(_next_step(request))
    elif not conflicts:
        click.echo("Nothing to propose: upstream has all that you have.")
    if request.gh_said:
        warn(f"gh did not open or update the pull request: {request.gh_said}")
    way_out = "Nothing was pushed. Run `pitfalls sync`, settle it, and propose again."
    stop_at(conflicts, way_out, as_json)


def _next_step(request: PullRequest) -> str:
    if request.opened:
        return f"Pull request: {request.url}"
    if request.url:
        return f"Open the pull request: {request.url}"
    return "Ask a reviewer to merge that branch."
