"""`--forbid-command`: fires on a shell line that would really run the command."""

from collections.abc import Iterator

from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.conditions import CONDITIONS
from team_pitfalls.checks.kind import Cue, Fact, Kind
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.shell.command import Command, show
from team_pitfalls.shell.pattern import parse_pattern
from team_pitfalls.shell.script import read_shell


class ForbidCommand(Kind):
    label = "Forbid command"
    metavar = "PATTERN"
    about = "A command, as 'git push --force|-f'."
    is_new = False

    def validate(self, check: Check) -> None:
        for pattern in check.patterns:
            parse_pattern(pattern)

    def example(self, text: str, check: Check) -> Action:
        return Action(commands=read_shell(text).commands)

    def hits(self, check: Check, lesson: Lesson, action: Action) -> Iterator[Hit]:
        for command in action.commands:
            if is_named(command, check):
                yield Hit(f"runs {show(command.words)}", subject=[command.text], command=command)

    def cues(self, check: Check, lesson: Lesson) -> Iterator[Cue]:
        for pattern in check.patterns:
            yield Cue("shell", parse_pattern(pattern).needles())

    def facts(self, check: Check) -> tuple[Fact, ...]:
        return "subject", "branch", "folder"

    def judges_git_commands(self, check: Check) -> bool:
        # A flat ban on committing or pushing is for agents. One on a branch is for everyone.
        return needs_of(check) == {"branch"}


def is_named(command: Command, check: Check) -> bool:
    """Whether one of a check's patterns describes a command."""
    return any(parse_pattern(pattern).matches(command.words) for pattern in check.patterns)


def needs_of(check: Check) -> set[Fact]:
    """What a check's conditions must know."""
    return {CONDITIONS[name].needs for name, _ in check.conditions}
