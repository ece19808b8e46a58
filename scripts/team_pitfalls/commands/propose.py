"""`pitfalls propose`."""

import click

from team_pitfalls.base.text import counted
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, warn
from team_pitfalls.commands.sync import stop_at
from team_pitfalls.store.scope import Scope
from team_pitfalls.team.propose import propose


@options.verb("propose")
@options.as_json
def command(scope: Scope, as_json: bool) -> None:
    """Offer the pending changes as a pull request. HEAD and your files stay."""
    changes, conflicts, branch, url, opened, gh_said = propose(scope)
    if as_json:
        lists = {
            "changes": [c.to_json() for c in changes],
            "conflicts": [c.to_json() for c in conflicts],
        }
        print_json({"branch": branch, "url": url, "opened": opened, **lists})
    elif branch:
        click.echo(f"Pushed {counted(len(changes), 'change')} to {branch}")
        by_hand = f"Open the pull request: {url}" if url else "Ask a reviewer to merge that branch."
        click.echo(f"Pull request: {url}" if opened else by_hand)
    elif not conflicts:
        click.echo("Nothing to propose: upstream has all that you have.")
    warn([f"gh did not open the pull request: {gh_said}"] * bool(gh_said))
    stop_at(
        conflicts, "Nothing was pushed. Run `pitfalls sync`, settle it, and propose again.", as_json
    )
