"""`pitfalls reflect`."""

from pathlib import Path

import click

from team_pitfalls.base.text import counted
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, say, warn_of_faults
from team_pitfalls.reflect.model import Model
from team_pitfalls.reflect.run import Reflection, reflect, taking_its_turn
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
    """Propose lessons from conversations and documents. It never writes a lesson.

    With no SOURCE: this repo's new transcripts, and the project's guides. It prints a brief, from
    which an agent writes a plan. A LEARNINGS or team-pitfalls file becomes a plan with no model.
    """
    with taking_its_turn(scope, if_due, asks_model=bool(model)) as why_not:
        if why_not:
            say(f"Not now: {why_not}.")
            if as_json:
                print_json({"candidates": [], "findings": [], "plan": []})
            return
        view = View(scope, every_layer=True)
        asked = Model(model, timeout) if model else None
        reflection = reflect(view, named, plan, asked, as_json, say)
    _show(reflection, plan, as_json)
    warn_of_faults(view.faults)


def _show(reflection: Reflection, plan_file: Path | None, as_json: bool) -> None:
    harvest = reflection.harvest
    if plan_file and reflection.brief and not reflection.plan:
        say(
            f"{plan_file} is empty: a model must write it. Give an agent this brief, or use --with."
        )
    elif plan_file:
        lines = counted(len(reflection.plan), "line")
        say(f"Wrote {lines}. Read it: pitfalls apply {plan_file} --dry-run")

    if as_json:
        candidates = [candidate._asdict() for candidate in harvest.candidates]
        findings = [finding._asdict() for finding in reflection.findings]
        found = {"candidates": candidates, "findings": findings, "plan": reflection.plan}
        print_json(found | {"left": reflection.left})
    elif reflection.brief:
        click.echo(reflection.brief, nl=False)
        if harvest.records and not plan_file:
            ready = counted(len(harvest.records), "lesson")
            say(f"--plan FILE would write {ready}, with no need of a model.")
    elif not plan_file:
        click.echo(reflection.plan_text, nl=False)

    left = [counted(reflection.left, "more item")] if reflection.left else []
    left += [counted(harvest.waiting, "conversation")] if harvest.waiting else []
    if left:
        said = f"{' and '.join(left)} did not fit. Run this again for the next page."
        click.echo(f"\n{said}", err=not reflection.brief)
