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
from team_pitfalls.lessons.lesson import Entry, Json, layer_name
from team_pitfalls.recall.precheck import over_budget
from team_pitfalls.store.finding import record_file
from team_pitfalls.store.scope import Scope


def write_lines(scope: Scope, lines: Sequence[Json], as_json: bool) -> None:
    """Make some writes, and report the first, which is the one that was asked for."""
    now = datetime.now(UTC)
    written = write(scope, [parse_op(line, scope, now) for line in lines], now)
    result, entry = outcome = written.outcomes[0]
    repo = entry.repo or scope.repo
    similar = written.similar(entry, repo) if result == "created" else []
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
        entry.repo or scope.repo for _, entry in written.outcomes if entry.standing
    )
    warn(filter(None, (over_budget(written.seen_from(r), r, scope.settings.budget) for r in repos)))


def outcome_json(outcome: Outcome) -> Json:
    """An outcome as `--json` prints it."""
    result, entry = outcome
    found = {"result": result, "key": entry.key, "repo": entry.repo, "count": len(entry.seen)}
    return {**found, "file": home_of(entry)}


def describe(outcome: Outcome) -> str:
    """What happened, in which layer and file."""
    result, entry = outcome
    details = {
        "seen": f" again, {counted(len(entry.seen), 'time')} in all,",
        "merged": f" into {entry.into}",
    }
    what = f"{click.style(result.capitalize(), fg='green')} {entry.key}{details.get(result, '')}"
    return f"{what} in {layer_name(entry.repo)} ({home_of(entry)})"


def _notes(written: Written, outcome: Outcome, similar: list[Entry]) -> list[str]:
    result, entry = outcome
    notes = [f"  It looks like {other.key}: {shorten(other.rule, 200)}" for other in similar]
    if similar:
        flag = "" if entry.repo else " --general"
        notes.append(
            f"  If that is the same: pitfalls retire {entry.key} --into {similar[0].key}{flag}"
        )
    if entry.repo and any(e.key == entry.key and e.active for e in written.layers[None].entries):
        lifted = result in ("retired", "deleted", "merged")
        notes.append(
            "  The general entry applies here." if lifted else "  It shadows the general entry."
        )
    if result in ("retired", "merged") and entry.check:
        notes.append(f"  Its check is no longer in force ({entry.check.describe()}).")
    if result == "created" and entry.in_force and entry.level == "consider":
        notes.append("  It loads when relevant; at --level directive, it would load always.")
    if result == "created" and entry.in_force and entry.check:
        examples = counted(len(entry.check.catches + entry.check.allows), "example")
        effect = "blocks" if entry.level == "constraint" else "warns"
        notes.append(f"  Its check {effect}, and passed its {examples}.")
    return notes
