"""`pitfalls reflect`."""

import json
import os
import time
from collections.abc import Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

import click
from filelock import FileLock, Timeout

from team_pitfalls.base import state
from team_pitfalls.base.files import replace_files
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import counted
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, say, warn_of_faults
from team_pitfalls.reflect import plans, sources
from team_pitfalls.reflect.findings import findings
from team_pitfalls.store.finding import REFLECTING
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.view import View


@options.verb(
    "reflect",
    "reflect .learnings/LEARNINGS.md --plan plan.jsonl",
    "reflect --if-due --with 'claude -p' --plan plan.jsonl",
)
@click.argument("named", metavar="[SOURCE]...", nargs=-1, type=click.Path(True, path_type=Path))
@click.option("--plan", metavar="FILE", type=Path, help="Write the plan here.")
@click.option("--with", "model", metavar="CMD", help="A model command: brief in, plan out.")
@click.option("--timeout", type=click.FloatRange(0.1), default=120, help="Seconds for a call; 120.")
@click.option("--if-due", is_flag=True, help="Only after 24 hours and 5 conversations; for cron.")
@options.general
@options.as_json
def command(
    scope: Scope,
    named: tuple[Path, ...],
    plan: Path | None,
    model: str | None,
    timeout: float,
    if_due: bool,
    as_json: bool,
) -> None:
    """Propose lessons from conversations and documents. It never writes an entry.

    With no SOURCE: this repo's new transcripts, and the project's guides. It prints a brief, from
    which an agent writes a plan. A LEARNINGS or team-pitfalls file becomes a plan with no model.
    """
    with ExitStack() as held:
        waiting = "a model's call is under way" if os.environ.get(REFLECTING) else None
        if not waiting and (if_due or model):
            try:
                lock = state.prepare(str(scope.kb), sources.state_name(scope, "lock"))
                held.enter_context(FileLock(lock, blocking=False))
            except Timeout:
                waiting = "another run is under way"
        if waiting := waiting or (sources.why_not_due(scope, time.time()) if if_due else None):
            say(f"Not now: {waiting}.")
            if as_json:
                print_json({"candidates": [], "findings": [], "plan": []})
        else:
            _reflect(scope, named, plan, model, timeout, as_json)


def _reflect(
    scope: Scope,
    named: Sequence[Path],
    file: Path | None,
    model: str | None,
    timeout: float,
    as_json: bool,
) -> None:
    files = [f for path in named for f in (sorted(path.glob("*.md")) if path.is_dir() else [path])]
    if file and file.resolve() in map(Path.resolve, files):
        raise Refusal("usage", f"{file} is a source. Name another file for the plan.")
    if named and not files:
        raise Refusal("usage", f"{named[0]} has no Markdown file. Name the files themselves.")
    view = View(scope, every_layer=True)
    harvest = sources.gather(scope, files, plans.BRIEF_TOKENS, say)
    found = findings(view, datetime.now(UTC))
    plan = list(plans.ledger_plan(view, harvest.records, say))
    needs_judgement = any(candidate.kind != "entry" for candidate in harvest.candidates)
    if model and (needs_judgement or found):
        brief = plans.brief(view, harvest.candidates, found)
        plan += plans.ask_model(scope, model, brief, timeout, say)
    text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in plan)
    if file:
        replace_files({file: text})
        say(f"Wrote {counted(len(plan), 'line')}. Read it: pitfalls apply {file} --dry-run")
    if as_json:
        candidates = [candidate._asdict() for candidate in harvest.candidates]
        listed = [finding._asdict() for finding in found]
        print_json({"candidates": candidates, "findings": listed, "plan": plan})
    elif model or (harvest.records and not needs_judgement):
        click.echo("" if file else text, nl=False)
    else:
        click.echo(plans.brief(view, harvest.candidates, found), nl=False)
        if harvest.records and not file:
            say(f"{counted(len(harvest.records), 'entry')} need no model; --plan FILE writes them.")
    if not named:
        sources.mark_read(scope, harvest, time.time())
    warn_of_faults(view.faults)
