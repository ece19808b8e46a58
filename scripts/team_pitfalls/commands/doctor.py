"""`pitfalls doctor`."""

import click

from team_pitfalls.clients.table import CLIENTS
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, say
from team_pitfalls.git.version import require_recent_git
from team_pitfalls.setup.doctor import (
    LOADED,
    OBEYED,
    SAVED,
    Result,
    diagnose,
    find_blind_spots,
)
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.view import View


@options.verb("doctor", lenient=True, hooks=True)
@options.as_json
def command(scope: Scope, as_json: bool) -> None:
    """Prove that a lesson is saved, loaded and obeyed, or name the link that broke."""
    require_recent_git()
    results = diagnose(scope)
    if as_json:
        links = {link: _holds(link, results) for link in (SAVED, LOADED, OBEYED)}
        print_json({**links, "results": [result._asdict() for result in results]})
    else:
        for link, host, fault in results:
            click.echo(f"{link:<8}{host:<7} {_verdict(fault)}")
    for name, client in CLIENTS.items():
        if not any(result.host == name for result in results):
            continue
        can_tell = client.has_approved(client.hooks_path(None), str(scope.cwd)) is not None
        if unchecked := client.caveat if can_tell else client.needs_approval or client.caveat:
            say(f"Not checked: {unchecked}")
    for name, unseen in find_blind_spots(scope):
        cause = f"The hooks of {CLIENTS[name].title} do not see {unseen}"
        say(f"{cause}; run: pitfalls install {name}")
    if doubt := View(scope).doubt:
        say(doubt)
    if any(result.fault for result in results):
        raise SystemExit(1)


def _holds(link: str, results: list[Result]) -> bool:
    return {result.fault for result in results if result.link == link} == {None}


def _verdict(fault: str | None) -> str:
    if fault:
        return f"{click.style('FAILED', fg='red', bold=True)}: {fault}"
    return click.style("ok", fg="green")
