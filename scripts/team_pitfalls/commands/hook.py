"""`pitfalls hook`, for its help alone: the entry point runs it before click can load."""

import click

from team_pitfalls.clients.client import HOSTS
from team_pitfalls.commands import options
from team_pitfalls.hook.gate.run import run


@options.verb("hook claude < event.json", scope=False)
@click.argument("host", type=click.Choice(HOSTS))
def command(host: str) -> None:
    """Answer a client's event. The installed hooks call this."""
    run([host])
