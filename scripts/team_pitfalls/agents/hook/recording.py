"""Noting what a finished command did: it held a review, passed or failed."""

from team_pitfalls.agents.hook.gate.call import Call
from team_pitfalls.agents.hook.gate.gate import Gate
from team_pitfalls.agents.hook.own_command import find_our_arguments
from team_pitfalls.agents.hook.projects import find_project_of_folder
from team_pitfalls.checks.shell.command import UNKNOWN, Command
from team_pitfalls.enforce.project_context import make_line_evidence
from team_pitfalls.knowledge.layers import rows
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.review.closing_line import list_written_keys
from team_pitfalls.state.places import PROJECT


def record(call: Call, scope: Scope, gate: Gate) -> None:
    """Record a review that a shell line has closed, the lessons that it wrote, and what passed."""
    event = call.event
    if event.command is None or not gate.needs_recording(event):
        return
    script = event.read_script()
    if event.passed:
        passed_commands = script.passed(script.on_success)
        if any(_closes_review(command) for command in passed_commands):
            call.session.mark_reviewed()
    if scope.base(PROJECT) and any(map(_writes_lessons, script.commands)):
        _note_recorded_keys(call, scope)
    if scope.project is None:
        return

    required = []  # The commands in this project that a check may require to have passed.
    for command in script.commands:
        if gate.has_cue("ran", " ".join(command.words)) and not command.is_runner:
            is_here = (
                UNKNOWN not in command.cwd
                and find_project_of_folder(scope, command.cwd) == scope.project
            )
            if is_here:
                required.append(command)
    if not required or event.passed is None:
        return
    from team_pitfalls.state.passes import Passes  # This starts Git.

    evidence = make_line_evidence(script, scope)
    commands = (
        evidence.find_proved_steps(required) if event.passed else evidence.list_spellings(required)
    )
    lessons = rows.load("", gate.serialized_lessons).lessons
    Passes(scope.state, scope.project).record(commands, event.passed, lessons)


def _closes_review(command: Command) -> bool:
    if not any(word.startswith(("--recorded", "--nothing")) for word in command.words):
        return False
    arguments = find_our_arguments(command) or ()
    return arguments[:1] == ("review",)


def _writes_lessons(command: Command) -> bool:
    arguments = find_our_arguments(command) or ("",)
    return arguments[0] in ("add", "update", "retire", "apply", "promote")


def _note_recorded_keys(call: Call, scope: Scope) -> None:
    """A key is this conversation's if the line names it, or it was written while the line ran."""
    line = (call.event.command or "").lower()
    keys = {key for key in list_written_keys(scope, call.session.turn_began or 0) if key in line}
    call_times = call.session.list_call_times()
    if call_times:
        keys |= list_written_keys(scope, max(start for start, _ in call_times) / 10**9)
    call.session.mark_recorded(keys)
