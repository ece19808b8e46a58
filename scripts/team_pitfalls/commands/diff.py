"""`pitfalls diff`."""

import click

from team_pitfalls.base import markup
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, warn_of_faults
from team_pitfalls.knowledge.layers.scope import Scope, find_project_at
from team_pitfalls.lessons.lesson import mark_stored_in
from team_pitfalls.state.places import PERSONAL, PROJECT, TEAM
from team_pitfalls.team import snapshot
from team_pitfalls.team.changes import changes
from team_pitfalls.team.clone import Clone
from team_pitfalls.team.diff import NO_CHANGE, find_origin, report
from team_pitfalls.team.sync.pending import list_changed_code, read_compared_files, read_team_record


@options.verb("diff", "diff origin/main HEAD")
@click.argument("base", required=False)
@click.argument("head", required=False)
@options.as_json
def command(scope: Scope, base: str | None, head: str | None, as_json: bool) -> None:
    """Show a reviewer what agents will now be told, in Markdown.

    By default, the pending changes. As in a pull request, BASE counts from where HEAD left it.
    """
    shared_kbs = [kb for kb in scope.bases if kb.kind != PERSONAL] or [scope.main]
    if base and len(shared_kbs) > 1:
        # A ref such as `main` can exist in both repositories. The user means the current one.
        shared_kbs = [kb for kb in shared_kbs if find_project_at(kb.folder) == scope.project]

    changes_json = []
    reports = {}
    changed_code = []
    pending_keys = []
    for kb in shared_kbs:
        clone = Clone(kb.folder)
        changed_code += list_changed_code(clone, base, head)
        old_files, new_files = read_compared_files(clone, base, head)
        record = read_team_record(clone, base, head) if kb.kind == PROJECT else None
        audience = TEAM if record else kb.kind  # A follower's general layer is for every repo.
        before = mark_stored_in(audience, snapshot.lessons(old_files))
        after = mark_stored_in(audience, snapshot.lessons(new_files))
        lesson_changes = changes(before, after)
        for change in lesson_changes:
            changes_json.append(change.to_json() | {"origin": find_origin(change, record)})
        if lesson_changes:
            reports[kb.kind] = report(before, after, kb.settings.budget, record)
        if record:
            pending_keys = [lesson.key for lesson in after.values() if record.is_pending(lesson)]
        warn_of_faults(
            fault for document in snapshot.documents(new_files) for fault in document.faults
        )

    if as_json:
        print_json({"changes": changes_json, "changed_code": changed_code, "pending": pending_keys})
        return
    for path in changed_code:
        click.echo(f"**{markup.span(path)} has changed.** It decides what everyone's hooks run.\n")
    if len(reports) > 1:
        sections = [f"### The {kind}'s lessons\n\n{text}" for kind, text in reports.items()]
        click.echo("\n".join(sections), nl=False)
    else:
        click.echo("".join(reports.values()) or NO_CHANGE, nl=False)

    if pending_keys:
        keys = ", ".join(map(markup.span, pending_keys))
        click.echo(f"\nPending, until `pitfalls propose` takes them to the team: {keys}")
