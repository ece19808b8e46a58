"""`--forbid-command`: fires on a shell line that would really run the command."""

from collections.abc import Iterator

from team_pitfalls.checks.action import Action, Cue, Hit
from team_pitfalls.lessons.lesson import Check, Lesson
from team_pitfalls.shell.pattern import parse_pattern, show
from team_pitfalls.shell.script import read_shell


def validate(check: Check) -> None:
    for pattern in check.patterns:
        parse_pattern(pattern)


def example(text: str) -> Action:
    return Action(commands=read_shell(text).commands)


def hits(check: Check, lesson: Lesson, action: Action) -> Iterator[Hit]:
    for command in action.commands:
        if any(parse_pattern(pattern).matches(command.words) for pattern in check.patterns):
            yield Hit(f"runs {show(command.words)}")


def cues(check: Check, lesson: Lesson) -> Iterator[Cue]:
    return (Cue("shell", parse_pattern(pattern).needles()) for pattern in check.patterns)
