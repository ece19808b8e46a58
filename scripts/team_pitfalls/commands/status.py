"""`pitfalls status`."""

import math
from datetime import UTC, datetime

import click

from team_pitfalls.base.text import counted
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, warn, warn_of_faults
from team_pitfalls.reflect.history import History, Tally
from team_pitfalls.reflect.status import Activity, Status, status_of
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.view import View

MAX_LISTED = 10
_LABEL_WIDTH = 16
_BAR_WIDTH = 10
_BARS = "▁▂▃▄▅▆▇█"


@options.verb("status", "status --history")
@click.option("--history", is_flag=True, help="Count the breaches before each check, and since.")
@options.as_json
def command(scope: Scope, history: bool, as_json: bool) -> None:
    """Show what is in force, what earns its place, and what needs attention."""
    view = View(scope, every_layer=True)
    status = status_of(view, datetime.now(UTC), history)
    if as_json:
        print_json(status.to_json())
    else:
        _show(status)
    warn_of_faults(view.faults)
    for trouble in sorted(status.history.troubles) if status.history else ():
        warn(trouble)


def _show(status: Status) -> None:
    size = f"{counted(status.total, 'lesson')}, {counted(status.repos, 'repo')}"
    others = [f"{folder} ({kind})" for kind, folder in status.others.items()]
    _row("Knowledge base", f"{status.kb} ({size})", *others)
    own = f"{status.own} in repo {status.repo}, " if status.repo else ""
    _row("In force here", f"{own}{status.general} general")
    _row("Always loaded", f"{status.tokens:,} of {status.budget:,} tokens")
    _row("Due", *map(str, status.due))
    pending = [f"{kind} {each.key} ({each.repo or 'general'})" for kind, each, _ in status.pending]
    if status.why_pending_is_unknown:
        pending = [f"not known: {status.why_pending_is_unknown}"]
    _row("Pending", *pending)
    _row("Fired, 30 days", *(f"{key} {times}×" for key, times in status.fired.items()))
    _row("Lifted, 30 days", *(f"{key} {times}×" for key, times in status.allowed.items()))
    _row("Not reviewed", f"{counted(status.unreviewed, 'conversation')} in the last 24 hours")
    _row("Most active", *map(_with_sparkline, status.most_active))
    _row("Needs attention", *(finding.message for finding in status.attention))
    if status.history:
        _show_history(status.history)
    else:
        _row("Paying off?", "count the breaches in Git with: pitfalls status --history")


def _show_history(history: History) -> None:
    click.echo(click.style("\nCommits that break each check, in 100", bold=True))
    tallies = [tally for record in history.records for tally in (record.before, record.since)]
    highest = max((tally.per_hundred for tally in tallies), default=0)
    width = max((len(record.key) for record in history.records), default=0)
    for key, before, since in sorted(history.records, key=lambda row: -row.before.per_hundred):
        excused = f", {since.excused} excused" if since.excused else ""
        click.echo(f"{key:{width}}  before {_draw_tally(before, highest)}")
        click.echo(f"{'':{width}}  since  {_draw_tally(since, highest)}{excused}")
    if not history.records:
        click.echo("No lesson here has a check on files or commit messages.")
    click.echo(
        "\nHistory shows what was committed: not what a hook stopped, nor who wrote a commit, "
        "nor why a rate changed."
    )
    if history.not_shown:
        click.echo(f"These checks leave no trace in a commit: {', '.join(history.not_shown)}")


def _draw_tally(tally: Tally, highest: float) -> str:
    if not tally.commits:
        return "no commits"
    filled = math.ceil(tally.per_hundred / highest * _BAR_WIDTH) if tally.breaches else 0
    bar = ("█" * filled).ljust(_BAR_WIDTH, "·")
    return f"{bar} {tally.per_hundred:5.1f}  {tally.breaches} of {tally.commits}"


def _with_sparkline(activity: Activity) -> str:
    most = max(activity.weeks)
    bars = "".join(_BARS[math.ceil(times / most * (len(_BARS) - 1))] for times in activity.weeks)
    return f"{bars} {activity.key}, {sum(activity.weeks)}× in {len(activity.weeks)} weeks"


def _row(label: str, *values: str) -> None:
    lines = list(values[:MAX_LISTED]) or ["nothing"]
    if len(values) > MAX_LISTED:
        lines.append(f"and {len(values) - MAX_LISTED} more")
    line_break = "\n" + " " * _LABEL_WIDTH
    click.echo(click.style(label.ljust(_LABEL_WIDTH), bold=True) + line_break.join(lines))
