"""`pitfalls handoff`."""

from difflib import unified_diff

import click

from team_pitfalls.base.files import replace_files
from team_pitfalls.base.text import read
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, say
from team_pitfalls.handoff import read as handoff
from team_pitfalls.handoff.read import Handoff, load_handoff
from team_pitfalls.handoff.write import hands_off, rewritten
from team_pitfalls.store.finding import HANDOFF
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
    file = scope.require_project() / HANDOFF
    given = {section: flags[flag] for flag, (section, _) in _FLAGS.items()}
    text = rewritten(scope, load_handoff(scope.project) or Handoff(), given)
    old = read(file) if file.exists() else ""
    if not dry_run:
        replace_files({file: text})
    if as_json:
        print_json({"file": str(file), "text": text, "written": not dry_run})
    elif dry_run:
        lines = unified_diff(old.splitlines(), text.splitlines(), HANDOFF, HANDOFF, lineterm="")
        click.echo("\n".join(lines) or "Nothing would change.")
    else:
        click.echo(f"Wrote {file}")
    if flags["progress"] and f"# {handoff.UNVERIFIED}\n" in text:
        say(
            "Some progress is not verified. Name its `command`, and run: pitfalls verify -- COMMAND"
        )


@options.verb("handoff show")
@options.as_json
def show(scope: Scope, as_json: bool) -> None:
    """Print the handoff, with its claims checked against the files."""
    project = scope.require_project()
    found = load_handoff(project)
    if as_json:
        print_json(
            {"handoff": found and found.describe(project), "sections": found and found.sections}
        )
    elif found:
        click.echo(found.describe(project))
    else:
        say(_NONE)


@options.verb("handoff clear")
@options.as_json
def clear(scope: Scope, as_json: bool) -> None:
    """End the task: delete the handoff, and point out what may deserve to be a lesson."""
    file, found = scope.require_project() / HANDOFF, load_handoff(scope.project) or Handoff()
    lasting = found.items(handoff.CONSTRAINTS) + found.items(handoff.DECISIONS)
    if existed := file.exists():
        replace_files({file: None})
    if as_json:
        print_json({"cleared": existed, "lasting": lasting, "others": found.others})
        return
    click.echo(f"Deleted {file}" if existed else _NONE)
    if lasting or found.others:
        click.echo("If any of this should outlive the task, record it with pitfalls add:")
        click.echo("\n".join(filter(None, [*(f"- {item}" for item in lasting), found.others])))


write.params[:0] = [
    click.Option([f"--{flag}"], multiple=True, help=help) for flag, (_, help) in _FLAGS.items()
]
for each in write, show, clear:
    command.add_command(each)
