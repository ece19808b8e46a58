"""Printing what checks found."""

from collections.abc import Iterable

import click

from team_pitfalls.checks.judge import Judge, Violation
from team_pitfalls.commands.output import annotation, warn, warn_of_faults
from team_pitfalls.enforce.check import broken_checks
from team_pitfalls.enforce.project import ProjectView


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


def warn_of_unchecked(view: ProjectView, judge: Judge) -> None:
    """Tell of the lessons and checks that could not take part."""
    warn_of_faults(view.faults)
    broken = list(broken_checks(view))
    keys = {said.partition(": ")[0] for said in broken}
    for said in broken + [each for each in judge.troubles if each.partition(": ")[0] not in keys]:
        warn(said)


def exit_if_blocked(found: Iterable[Violation]) -> None:
    """A broken constraint is a finding."""
    if any(violation.blocks for violation in found):
        raise SystemExit(1)
