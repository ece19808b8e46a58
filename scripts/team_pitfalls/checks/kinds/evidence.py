"""`--before` with `--require`: fires on a command whose required one has not passed."""

from collections.abc import Iterator

from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.kind import Cue
from team_pitfalls.checks.kinds.command import ForbidCommand, is_named
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.shell.command import UNKNOWN, Words, show
from team_pitfalls.shell.script import read_shell


class RequireEvidence(ForbidCommand):
    label = "Before"
    about = "this command waits for --require."
    takes_require = True
    about_workflow = True
    judges_git_commands = True

    def validate(self, check: Check) -> None:
        super().validate(check)
        if not required(check.require or ""):
            raise ValueError("--require takes a plain command, or several joined by &&")

    def hits(self, check: Check, lesson: Lesson, action: Action) -> Iterator[Hit]:
        for command in action.commands:
            if not is_named(command, check):
                continue
            still_needed = required(check.require or "") - command.after
            if not all(map(action.has_passed, still_needed)):
                unmet = f"before `{check.require}` has passed on these files"
                yield Hit(f"runs {show(command.words)} {unmet}")

    def cues(self, check: Check, lesson: Lesson) -> Iterator[Cue]:
        yield from super().cues(check, lesson)
        # A hook must also notice the required command, to record that it passed.
        for words in required(check.require or ""):
            yield Cue("ran", [[word] for word in words])

    def way_out(self, check: Check) -> str:
        return f"To record a pass, run: pitfalls verify -- {check.require}"


def required(line: str) -> frozenset[Words]:
    """The commands whose passing a line stands for; none if that is not plain."""
    script = read_shell(line)
    has_unknowns = any(UNKNOWN in "".join(command.words) for command in script.commands)
    if has_unknowns or not script.exact:
        return frozenset()
    return script.proves
