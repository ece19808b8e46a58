"""`pitfalls status`."""

import math
from datetime import UTC, datetime

import click

from team_pitfalls.base.text import format_count
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, warn, warn_of_faults
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.layers.view import View
from team_pitfalls.upkeep.health.history import History, Tally
from team_pitfalls.upkeep.health.status import Activity, Status, compute_status

MAX_LISTED = 10
_LABEL_WIDTH = 16
_BAR_WIDTH = 10
_SPARKLINE_BARS = "▁▂▃▄▅▆▇█"


@options.verb("status", "status --history")
@click.option("--history", is_flag=True, help="Count the breaches before each check, and since.")
@options.as_json
def command(scope: Scope, history: bool, as_json: bool) -> None:
    """Show what is in force, what earns its place, and what needs attention."""
    view = View(scope, every_layer=True)
    status = compute_status(view, datetime.now(UTC), history)
    if as_json:
        print_json(status.to_json())
    else:
        _print_status(status)
    warn_of_faults(view.faults)
    if status.history:
        for message in sorted(status.history.troubles):
            warn(message)


def _print_status(status: Status) -> None:
    size = f"{format_count(status.total, 'lesson')}, {format_count(status.repos, 'repo')}"
    other_kbs = [f"{folder} ({kind})" for kind, folder in status.others.items()]
    _print_row("Knowledge base", f"{status.kb} ({size})", *other_kbs)
    in_repo = f"{status.own} in repo {status.repo}, " if status.repo else ""
    _print_row("In force here", f"{in_repo}{status.general} general")
    _print_row("Always loaded", f"{status.tokens:,} of {status.budget:,} tokens")
    _print_row("Due", *map(str, status.due))
    pending = []
    for kind, lesson, _ in status.pending:
        pending.append(f"{kind} {lesson.key} ({lesson.repo or 'general'})")
    if status.why_pending_is_unknown:
        pending = [f"not known: {status.why_pending_is_unknown}"]
    _print_row("Pending", *pending)
    if status.clones_lack:
        _print_row("Only here", status.clones_lack)
    _print_row("Fired, 30 days", *(f"{key} {times}×" for key, times in status.fired.items()))
    _print_row("Lifted, 30 days", *(f"{key} {times}×" for key, times in status.allowed.items()))
    _print_row(
        "Not reviewed", f"{format_count(status.unreviewed, 'conversation')} in the last 24 hours"
    )
    _print_row("Most active", *map(_format_activity, status.most_active))
    _print_row("Needs attention", *(finding.message for finding in status.attention))
    if status.history:
        _print_history(status.history)
    else:
        _print_row("Paying off?", "count the breaches in Git with: pitfalls status --history")


def _print_history(history: History) -> None:
    click.echo(click.style("\nCommits that break each check, in 100", bold=True))
    tallies = []
    for record in history.records:
        tallies += [record.before, record.since]
    highest_rate = max((tally.per_hundred for tally in tallies), default=0)
    width = max((len(record.key) for record in history.records), default=0)
    worst_first = sorted(history.records, key=lambda record: -record.before.per_hundred)
    for key, before, since in worst_first:
        excused = f", {since.excused} excused" if since.excused else ""
        click.echo(f"{key:{width}}  before {_draw_tally(before, highest_rate)}")
        click.echo(f"{'':{width}}  since  {_draw_tally(since, highest_rate)}{excused}")
    if not history.records:
        click.echo("No lesson here has a check on files or commit messages.")
    click.echo(
        "\nHistory shows what was committed: not what a hook stopped, nor who wrote a commit, "
        "nor why a rate changed."
    )
    if history.not_shown:
        click.echo(f"These checks leave no trace in a commit: {', '.join(history.not_shown)}")


def _draw_tally(tally: Tally, highest_rate: float) -> str:
    if not tally.commits:
        return "no commits"
    filled = math.ceil(tally.per_hundred / highest_rate * _BAR_WIDTH) if tally.breaches else 0
    bar = ("█" * filled).ljust(_BAR_WIDTH, "·")
    return f"{bar} {tally.per_hundred:5.1f}  {tally.breaches} of {tally.commits}"


def _format_activity(activity: Activity) -> str:
    peak = max(activity.weeks)
    bars = ""
    for count in activity.weeks:
        height = math.ceil(count / peak * (len(_SPARKLINE_BARS) - 1))
        bars += _SPARKLINE_BARS[height]
    return f"{bars} {activity.key}, {sum(activity.weeks)}× in {len(activity.weeks)} weeks"


def _print_row(label: str, *values: str) -> None:
    lines = list(values[:MAX_LISTED]) or ["nothing"]
    if len(values) > MAX_LISTED:
        lines.append(f"and {len(values) - MAX_LISTED} more")
    line_break = "\n" + " " * _LABEL_WIDTH
    click.echo(click.style(label.ljust(_LABEL_WIDTH), bold=True) + line_break.join(lines))
