"""Running the writer for a verb, and saying truthfully what it did."""

from collections.abc import Sequence
from datetime import UTC, datetime

import click

from team_pitfalls.authoring import advice
from team_pitfalls.authoring.edits import Outcome
from team_pitfalls.authoring.plan import parse_op
from team_pitfalls.authoring.writer import Written, write
from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.names import REQUIREMENTS
from team_pitfalls.base.text import counted
from team_pitfalls.commands.output import place_of, print_json, say, warn, warn_of_faults
from team_pitfalls.lessons.layout import home_of
from team_pitfalls.lessons.lesson import layer_name
from team_pitfalls.store.finding import PROJECT
from team_pitfalls.store.scope import Scope
from team_pitfalls.team.pin import pins_a_release_before, release_needed


def write_lines(scope: Scope, lines: Sequence[Json], as_json: bool, dry_run: bool = False) -> None:
    """Make some writes, and report the first, which is the one that was asked for."""
    now = datetime.now(UTC)
    ops = [parse_op(line, scope, now) for line in lines]
    if dry_run:
        from team_pitfalls.commands.rehearsing import show_rehearsal  # a plain write needs no Git

        show_rehearsal(scope, ops, now, as_json)
        return
    written = write(scope, ops, now)
    outcome = written.outcomes[0]
    similar = advice.similar_to(outcome, written, scope)
    if as_json:
        print_json({**outcome_json(outcome), "similar": [other.key for other in similar]})
    else:
        for each in written.outcomes:
            click.echo(describe(each))
        for note in advice.notes_on(outcome, written, similar):
            click.echo(f"  {note}")
        if "check" in lines[0] and (said := advice.note_on_update(outcome, ops[0].add_check)):
            click.echo(f"  {said}")
    if said := advice.why_hard_to_find(outcome):
        click.echo(f"  {said}", err=as_json)
    if "paths" in lines[0]:
        for said in advice.globs_that_miss(outcome, scope):
            warn(said)
    warn_after(scope, written)
    if "check" in lines[0] and not advice.has_hooks() and not _has_project_hooks(scope):
        warn("no hook runs this check yet; a person adds them with: pitfalls install")


def warn_after(scope: Scope, written: Written) -> None:
    """Tell of what may surprise the author: a lesson's reach, damage, the budget and the pin."""
    if note := advice.why_not_shared(written):
        say(f"  {note}")
    warn_of_faults(advice.faults_met(written))
    for said in advice.budgets_passed(written, scope):
        warn(said)
    for base in scope.bases:
        lessons = [each.lesson for each in written.outcomes if each.lesson.stored_in == base.kind]
        requirements = read_or_empty(base.folder / REQUIREMENTS)
        if pins_a_release_before(release_needed(lessons), requirements):
            cause = f"{REQUIREMENTS} pins a release whose lint fails on what was just written"
            command = "pitfalls init" if base.kind == PROJECT else "pitfalls propose"
            warn(f"{cause}. `{command}` raises the pin; teammates should upgrade too.")
    for outcome in written.outcomes:
        for message in advice.missing_files_to_read(outcome.lesson, scope):
            warn(message)


def _has_project_hooks(scope: Scope) -> bool:
    from team_pitfalls.clients.table import CLIENTS  # most writes have no check

    return any(client.has_hooks(scope.project) for client in CLIENTS.values())


def outcome_json(outcome: Outcome) -> Json:
    """An outcome as `--json` prints it."""
    result, lesson, times_seen = outcome
    return {
        "result": result,
        "key": lesson.key,
        "repo": lesson.repo,
        "count": times_seen,
        "file": home_of(lesson),
        "stored_in": lesson.stored_in,
    }


def describe(outcome: Outcome) -> str:
    """What happened, in which layer and file."""
    result, lesson, times_seen = outcome
    what = f"{click.style(result.capitalize(), fg='green')} {lesson.key}"
    if result == "seen":
        what += f" again, {counted(times_seen, 'time')} in all,"
    elif result == "merged":
        what += f" into {lesson.into}"
    return f"{what} in {layer_name(lesson.repo)} ({place_of(lesson)})"
