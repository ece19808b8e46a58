"""Printing what checks found."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from team_pitfalls.base.text import join_present
from team_pitfalls.checks.judge import Violation
from team_pitfalls.commands.output import annotation, place_of, warn, warn_of_faults
from team_pitfalls.enforce.check import broken_checks
from team_pitfalls.enforce.enforcer import Enforcer
from team_pitfalls.enforce.project import ProjectView
from team_pitfalls.store.finding import PROJECT

if TYPE_CHECKING:  # Git's hooks print violations too, and have no time to import this
    from team_pitfalls.reflect.stale import Stale


def print_violations(found: Iterable[Violation], format: str = "text") -> None:
    """Each one for a terminal, or for GitHub."""
    for violation in found:
        key, message = violation.lesson.key, violation.message
        if format == "github":
            level = "error" if violation.blocks else "warning"
            click.echo(annotation(level, key, message, violation.path, violation.line))
        else:
            label, colour = ("blocked", "red") if violation.blocks else ("warning", "yellow")
            click.echo(f"{click.style(label, fg=colour, bold=True)} {key}: {message}")


def print_excused(found: Iterable[Violation], format: str) -> None:
    """Each hit that a trailer or a waiver has let through, so that a reviewer sees it."""
    for violation in found:
        key = violation.lesson.key
        offence = join_present(": ", [violation.place, violation.what])
        message = f"{offence}; a {violation.excused_by} excuses it"
        if format == "github":
            click.echo(annotation("notice", key, message, violation.path, violation.line))
        else:
            click.echo(f"{click.style('excused', fg='cyan', bold=True)} {key}: {message}")


def print_stale(found: Iterable["Stale"], format: str) -> None:
    """Each lesson that a branch leaves behind, with the command that mends it."""
    for lesson, name, new_name, command in found:
        deed = f"renames {name} to {new_name}" if new_name else f"deletes {name}"
        message = f"This branch {deed}, which the lesson names. Mend it with: {command}"
        if format == "github":
            file = place_of(lesson) if lesson.stored_in == PROJECT else None
            click.echo(annotation("warning", lesson.key, f"{lesson.key}: {message}", file, None))
        else:
            click.echo(f"{click.style('stale', fg='yellow', bold=True)} {lesson.key}: {message}")


def warn_of_unchecked(view: ProjectView, enforcer: Enforcer) -> None:
    """Tell of the lessons, checks and files that could not take part."""
    warn_of_faults(view.faults)
    broken = list(broken_checks(view))
    keys = {said.partition(": ")[0] for said in broken}
    troubles = [each for each in enforcer.judge.troubles if each.partition(": ")[0] not in keys]
    for said in broken + troubles + sorted(enforcer.unchecked):
        warn(said)


def exit_if_blocked(found: Iterable[Violation]) -> None:
    """A broken constraint is a finding."""
    if any(violation.blocks for violation in found):
        raise SystemExit(1)
