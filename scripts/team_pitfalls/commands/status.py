"""`pitfalls status`."""

from collections import Counter
from datetime import UTC, datetime

import click

from team_pitfalls.authoring.promotion import due_here
from team_pitfalls.base import state
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import counted
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, warn_of_faults
from team_pitfalls.git.clone import Clone
from team_pitfalls.lessons.layout import repos
from team_pitfalls.recall.precheck import always_loaded_cost
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.sessions import owing
from team_pitfalls.store.view import View
from team_pitfalls.team.pending import pending

DAY = 86400
MAX_LISTED = 10


@options.verb("status")
@options.as_json
def command(scope: Scope, as_json: bool) -> None:
    """Show size, budget, what is due, what is unshared, and what fired."""
    view, kb = View(scope, every_layer=True), str(scope.kb)
    try:
        unshared, unknown = pending(Clone(scope.kb)), ""
    except Refusal as refusal:
        unshared, unknown = [], f"not known: {refusal}"
    due, own = due_here(view, datetime.now(UTC)), [e for e in view.active.values() if e.repo]
    fired = dict(Counter(state.noted(kb, "fired", 30 * DAY)).most_common())
    used, unreviewed = (
        always_loaded_cost(view.active.values(), scope.repo),
        len(owing(kb, None, DAY)),
    )
    total = sum(lesson.active for lesson in view.stored)
    if as_json:
        size = {"kb": kb, "repo": scope.repo, "entries": len(view.active), "total": total}
        cost = {"tokens": used, "budget": scope.settings.budget, "unreviewed": unreviewed}
        lists = {"due": [d._asdict() for d in due], "pending": [c.to_json() for c in unshared]}
        print_json({**size, **cost, **lists, "fired": fired})
    else:
        here = f"{len(own)} in repo {scope.repo}, " if scope.repo else ""
        rows = {
            "Knowledge base": [
                f"{kb} ({counted(total, 'entry')}, {counted(len(repos(scope.kb)), 'repo')})"
            ],
            "In force here": [f"{here}{len(view.active) - len(own)} general"],
            "Always loaded": [f"{used:,} of {scope.settings.budget:,} tokens"],
            "Due": list(map(str, due)),
            "Pending": [f"{c.kind} {c.lesson.key} ({c.lesson.repo or 'general'})" for c in unshared]
            or [unknown] * bool(unknown),
            "Fired, 30 days": [f"{key} {times}×" for key, times in fired.items()],
            "Not reviewed": [f"{counted(unreviewed, 'conversation')} in the last 24 hours"],
        }
        for label, values in rows.items():
            more = [f"and {len(values) - MAX_LISTED} more"] * (len(values) > MAX_LISTED)
            lines = f"\n{'':<16}".join(values[:MAX_LISTED] + more) or "nothing"
            click.echo(click.style(f"{label:<16}", bold=True) + lines)
    warn_of_faults(view.faults)
