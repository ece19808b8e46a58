"""A tool call: judging it before it runs, and recording what it proved."""

import os
from collections.abc import Iterator
from functools import cache
from os.path import dirname

from team_pitfalls.base import state
from team_pitfalls.base.text import MARK
from team_pitfalls.checks.action import UNKNOWN, Action, FileChange, unnumbered
from team_pitfalls.checks.judge import Violation, violations
from team_pitfalls.clients.event import BEFORE, Event
from team_pitfalls.enforce.actions import file_action, shell_action
from team_pitfalls.hook.gate.gate import Gate
from team_pitfalls.shell.effects import leaves_files
from team_pitfalls.shell.script import read_shell
from team_pitfalls.store import sessions as log
from team_pitfalls.store.finding import HANDOFF_KEY, REFERENCES, project_root
from team_pitfalls.store.scope import Scope, find_scope
from team_pitfalls.store.sessions import Session
from team_pitfalls.store.view import View

MAX_TOLD = 3
DIRECT_EDIT = (
    f"{MARK} Lessons are not edited by hand: the writer checks them and keeps the indexes. Use "
    "pitfalls add KEY 'rule', pitfalls update KEY --rule 'new words' or pitfalls retire KEY."
)


def judge_call(
    event: Event, view: View, session: Session, warns: bool
) -> tuple[str, str, list[str]]:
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
    first = {each.lesson.key + each.lesson.rule: each for each in reversed(told)}
    state.note(str(view.scope.kb), "fired", [each.lesson.key for each in first.values()])
    verb = "Denied by" if blocking else "This goes against"
    lines = [f"{MARK} {verb} {v.lesson.key}: {v.message}\n" for v in reversed(first.values())]
    if any(each.lesson.key == HANDOFF_KEY for each in blocking):
        session.note(HANDOFF_KEY)
    if blocking:
        return "".join(lines[:MAX_TOLD]), "", []
    if event.kind == BEFORE and "pitfalls" in (event.command or "").lower():
        from team_pitfalls.hook.loosening import why_denied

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
        if gate.has_cue("ran", " ".join(command.words))
        and _project_at(scope, command.cwd) == scope.root
    }
    if wanted and event.passed is not None:
        from team_pitfalls.checks.passes import Passes

        # A line that may go on to change files has not passed on what is there now.
        def is_last(at: int) -> bool:
            later = (command.words for command in script.commands[at + 1 :])
            return all(not edits and (words in wanted or leaves_files(words)) for words in later)

        held = {words for words in proved if words in wanted and is_last(wanted[words])}
        Passes(scope.kb, scope.project).record(held if event.passed else wanted, event.passed)


def _project_at(scope: Scope, path: str) -> str | None:
    return None if UNKNOWN in path else project_root(str(scope.cwd / os.path.expanduser(path)))


def _actions(event: Event, view: View) -> Iterator[tuple[View, Action]]:
    """A command or a file answers to the lessons of its own project, wherever the agent stands."""

    def home_of(path: str) -> str | None:
        return _project_at(view.scope, path) or view.scope.root

    @cache
    def seen_from(root: str | None) -> View:
        is_other = root and root != view.scope.root
        return View(find_scope(root or "", str(view.scope.kb), lenient=True)) if is_other else view

    if event.command is not None:
        script = read_shell(event.command)
        folders = {*(c.cwd for c in script.commands), *(dirname(w.path) for w in script.writes)}
        homes = {folder: home_of(folder) for folder in folders}
        for root in dict.fromkeys([view.scope.root, *homes.values()]):
            seen, own = seen_from(root), [c for c in script.commands if homes[c.cwd] == root]
            yield seen, shell_action(seen.scope._replace(cwd=view.scope.cwd), event.command, own)
    for path, added in event.edits:
        seen = seen_from(home_of(dirname(path)))
        names = dict.fromkeys(map(seen.scope.relative, (path, os.path.realpath(path))))
        lines = unnumbered(added) if added else ()
        yield seen, file_action(seen.scope, [FileChange(name, lines) for name in names])
