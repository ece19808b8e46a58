"""`--forbid-command`: fires on a shell line that would really run the command."""

from collections.abc import Iterator

from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.kind import Cue, Kind
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.shell.command import Command, show
from team_pitfalls.shell.pattern import parse_pattern
from team_pitfalls.shell.script import read_shell


class ForbidCommand(Kind):
    label = "Forbid command"
    metavar = "PATTERN"
    about = "a command, as 'git push --force|-f'."

    def validate(self, check: Check) -> None:
        for pattern in check.patterns:
            parse_pattern(pattern)

    def example(self, text: str) -> Action:
        return Action(commands=read_shell(text).commands)

    def hits(self, check: Check, lesson: Lesson, action: Action) -> Iterator[Hit]:
        for command in action.commands:
            if is_named(command, check):
                yield Hit(f"runs {show(command.words)}")

    def cues(self, check: Check, lesson: Lesson) -> Iterator[Cue]:
        for pattern in check.patterns:
            yield Cue("shell", parse_pattern(pattern).needles())


def is_named(command: Command, check: Check) -> bool:
    """Whether one of a check's patterns describes a command."""
    return any(parse_pattern(pattern).matches(command.words) for pattern in check.patterns)
