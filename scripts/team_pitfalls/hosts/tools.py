"""A tool call: judging it before it runs, and recording what it proved."""

import os
from collections.abc import Iterator

from team_pitfalls.checks.action import UNKNOWN, Action, Change, Command, unnumbered
from team_pitfalls.checks.judge import Violation, violations
from team_pitfalls.checks.project import file_action, shell_action
from team_pitfalls.checks.shell import read_shell
from team_pitfalls.hosts import session as log
from team_pitfalls.hosts.event import BEFORE, Event
from team_pitfalls.hosts.gate import Gate
from team_pitfalls.hosts.session import Session
from team_pitfalls.knowledge import state
from team_pitfalls.knowledge.places import HANDOFF_KEY, REFERENCES, project_root
from team_pitfalls.knowledge.scope import Scope, find_scope
from team_pitfalls.knowledge.text import MARK
from team_pitfalls.recall.view import View

MAX_TOLD = 3
DIRECT_EDIT = (
    f"{MARK} Lessons are not edited by hand: the writer checks them and keeps the indexes. Use "
    "pitfalls add KEY 'rule', pitfalls update KEY --rule 'new words' or pitfalls retire KEY."
)


def judge(event: Event, view: View, session: Session, warns: bool) -> tuple[str, str, list[str]]:
    """Why a call is denied, what it is warned of, and the project's files that it touches."""
    found: list[Violation] = []
    files: list[str] = []
    for seen, action in _actions(event, view):
        lessons = seen.scope.relative(str(seen.scope.kb / REFERENCES))
        paths = [change.path for change in action.changes]
        if event.kind == BEFORE and any(f"{path}/".startswith(f"{lessons}/") for path in paths):
            return DIRECT_EDIT, "", []
        found += violations(seen.enforced, action)
        files += paths if seen is view else []
    blocking = [each for each in found if each.blocks and event.kind == BEFORE]
    told = blocking or [each for each in found if warns and not each.blocks]
    first = {each.entry.key + each.entry.rule: each for each in reversed(told)}
    state.note(str(view.scope.kb), "fired", [each.entry.key for each in first.values()])
    verb = "Denied by" if blocking else "This goes against"
    lines = [f"{MARK} {verb} {v.entry.key}: {v.message}\n" for v in reversed(first.values())]
    if any(each.entry.key == HANDOFF_KEY for each in blocking):
        session.note(HANDOFF_KEY)
    if blocking:
        return "".join(lines[:MAX_TOLD]), "", []
    if event.kind == BEFORE and "pitfalls" in (event.command or "").lower():
        from team_pitfalls.hosts.loosening import why_denied

        if reason := why_denied(event.command or "", view.scope, session.has(HANDOFF_KEY)):
            return reason, "", []
    return "", "".join(lines[:MAX_TOLD]), files


def record(event: Event, scope: Scope, session: Session, gate: Gate) -> None:
    """Note what a finished command did: edited files, held a review, passed or failed."""
    if event.command is None or scope.project is None:
        return
    script = read_shell(event.command)
    edits = any(not c.path.startswith("/") for c in shell_action(scope, event.command).changes)
    if edits and log.EDITED not in session.turn:
        session.note(log.EDITED, log.in_project(str(scope.project)))
    proved = script.proves if event.passed else frozenset()
    for words in proved:
        closes = any(word.startswith(("--recorded", "--nothing")) for word in words)
        if closes and words[:2] == ("pitfalls", "review"):
            session.note(log.REVIEWED)
    wanted = {
        command.words: at
        for at, command in enumerate(script.commands)
        if gate.has_cue("ran", " ".join(command.words)) and _runs_here(command, scope)
    }
    if wanted and event.passed is not None:
        from team_pitfalls.checks.passes import Passes

        # A line that goes on to change files has not passed on what is there now.
        last = {
            words for words, at in wanted.items() if not edits or at == len(script.commands) - 1
        }
        outcome = last & proved if event.passed else wanted
        Passes(scope.kb, scope.project).record(outcome, event.passed)


def _runs_here(command: Command, scope: Scope) -> bool:
    folder = scope.cwd / os.path.expanduser(command.cwd)
    return UNKNOWN not in command.cwd and project_root(str(folder)) == str(scope.project)


def _actions(event: Event, view: View) -> Iterator[tuple[View, Action]]:
    """A file answers to the lessons of its own project, wherever the agent stands."""
    scope = view.scope
    if event.command is not None:
        yield view, shell_action(scope, event.command)
    for path, added in event.edits:
        root, seen = project_root(os.path.dirname(path)), view
        if root and root != str(scope.project):
            seen = View(find_scope(root, str(scope.kb), lenient=True))
        names = dict.fromkeys(map(seen.scope.relative, (path, os.path.realpath(path))))
        lines = unnumbered(added) if added else ()
        yield seen, file_action(seen.scope, [Change(name, lines) for name in names])
