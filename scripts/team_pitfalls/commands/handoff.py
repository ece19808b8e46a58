"""`pitfalls handoff`."""

from difflib import unified_diff

import click

from team_pitfalls.base.names import HANDOFF
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, say
from team_pitfalls.handoff import handoff
from team_pitfalls.handoff.read import load_handoff
from team_pitfalls.handoff.write import clear_handoff, hands_off, write_handoff
from team_pitfalls.store.scope import Scope

_FLAGS = {
    "goal": (handoff.GOAL, "What the task is for."),
    "constraint": (handoff.CONSTRAINTS, "What must hold. These add up."),
    "decision": (handoff.DECISIONS, "A decision, with its evidence. These add up."),
    "progress": (handoff.PROGRESS, "What is done, with the `command` that proves it."),
    "next": (handoff.NEXT, "The next action."),
    "revisit": (handoff.REVISIT, "When to think again."),
}
_NONE = f"This project has no {HANDOFF}."


@click.group(
    "handoff", epilog="\b\nExamples:\n  pitfalls handoff write --goal 'Retry failed payments'"
)
def command() -> None:
    """Carry a task over to the next conversation, in SESSION-HANDOFF.md."""


@options.verb(
    "handoff write --goal 'Retry failed payments' --forbid-path 'billing/**'",
    "handoff write --progress 'Backoff works: `make test`' --next 'Add the metric'",
)
@click.option(
    "--forbid-path", metavar="GLOB", multiple=True, help="Protect such files until clear."
)
@options.dry_run
@options.as_json
def write(
    scope: Scope,
    forbid_path: tuple[str, ...],
    dry_run: bool,
    as_json: bool,
    **flags: tuple[str, ...],
) -> None:
    """Write the handoff. New progress replaces the old.

    Progress counts as verified only if a command in backticks has passed on the files as they are:
    run it with `pitfalls verify`.
    """
    flags["constraint"] += tuple(map(hands_off, forbid_path))
    given = {section: flags[flag] for flag, (section, _) in _FLAGS.items()}
    file, old, new, has_unverified = write_handoff(scope, given, dry_run)
    if as_json:
        print_json({"file": str(file), "text": new, "written": not dry_run})
    elif dry_run:
        lines = unified_diff(old.splitlines(), new.splitlines(), HANDOFF, HANDOFF, lineterm="")
        click.echo("\n".join(lines) or "Nothing would change.")
    else:
        click.echo(f"Wrote {file}")
    if flags["progress"] and has_unverified:
        way_out = "Name its `command`, and run: pitfalls verify -- COMMAND"
        say(f"Some progress is not verified. {way_out}")


@options.verb("handoff show")
@options.as_json
def show(scope: Scope, as_json: bool) -> None:
    """Print the handoff, with its claims checked against the files."""
    project = scope.require_project()
    found = load_handoff(scope)
    text = found.describe(project) if found else None
    if as_json:
        print_json({"handoff": text, "sections": found and found.sections})
    elif found:
        click.echo(text)
    else:
        say(_NONE)


@options.verb("handoff clear")
@options.as_json
def clear(scope: Scope, as_json: bool) -> None:
    """End the task: delete the handoff, and point out what may deserve to be a lesson."""
    file, existed, lasting, others = clear_handoff(scope)
    if as_json:
        print_json({"cleared": existed, "lasting": lasting, "others": others})
        return
    click.echo(f"Deleted {file}" if existed else _NONE)
    if lasting or others:
        click.echo("If any of this should outlive the task, record it with pitfalls add:")
    for item in lasting:
        click.echo(f"- {item}")
    if others:
        click.echo(others)


write.params[:0] = [
    click.Option([f"--{flag}"], multiple=True, help=help) for flag, (_, help) in _FLAGS.items()
]
for each in write, show, clear:
    command.add_command(each)
