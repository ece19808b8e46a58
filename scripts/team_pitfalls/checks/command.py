"""`--forbid-command`: fires on a shell line that would really run the command."""

from collections.abc import Iterator

from team_pitfalls.checks.action import Action, Cue, Hit
from team_pitfalls.checks.pattern import parse_pattern, show
from team_pitfalls.checks.shell import read_shell
from team_pitfalls.knowledge.entry import Check, Entry


def validate(check: Check) -> None:
    for pattern in check.patterns:
        parse_pattern(pattern)


def example(text: str) -> Action:
    return Action(commands=read_shell(text).commands)


def hits(check: Check, entry: Entry, action: Action) -> Iterator[Hit]:
    for command in action.commands:
        if any(parse_pattern(pattern).matches(command.words) for pattern in check.patterns):
            yield Hit(f"runs {show(command.words)}")


def cues(check: Check, entry: Entry) -> Iterator[Cue]:
    return (Cue("shell", parse_pattern(pattern).needles()) for pattern in check.patterns)
