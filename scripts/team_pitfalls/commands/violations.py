"""Printing what checks found."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from team_pitfalls.base.text import join_non_empty
from team_pitfalls.checks.judge import Violation
from team_pitfalls.commands.output import (
    format_github_annotation,
    format_lesson_location,
    warn,
    warn_of_faults,
)
from team_pitfalls.enforce.check import explain_broken_checks
from team_pitfalls.enforce.enforcer import Enforcer
from team_pitfalls.knowledge.layers.view import View
from team_pitfalls.state.places import PROJECT

if TYPE_CHECKING:  # Git hooks load this module too, and this import would slow them down.
    from team_pitfalls.knowledge.stale.stale import Stale


def print_violations(violations: Iterable[Violation], format: str = "text") -> None:
    """Print each violation, as text or as a GitHub annotation."""
    for violation in violations:
        key, message = violation.lesson.key, violation.message
        if format == "github":
            level = "error" if violation.blocks else "warning"
            click.echo(
                format_github_annotation(level, key, message, violation.path, violation.line)
            )
        else:
            label, colour = ("blocked", "red") if violation.blocks else ("warning", "yellow")
            click.echo(f"{click.style(label, fg=colour, bold=True)} {key}: {message}")


def print_excused(violations: Iterable[Violation], format: str) -> None:
    """Print each violation that a trailer or a waiver excuses, so that a reviewer sees it."""
    for violation in violations:
        key = violation.lesson.key
        offence = join_non_empty(": ", [violation.place, violation.what])
        message = f"{offence}; a {violation.excused_by} excuses it"
        if format == "github":
            click.echo(
                format_github_annotation("notice", key, message, violation.path, violation.line)
            )
        else:
            click.echo(f"{click.style('excused', fg='cyan', bold=True)} {key}: {message}")


def print_stale(stale_lessons: Iterable["Stale"], format: str) -> None:
    """Print each lesson that names something a branch renames or deletes, and how to fix it."""
    for lesson, name, new_name, command in stale_lessons:
        action = f"renames {name} to {new_name}" if new_name else f"deletes {name}"
        message = f"This branch {action}, which the lesson names. Mend it with: {command}"
        if format == "github":
            file = format_lesson_location(lesson) if lesson.stored_in == PROJECT else None
            click.echo(
                format_github_annotation(
                    "warning", lesson.key, f"{lesson.key}: {message}", file, None
                )
            )
        else:
            click.echo(f"{click.style('stale', fg='yellow', bold=True)} {lesson.key}: {message}")


def warn_of_unchecked(view: View, enforcer: Enforcer) -> None:
    """Warn of the lessons, checks and files that were left out of the run."""
    warn_of_faults(view.faults)
    broken = list(explain_broken_checks(view))
    # Each message starts with a lesson's key. A broken check is not reported a second time.
    broken_keys = {message.partition(": ")[0] for message in broken}
    other_problems = []
    for message in enforcer.judge.troubles:
        key = message.partition(": ")[0]
        if key not in broken_keys:
            other_problems.append(message)
    for message in broken + other_problems + sorted(enforcer.unchecked):
        warn(message)


def exit_if_blocked(violations: Iterable[Violation]) -> None:
    """Exit 1 if any of the violations breaks a constraint."""
    if any(violation.blocks for violation in violations):
        raise SystemExit(1)
