"""`--require`, with `--before` or `--before-stop`: fires until a command has passed."""

import posixpath
import shlex
from collections.abc import Iterator

from team_pitfalls.checks.action import Action, Hit, Surroundings
from team_pitfalls.checks.evidence import LineEvidence, required
from team_pitfalls.checks.kind import READS_FILES, Cue, Fact
from team_pitfalls.checks.kinds.command import ForbidCommand, is_named, needs_of
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.field import Field
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.shell.command import Command, Words, show
from team_pitfalls.shell.script import Script, read_shell


class RequireEvidence(ForbidCommand):
    label = "Before"
    about = "This command waits for --require."
    pair = Field("What must have passed on the files as they are.", "Require", "--require", "CMD")
    parts = ("at_stop",)
    about_workflow = True
    cost = READS_FILES

    def validate(self, check: Check) -> None:
        super().validate(check)
        if not _required(check):
            raise ValueError("--require takes a plain command, or several joined by &&")

    def example(self, text: str, check: Check) -> Action:
        script = read_shell(text)
        return Action(commands=script.commands, around=_OneLine(script))

    def hits(self, check: Check, lesson: Lesson, action: Action) -> Iterator[Hit]:
        unmet = f"before `{check.require}` has passed on these files"
        for command in action.commands:
            if is_named(command, check) and not action.around.has_passed(_required(check), command):
                what = f"runs {show(command.words)} {unmet}"
                yield Hit(what, subject=[command.text], command=command)
        is_due = check.at_stop and action.ends_turn
        if is_due and not action.around.has_passed(_required(check), None):
            yield Hit(f"stops {unmet}")

    def cues(self, check: Check, lesson: Lesson) -> Iterator[Cue]:
        yield from super().cues(check, lesson)
        if check.at_stop:
            yield Cue("stop")
        # A hook must also notice the required command, to record that it passed.
        for program, *args in _required(check):
            yield Cue("ran", [[word] for word in (posixpath.basename(program), *args)])

    def facts(self, check: Check) -> tuple[Fact, ...]:
        of_a_command = super().facts(check) if check.patterns else ("branch",)
        return *of_a_command, "branch changes"

    def covers(self, new: Check, old: Check) -> bool:
        return super().covers(new, old) and new.at_stop >= old.at_stop

    def judges_git_commands(self, check: Check) -> bool:
        return not needs_of(check) & {"subject", "folder"}

    def commands_needed(self, check: Check) -> list[str]:
        return [check.require or ""]

    def way_out(self, check: Check) -> str:
        command = check.require or ""
        if "&&" in command:
            command = f"sh -c {shlex.quote(command)}"
        return f"After your last edit, run it alone, or as: pitfalls verify -- {command}"


class _OneLine(Surroundings):
    def __init__(self, script: Script) -> None:
        self._evidence = LineEvidence(script)

    def has_passed(self, wanted: frozenset[Words], before: Command | None) -> bool:
        return before is not None and self._evidence.holds(wanted, before)


def _required(check: Check) -> frozenset[Words]:
    return required(check.require or "")
