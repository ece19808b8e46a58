"""`pitfalls diff`."""

import click

from team_pitfalls.base import markup
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, warn_of_faults
from team_pitfalls.lessons.lesson import marked_as_stored_in
from team_pitfalls.store.finding import PERSONAL
from team_pitfalls.store.scope import Scope, project_at
from team_pitfalls.team import snapshot
from team_pitfalls.team.changes import changes
from team_pitfalls.team.clone import Clone
from team_pitfalls.team.diff import NO_CHANGE, report
from team_pitfalls.team.pending import compared, list_changed_code


@options.verb("diff", "diff origin/main HEAD")
@click.argument("base", required=False)
@click.argument("head", required=False)
@options.as_json
def command(scope: Scope, base: str | None, head: str | None, as_json: bool) -> None:
    """Show a reviewer what agents will now be told, in Markdown.

    By default, the pending changes. As in a pull request, BASE counts from where HEAD left it.
    """
    shared = [kb for kb in scope.bases if kb.kind != PERSONAL] or [scope.main]
    if base and len(shared) > 1:
        # Two repositories have names such as `main` in common, and the user means this one's.
        shared = [kb for kb in shared if project_at(kb.folder) == scope.project]

    listed = []
    reports = {}
    changed_code = []
    for kb in shared:
        clone = Clone(kb.folder)
        changed_code += list_changed_code(clone, base, head)
        old, new = compared(clone, base, head)
        before = marked_as_stored_in(kb.kind, snapshot.lessons(old))
        after = marked_as_stored_in(kb.kind, snapshot.lessons(new))
        if found := changes(before, after):
            listed += [change.to_json() for change in found]
            reports[kb.kind] = report(before, after, kb.settings.budget)
        warn_of_faults(fault for document in snapshot.documents(new) for fault in document.faults)

    if as_json:
        print_json({"changes": listed, "changed_code": changed_code})
        return
    for path in changed_code:
        click.echo(f"**{markup.span(path)} has changed.** It decides what everyone's hooks run.\n")
    if len(reports) > 1:
        parts = [f"### The {kind}'s lessons\n\n{text}" for kind, text in reports.items()]
        click.echo("\n".join(parts), nl=False)
    else:
        click.echo("".join(reports.values()) or NO_CHANGE, nl=False)
