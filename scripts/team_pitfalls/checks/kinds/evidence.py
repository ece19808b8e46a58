"""`--before` with `--require`: fires on a command whose required one has not passed."""

import posixpath
import shlex
from collections.abc import Iterator

from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.evidence import LineEvidence, required
from team_pitfalls.checks.kind import Cue
from team_pitfalls.checks.kinds.command import ForbidCommand, is_named
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.shell.command import Words, show
from team_pitfalls.shell.script import read_shell


class RequireEvidence(ForbidCommand):
    label = "Before"
    about = "this command waits for --require."
    takes_require = True
    about_workflow = True
    judges_git_commands = True

    def validate(self, check: Check) -> None:
        super().validate(check)
        if not _required(check):
            raise ValueError("--require takes a plain command, or several joined by &&")

    def example(self, text: str) -> Action:
        script = read_shell(text)
        return Action(commands=script.commands, has_passed=LineEvidence(script).holds)

    def hits(self, check: Check, lesson: Lesson, action: Action) -> Iterator[Hit]:
        for command in action.commands:
            if is_named(command, check) and not action.has_passed(_required(check), command):
                unmet = f"before `{check.require}` has passed on these files"
                yield Hit(f"runs {show(command.words)} {unmet}")

    def cues(self, check: Check, lesson: Lesson) -> Iterator[Cue]:
        yield from super().cues(check, lesson)
        # A hook must also notice the required command, to record that it passed.
        for program, *args in _required(check):
            yield Cue("ran", [[word] for word in (posixpath.basename(program), *args)])

    def way_out(self, check: Check) -> str:
        command = check.require or ""
        if "&&" in command:
            command = f"sh -c {shlex.quote(command)}"
        return f"After your last edit, run it alone, or as: pitfalls verify -- {command}"


def _required(check: Check) -> frozenset[Words]:
    return required(check.require or "")
