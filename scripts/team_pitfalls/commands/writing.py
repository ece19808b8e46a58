"""Running the writer for a verb, and saying truthfully what it did."""

import os
from collections.abc import Sequence
from datetime import UTC, datetime

import click

from team_pitfalls.authoring.edits import Outcome
from team_pitfalls.authoring.plan import parse_op
from team_pitfalls.authoring.writer import Written, write
from team_pitfalls.base.text import counted, shorten
from team_pitfalls.commands.output import print_json, warn, warn_of_faults
from team_pitfalls.lessons.layout import home_of
from team_pitfalls.lessons.lesson import Json, Lesson, layer_name
from team_pitfalls.recall.precheck import over_budget
from team_pitfalls.store.finding import record_file
from team_pitfalls.store.scope import Scope


def write_lines(scope: Scope, lines: Sequence[Json], as_json: bool) -> None:
    """Make some writes, and report the first, which is the one that was asked for."""
    now = datetime.now(UTC)
    written = write(scope, [parse_op(line, scope, now) for line in lines], now)
    result, lesson = outcome = written.outcomes[0]
    repo = lesson.repo or scope.repo
    similar = written.similar(lesson, repo) if result == "created" else []
    if as_json:
        print_json({**outcome_json(outcome), "similar": [other.key for other in similar]})
    else:
        click.echo(
            "\n".join([*map(describe, written.outcomes), *_notes(written, outcome, similar)])
        )
    warn_after(scope, written)
    if "check" in lines[0] and not os.path.exists(record_file()):
        warn(["no hook runs this check yet; a person adds them with: pitfalls install"])


def warn_after(scope: Scope, written: Written) -> None:
    """Tell of damaged files, and of always-loaded entries that have outgrown the budget."""
    warn_of_faults(written.faults)
    repos = dict.fromkeys(
        lesson.repo or scope.repo for _, lesson in written.outcomes if lesson.always_loaded
    )
    warn(filter(None, (over_budget(written.seen_from(r), r, scope.settings.budget) for r in repos)))


def outcome_json(outcome: Outcome) -> Json:
    """An outcome as `--json` prints it."""
    result, lesson = outcome
    found = {"result": result, "key": lesson.key, "repo": lesson.repo, "count": len(lesson.seen)}
    return {**found, "file": home_of(lesson)}


def describe(outcome: Outcome) -> str:
    """What happened, in which layer and file."""
    result, lesson = outcome
    details = {
        "seen": f" again, {counted(len(lesson.seen), 'time')} in all,",
        "merged": f" into {lesson.into}",
    }
    what = f"{click.style(result.capitalize(), fg='green')} {lesson.key}{details.get(result, '')}"
    return f"{what} in {layer_name(lesson.repo)} ({home_of(lesson)})"


def _notes(written: Written, outcome: Outcome, similar: list[Lesson]) -> list[str]:
    result, lesson = outcome
    notes = [f"  It looks like {other.key}: {shorten(other.rule, 200)}" for other in similar]
    if similar:
        flag = "" if lesson.repo else " --general"
        notes.append(
            f"  If that is the same: pitfalls retire {lesson.key} --into {similar[0].key}{flag}"
        )
    if lesson.repo and any(e.key == lesson.key and e.active for e in written.layers[None].lessons):
        lifted = result in ("retired", "deleted", "merged")
        notes.append(
            "  The general entry applies here." if lifted else "  It shadows the general entry."
        )
    if result in ("retired", "merged") and lesson.check:
        notes.append(f"  Its check is no longer in force ({lesson.check.describe()}).")
    if result == "created" and lesson.in_force and lesson.level == "consider":
        notes.append("  It loads when relevant; at --level directive, it would load always.")
    if result == "created" and lesson.in_force and lesson.check:
        examples = counted(len(lesson.check.catches + lesson.check.allows), "example")
        effect = "blocks" if lesson.level == "constraint" else "warns"
        notes.append(f"  Its check {effect}, and passed its {examples}.")
    return notes
