"""`pitfalls doctor`."""

import click

from team_pitfalls.clients.client import HOSTS, host_named
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, say
from team_pitfalls.setup.doctor import LOADED, OBEYED, SAVED, diagnose
from team_pitfalls.store.scope import Scope


@options.verb("doctor", lenient=True, hooks=True)
@options.as_json
def command(scope: Scope, as_json: bool) -> None:
    """Prove that a lesson is saved, loaded and obeyed, or name the link that broke."""
    results = diagnose(scope)
    if as_json:
        held = {
            link: {result.fault for result in results if result.link == link} == {None}
            for link in (SAVED, LOADED, OBEYED)
        }
        print_json({**held, "results": [result._asdict() for result in results]})
    for link, host, fault in () if as_json else results:
        mark = (
            click.style("FAILED", fg="red", bold=True) if fault else click.style("ok", fg="green")
        )
        click.echo(f"{link:<8}{host:<8}{mark}{f': {fault}' if fault else ''}")
    for name in {result.host for result in results} & set(HOSTS):
        if host_named(name).STILL_TO_DO:
            say(f"Not checked: {host_named(name).STILL_TO_DO}")
    if any(result.fault for result in results):
        raise SystemExit(1)
