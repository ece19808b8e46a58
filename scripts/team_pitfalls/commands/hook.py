"""`pitfalls hook`, declared here for `--help`. `__main__.py` runs hooks without loading click."""

from functools import partial

import click

from team_pitfalls.agents.clients.table import CLIENTS
from team_pitfalls.agents.hook.gate.run import run
from team_pitfalls.agents.hook.replies import decide
from team_pitfalls.commands import options
from team_pitfalls.commands.requests import read_request


@options.verb("hook claude < event.json", scope=False)
@click.argument("host", type=click.Choice(list(CLIENTS)))
@click.option("--project", is_flag=True, help="It is a project's hook, which yields to the user's.")
def command(host: str, project: bool) -> None:
    """Answer a client's event. The installed hooks call this."""
    args = [host]
    if project:
        args.append("--project")
    run(args, partial(decide, read_request=read_request))
