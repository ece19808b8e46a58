"""Noting what a finished command did: it edited files, held a review, passed or failed."""

from team_pitfalls.enforce.actions import shell_action
from team_pitfalls.hook.gate.gate import Gate
from team_pitfalls.hook.gate.run import Call
from team_pitfalls.hook.tools import project_of
from team_pitfalls.shell.command import Words
from team_pitfalls.shell.effects import leaves_files
from team_pitfalls.shell.script import Script, read_shell
from team_pitfalls.store.scope import Scope


def record(call: Call, scope: Scope, gate: Gate) -> None:
    """Take in the event after a tool."""
    event = call.event
    if event.command is None or scope.project is None:
        return
    script = read_shell(event.command)
    changes = shell_action(scope, event.command).changes
    edits = any(not change.path.startswith("/") for change in changes)
    if edits:
        call.session.mark_edited(scope.project)
    if event.passed and any(map(_closes_review, script.proves)):
        call.session.mark_reviewed()

    required = set()
    for command in script.commands:
        is_here = project_of(scope, command.cwd) == scope.project
        if is_here and gate.has_cue("ran", " ".join(command.words)):
            required.add(command.words)
    if not required or event.passed is None:
        return
    from team_pitfalls.checks.passes import Passes  # starts Git

    if event.passed:
        required = _last_to_touch_files(script, required, edits) & script.proves
    Passes(scope.state, scope.project).record(required, event.passed)


def _closes_review(words: Words) -> bool:
    closes = any(word.startswith(("--recorded", "--nothing")) for word in words)
    return closes and words[:2] == ("pitfalls", "review")


def _last_to_touch_files(script: Script, required: set[Words], edits: bool) -> set[Words]:
    """A command after which the line may have changed files has not passed on what is there now."""
    last = set()
    for command in reversed(script.commands):
        if command.words in required:
            last.add(command.words)
        if edits or not (command.words in required or leaves_files(command.words)):
            break
    return last
