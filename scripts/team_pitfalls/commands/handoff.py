"""`pitfalls handoff`."""

from difflib import unified_diff

import click

from team_pitfalls.base.names import HANDOFF
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, say
from team_pitfalls.knowledge.handoff import handoff
from team_pitfalls.knowledge.handoff.read import load_handoff
from team_pitfalls.knowledge.handoff.write import (
    clear_handoff,
    format_path_constraint,
    write_handoff,
)
from team_pitfalls.knowledge.layers.scope import Scope

# For each flag of `handoff write`: the section that it fills, and its help text.
_SECTION_FLAGS = {
    "goal": (handoff.GOAL, "What the task is for."),
    "constraint": (handoff.CONSTRAINTS, "What must hold. These add up."),
    "decision": (handoff.DECISIONS, "A decision, with its evidence. These add up."),
    "progress": (handoff.PROGRESS, "What is done, with the `command` that proves it."),
    "next": (handoff.NEXT, "The next action."),
    "revisit": (handoff.REVISIT, "When to think again."),
}
_NO_HANDOFF_MESSAGE = f"This project has no {HANDOFF}."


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
@click.option("--same-task", is_flag=True, help="--goal rewords the goal that is there.")
@options.dry_run
@options.as_json
def write(
    scope: Scope,
    forbid_path: tuple[str, ...],
    same_task: bool,
    dry_run: bool,
    as_json: bool,
    **flags: tuple[str, ...],
) -> None:
    """Write the handoff. New progress replaces the old.

    Progress counts as verified only if a command in backticks has passed on the files as they are:
    run it with `pitfalls verify`.
    """
    flags["constraint"] += tuple(map(format_path_constraint, forbid_path))
    items_by_section = {section: flags[flag] for flag, (section, _) in _SECTION_FLAGS.items()}
    file, old_text, new_text, has_unverified = write_handoff(
        scope, items_by_section, same_task, dry_run
    )
    if as_json:
        print_json({"file": str(file), "text": new_text, "written": not dry_run})
    elif dry_run:
        lines = unified_diff(
            old_text.splitlines(), new_text.splitlines(), HANDOFF, HANDOFF, lineterm=""
        )
        click.echo("\n".join(lines) or "Nothing would change.")
    else:
        click.echo(f"Wrote {file}")
    if flags["progress"] and has_unverified:
        hint = "Name its `command`, and run: pitfalls verify -- COMMAND"
        say(f"Some progress is not verified. {hint}")


@options.verb("handoff show")
@options.as_json
def show(scope: Scope, as_json: bool) -> None:
    """Print the handoff, with its claims checked against the files."""
    project = scope.require_project()
    saved_handoff = load_handoff(scope)
    text = saved_handoff.describe(project) if saved_handoff else None
    if as_json:
        print_json({"handoff": text, "sections": saved_handoff and saved_handoff.sections})
    elif saved_handoff:
        click.echo(text)
    else:
        say(_NO_HANDOFF_MESSAGE)


@options.verb("handoff clear")
@options.as_json
def clear(scope: Scope, as_json: bool) -> None:
    """End the task: delete the handoff, and point out what may deserve to be a lesson."""
    file, existed, lasting_items, other_text = clear_handoff(scope)
    if as_json:
        print_json({"cleared": existed, "lasting": lasting_items, "others": other_text})
        return
    click.echo(f"Deleted {file}" if existed else _NO_HANDOFF_MESSAGE)
    if lasting_items or other_text:
        click.echo("If any of this should outlive the task, record it with pitfalls add:")
    for item in lasting_items:
        click.echo(f"- {item}")
    if other_text:
        click.echo(other_text)


# The section flags go at the front, so that `--help` lists them first.
write.params[:0] = [
    click.Option([f"--{flag}"], multiple=True, help=help_text)
    for flag, (_, help_text) in _SECTION_FLAGS.items()
]
command.add_command(write)
command.add_command(show)
command.add_command(clear)
