"""`pitfalls review`."""

from datetime import UTC, datetime, timedelta

import click

from team_pitfalls.authoring.promotion import due_here
from team_pitfalls.base import state
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import MARK, one_line
from team_pitfalls.checks.judge import violations
from team_pitfalls.commands import options
from team_pitfalls.commands.check import describe
from team_pitfalls.commands.output import print_json, warn_of_faults
from team_pitfalls.enforce.actions import file_action
from team_pitfalls.git.changes import working_tree
from team_pitfalls.lessons.key import parse_key
from team_pitfalls.lessons.lesson import parse_time
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.sessions import close_review
from team_pitfalls.store.view import View

RECENT = timedelta(hours=1)
QUESTIONS = (
    "Did the user correct you, or ask you to remember something?",
    "Did a command fail in a way that would catch the next agent too?",
    "Did you learn a fact or a term that the code does not show?",
    "Did a recorded lesson come up again, or turn out to be wrong?",
)
_CLOSING = """\
For each yes: pitfalls search 'words', then add or update, then: pitfalls review --recorded KEY
If all are no: pitfalls review --nothing 'the reason'"""


@options.verb("review", "review --recorded deps.use-pnpm", "review --nothing 'A routine rename.'")
@click.option("--recorded", metavar="KEY", multiple=True, help="A key written in the last hour.")
@click.option("--nothing", metavar="REASON", help="Why there was nothing to record.")
@options.as_json
def command(scope: Scope, recorded: tuple[str, ...], nothing: str | None, as_json: bool) -> None:
    """Hold the review after a task, and close it with what was recorded."""
    if nothing is not None and (recorded or not nothing.strip()):
        raise Refusal("usage", "Give either --recorded KEY, or --nothing with a reason.")
    view, now = View(scope, every_layer=True), datetime.now(UTC)
    keys = [_require_written(view, parse_key(key), now) for key in recorded]
    checked = scope.project and any(lesson.check for lesson in view.enforced)
    changes = working_tree(scope.require_project()) if checked else []
    found, due = violations(view.enforced, file_action(scope, changes)), due_here(view, now)
    if keys or nothing:
        close_review(str(scope.kb), str(scope.project))
    if as_json:
        closed = {"questions": QUESTIONS, "recorded": keys, "nothing": nothing}
        lists = {"violations": [v.to_json() for v in found], "due": [d._asdict() for d in due]}
        print_json(closed | lists)
    else:
        lines = [f"{MARK} Review.", *(f"- {question}" for question in QUESTIONS), _CLOSING]
        lines = [f"Checked, recorded: {', '.join(keys)}"] if keys else lines
        lines = [f"Checked, nothing recorded: {one_line(nothing)}"] if nothing else lines
        lines += [*map(describe, found), *(f"{each}: pitfalls promote {each.key}" for each in due)]
        click.echo("\n".join(lines))
    warn_of_faults(view.faults)
    if any(violation.blocks for violation in found):
        raise SystemExit(1)


def _require_written(view: View, key: str, now: datetime) -> str:
    times = (parse_time(seen.at) for e in view.stored if e.key == key for seen in e.seen)
    changed = state.noted(str(view.scope.kb), "changed", RECENT.total_seconds())
    if key not in changed and not any(abs(now - at) <= RECENT for at in times):
        way_out = f"Record it first, with: pitfalls add {key}"
        raise Refusal("not-recorded", f"{key} was not written in the last hour. {way_out}")
    return key
