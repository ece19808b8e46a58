"""`pitfalls status`."""

import math
from datetime import UTC, datetime

import click

from team_pitfalls.base.text import counted
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, warn_of_faults
from team_pitfalls.reflect.status import Activity, Status, status_of
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.view import View

MAX_LISTED = 10
_LABEL_WIDTH = 16
_BARS = "▁▂▃▄▅▆▇█"


@options.verb("status")
@options.as_json
def command(scope: Scope, as_json: bool) -> None:
    """Show what is in force, what earns its place, and what needs attention."""
    view = View(scope, every_layer=True)
    status = status_of(view, datetime.now(UTC))
    if as_json:
        print_json(status.to_json())
    else:
        _show(status)
    warn_of_faults(view.faults)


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
    _row("Not reviewed", f"{counted(status.unreviewed, 'conversation')} in the last 24 hours")
    _row("Most active", *map(_with_sparkline, status.most_active))
    _row("Needs attention", *(finding.message for finding in status.attention))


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
