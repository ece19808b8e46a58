"""`pitfalls diff`."""

import click

from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, warn_of_faults
from team_pitfalls.lessons.lesson import marked_as_stored_in
from team_pitfalls.store.scope import Scope
from team_pitfalls.team import snapshot
from team_pitfalls.team.changes import changes
from team_pitfalls.team.clone import Clone
from team_pitfalls.team.diff import report
from team_pitfalls.team.pending import compared


@options.verb("diff", "diff origin/main HEAD")
@click.argument("base", required=False)
@click.argument("head", required=False)
@options.as_json
def command(scope: Scope, base: str | None, head: str | None, as_json: bool) -> None:
    """Show a reviewer what agents will now be told, in Markdown.

    By default, the pending changes. As in a pull request, BASE counts from where HEAD left it.
    """
    old, new = compared(Clone(scope.kb), base, head)
    before = marked_as_stored_in(scope.main.kind, snapshot.lessons(old))
    after = marked_as_stored_in(scope.main.kind, snapshot.lessons(new))
    if as_json:
        print_json({"changes": [change.to_json() for change in changes(before, after)]})
    else:
        click.echo(report(before, after, scope.settings.budget), nl=False)
    warn_of_faults(fault for document in snapshot.documents(new) for fault in document.faults)
