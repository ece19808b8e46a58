"""`--before` with `--require`: fires on a command whose required one has not passed."""

from collections.abc import Iterator

from team_pitfalls.checks.action import UNKNOWN, Action, Cue, Hit, Words
from team_pitfalls.checks.kinds import command
from team_pitfalls.lessons.lesson import Check, Lesson
from team_pitfalls.shell.script import read_shell

example = command.example


def validate(check: Check) -> None:
    command.validate(check)
    if not required(check.require or ""):
        raise ValueError("--require takes a plain command, or several joined by &&")


def hits(check: Check, lesson: Lesson, action: Action) -> Iterator[Hit]:
    for each in action.commands:
        for hit in command.hits(check, lesson, Action([each])):
            if not all(map(action.passed, required(check.require or "") - each.after)):
                yield Hit(f"{hit.what} before `{check.require}` has passed on these files")


def cues(check: Check, lesson: Lesson) -> Iterator[Cue]:
    yield from command.cues(check, lesson)
    # A hook must also notice the required command, to record that it passed.
    yield from (Cue("ran", [[word] for word in words]) for words in required(check.require or ""))


def required(line: str) -> frozenset[Words]:
    """The commands whose passing a line stands for; none if that is not plain."""
    script = read_shell(line)
    plain = all(UNKNOWN not in "".join(c.words) for c in script.commands)
    return script.proves if plain and script.exact else frozenset()
