"""`pitfalls reflect`."""

import shlex
from datetime import datetime
from pathlib import Path

import click

from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import format_count
from team_pitfalls.base.times import parse_time
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, print_refusal, say, warn_of_faults
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.layers.view import View
from team_pitfalls.upkeep.reflect.download import Download, format_since
from team_pitfalls.upkeep.reflect.github import FETCH_FAILED
from team_pitfalls.upkeep.reflect.model import Model
from team_pitfalls.upkeep.reflect.run import Reflection, acquire_reflect_turn, reflect
from team_pitfalls.upkeep.reflect.threads import holds_comments


@options.verb(
    "reflect",
    "reflect --reviews --since 2026-06-01",
    "reflect .learnings/LEARNINGS.md --plan plan.jsonl",
    "reflect --if-due --with 'claude -p' --plan plan.jsonl",
)
@click.argument("named", metavar="[SOURCE]...", nargs=-1, type=click.Path(True, path_type=Path))
@click.option("--reviews", is_flag=True, help="Read this repository's review comments, with gh.")
@click.option("--since", metavar="DATE", help="For comments: 90 days ago, then the last run.")
@click.option("--plan", metavar="FILE", type=Path, help="Write the plan here.")
@click.option("--with", "model", metavar="CMD", help="A model command: brief in, plan out.")
@click.option("--timeout", type=click.FloatRange(0.1), default=120, help="Seconds for a call; 120.")
@click.option("--if-due", is_flag=True, help="Only after 24 hours and 5 conversations; for cron.")
@options.general
@options.as_json
def command(
    scope: Scope,
    named: tuple[Path, ...],
    reviews: bool,
    since: str | None,
    plan: Path | None,
    model: str | None,
    timeout: float,
    if_due: bool,
    as_json: bool,
) -> None:
    """Propose lessons from conversations, documents and code reviews. It never writes a lesson.

    With no SOURCE: this repo's new transcripts, and the project's guides. It prints a brief, from
    which an agent writes a plan. A LEARNINGS or team-pitfalls file becomes a plan with no model.
    A saved reply of GitHub's API gives its review comments.
    """
    has_saved_comments = any(holds_comments(path) for path in named)
    since_time = _parse_since(since, has_comments=reviews or has_saved_comments)
    download = Download(scope) if reviews and not has_saved_comments else None
    last_download = download.last_run if download else None
    with acquire_reflect_turn(scope, if_due, bool(model), last_download) as skip_reason:
        if skip_reason:
            say(f"Not now: {skip_reason}.")
            if as_json:
                print_json({"candidates": [], "findings": [], "plan": []})
            return
        view = View(scope, every_layer=True)
        model_runner = Model(model, timeout) if model else None
        if download:
            _fetch_comments(download, since_time, as_json)
            named += (download.file,)
        earliest = format_since(since_time) if since_time else ""
        reflection = reflect(view, named, earliest, plan, model_runner, as_json, say)
        if download and not reflection.left:
            download.finish()
    if download and not reflection.harvest.candidates:
        say("There is no new thread. For older ones, give --since DATE.")
        reflection.brief = None
    _print_reflection(reflection, plan, as_json)
    warn_of_faults(view.faults)


def _parse_since(text: str | None, has_comments: bool) -> datetime | None:
    if text is None:
        return None
    if not has_comments:
        raise Refusal("usage", "--since is for review comments. Add --reviews, or leave it out.")
    try:
        return parse_time(text)
    except ValueError as error:
        raise Refusal("usage", f"--since: {error}") from None


def _fetch_comments(download: Download, since: datetime | None, as_json: bool) -> None:
    """Download the review comments. A failed download is no usage error, so it exits 1, not 2."""
    try:
        download.fetch(since, say)
    except Refusal as refusal:
        if refusal.code != FETCH_FAILED:
            raise
        print_refusal(refusal, as_json)
        raise SystemExit(1) from None


def _print_reflection(reflection: Reflection, plan_file: Path | None, as_json: bool) -> None:
    harvest = reflection.harvest
    if plan_file and reflection.brief and not reflection.plan:
        say(
            f"{plan_file} is empty: a model must write it. Give an agent this brief, or use --with."
        )
    elif plan_file:
        line_count = format_count(len(reflection.plan), "line")
        say(f"Wrote {line_count}. Read it: pitfalls apply {plan_file} --dry-run")

    if as_json:
        candidates = [candidate.to_json() for candidate in harvest.candidates]
        findings = [finding._asdict() for finding in reflection.findings]
        print_json(
            {
                "candidates": candidates,
                "findings": findings,
                "plan": reflection.plan,
                "left": reflection.left,
                "linked": harvest.linked,
            }
        )
    elif reflection.brief:
        click.echo(reflection.brief, nl=False)
        if harvest.records and not plan_file:
            lesson_count = format_count(len(harvest.records), "lesson")
            say(f"--plan FILE would write {lesson_count}, with no need of a model.")
    elif not plan_file:
        click.echo(reflection.plan_text, nl=False)

    if harvest.linked:
        names = shlex.join(harvest.linked)
        say(
            f"Rule files link to these, which were not read. To read them: pitfalls reflect {names}"
        )
    remaining = []
    if reflection.left:
        remaining.append(format_count(reflection.left, "more item"))
    if harvest.waiting:
        remaining.append(format_count(harvest.waiting, "conversation"))
    if remaining:
        message = f"{' and '.join(remaining)} did not fit. Run this again for the next page."
        click.echo(f"\n{message}", err=not reflection.brief)
    elif reflection.brief and harvest.candidates:
        click.echo("\nThat was the last page.")
