"""`--require`, with `--before` or `--before-stop`: fires until some steps have passed.

A step is a shell command, or a call of an MCP tool, which is written `tool:SERVER/NAME`.
"""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from functools import cache

from team_pitfalls.checks.action import Action, Hit, Surroundings
from team_pitfalls.checks.evidence import LineEvidence, is_a_call, required, without_folder
from team_pitfalls.checks.kind import READS_FILES, Cue, Fact
from team_pitfalls.checks.kinds.command import ForbidCommand, needs_of
from team_pitfalls.checks.tools import STEP, names_tool, subjects_of_call
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.field import Field
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.shell.command import Command, Words
from team_pitfalls.shell.script import Script, read_shell

Steps = frozenset[Words]

_CALL_IN_EXAMPLE = rf"(?<!\S)({STEP}[^\s&]+)(?: ((?:(?!&&).)*))?"


class RequireEvidence(ForbidCommand):
    label = "Before"
    example_is = "An example is a line, with && between its steps."
    about = "This command, or tool:SERVER/NAME, waits for --require."
    pair = Field(
        "What must have passed on the files as they are, or tool:SERVER/NAME.",
        "Require",
        "--require",
        "CMD",
    )
    parts = ("at_stop",)
    about_workflow = True
    cost = READS_FILES

    def validate(self, check: Check) -> None:
        super().validate(check)
        if not all(map(required, check.alternatives)):
            raise ValueError("--require and --or take a plain command, or several joined by &&")

    def why_idle(self, check: Check) -> str | None:
        for tool in _calls_named(check):
            if "/" not in tool:
                return f"no MCP tool is called {tool!r}; write {STEP}SERVER/NAME, or {STEP}*/NAME"
        return None

    def example(self, text: str, check: Check) -> Action:
        # The arguments of a call are JSON, which is not for the shell to read.
        arguments = (given.strip() for _, given in re.findall(_CALL_IN_EXAMPLE, text))
        script = read_shell(re.sub(_CALL_IN_EXAMPLE, r"\1", text))
        commands = [
            command._replace(stdin=next(arguments, "")) if _is_a_call(command) else command
            for command in script.commands
        ]
        return Action(commands=commands, around=_OneLine(script))

    def find_in_any_spelling(self, check: Check, action: Action) -> Iterator[tuple[str, Hit]]:
        steps = list(super().find_in_any_spelling(check, action))
        steps += [("", hit) for hit in _find_calls(check, action)]
        for typed_as, hit in steps:
            if not _is_met(check, action, hit.command):
                yield typed_as, hit._replace(what=f"{hit.what} {_describe_unmet(check)}")
        if check.at_stop and action.ends_turn and not _is_met(check, action, None):
            yield "", Hit(f"stops {_describe_unmet(check)}")

    def cues(self, check: Check, lesson: Lesson) -> Iterator[Cue]:
        yield from super().cues(check, lesson)
        if check.at_stop:
            yield Cue("stop")
        if _calls_named(check):
            yield Cue("tool")
        # A hook must also notice the required command, to record that it passed.
        for steps in _list_alternatives(check):
            for program, *args in map(without_folder, steps):
                yield Cue("ran", [[word] for word in (posixpath.basename(program), *args)])

    def facts(self, check: Check) -> tuple[Fact, ...]:
        of_a_command = super().facts(check) if check.patterns else ("branch",)
        return *of_a_command, "branch changes", "alternatives"

    def covers(self, new: Check, old: Check) -> bool:
        return super().covers(new, old) and new.at_stop >= old.at_stop

    def judges_git_commands(self, check: Check) -> bool:
        # Git's hooks belong to no conversation, and so know of no call.
        waits_for_a_call = any(map(is_a_call, frozenset().union(*_list_alternatives(check))))
        return not waits_for_a_call and not needs_of(check) & {"subject", "folder"}

    def is_misread_by_release_2(self, check: Check) -> bool:
        return bool(_calls_named(check))

    def commands_needed(self, check: Check) -> Sequence[str]:
        return check.alternatives

    def way_out(self, check: Check) -> str:
        command = check.require or ""
        if command.startswith(STEP):
            return "Make that call first. One that fails does not count."
        if "&&" in command:
            command = f"sh -c {shlex.quote(command)}"
        return f"After your last edit, run it alone, or as: pitfalls verify -- {command}"


class _OneLine(Surroundings):
    def __init__(self, script: Script) -> None:
        self._evidence = LineEvidence(script)

    def has_passed(self, wanted: Steps, before: Command | None, files: Sequence[str]) -> bool:
        return before is not None and self._evidence.holds(wanted, before)

    def has_called(self, tool: str, before: Command | None, in_this_turn: bool) -> bool:
        return self.has_passed(frozenset([(STEP + tool,)]), before, ())


def _is_met(check: Check, action: Action, before: Command | None) -> bool:
    around = action.around
    for steps in _list_alternatives(check):
        commands = frozenset(step for step in steps if not is_a_call(step))
        tools = [step[0].removeprefix(STEP) for step in steps - commands]
        if not all(around.has_called(tool, before, action.ends_turn) for tool in tools):
            continue
        if not commands or around.has_passed(commands, before, check.values_of("if_changed")):
            return True
    return False


@cache
def _list_alternatives(check: Check) -> list[Steps]:
    """Each set of steps that will do. `bun lint` does for `bun run lint` if an example says so."""
    alternatives = list(map(required, check.alternatives))
    for text in check.allows:
        script = read_shell(text)
        shown = {_ignoring_run(step): step for step in LineEvidence(script).forms(script.commands)}
        for steps in list(alternatives):
            as_shown = frozenset(shown.get(_ignoring_run(step), step) for step in steps)
            if as_shown not in alternatives:
                alternatives.append(as_shown)
    return alternatives


def _ignoring_run(step: Words) -> Words:
    return (step[0], *step[2:]) if step[:2] in (("bun", "run"), ("npm", "run")) else step


def _find_calls(check: Check, action: Action) -> Iterator[Hit]:
    """The calls that wait. An example has them among its commands."""
    patterns = [each.removeprefix(STEP) for each in check.patterns if each.startswith(STEP)]
    calls: list[tuple[str, str, Command | None]] = [(*tool, None) for tool in action.tools]
    for command in filter(_is_a_call, action.commands):
        calls.append((command.program.removeprefix(STEP), command.stdin or "", command))
    for name, arguments, command_of_example in calls:
        if "/" in name and any(names_tool(pattern, name) for pattern in patterns):
            subject = subjects_of_call(arguments)
            yield Hit(f"calls {name}", subject=subject, command=command_of_example)


def _is_a_call(command: Command) -> bool:
    return command.program.startswith(STEP)


def _calls_named(check: Check) -> list[str]:
    lines = " ".join([*check.patterns, *check.alternatives])
    return re.findall(rf"(?<!\S){STEP}([^\s&]*)", lines)


def _describe_unmet(check: Check) -> str:
    steps = " or ".join(f"`{line}`" for line in check.alternatives)
    if f"`{STEP}" in steps:
        return f"before {steps} has succeeded"
    return f"before {steps} has passed on these files"
