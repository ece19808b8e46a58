"""Judging a tool call. A command or a file answers to the lessons of its own project."""

import os
from collections.abc import Iterator
from pathlib import Path

from team_pitfalls.base.disk import is_within
from team_pitfalls.base.names import MARK
from team_pitfalls.checks.action import Action
from team_pitfalls.checks.judge import Violation, violations
from team_pitfalls.enforce.actions import file_action, lessons_folder, shell_action
from team_pitfalls.enforce.project import ProjectView
from team_pitfalls.git.file_change import FileChange, unnumbered
from team_pitfalls.handoff import handoff
from team_pitfalls.hook.gate.run import Call
from team_pitfalls.shell.command import UNKNOWN
from team_pitfalls.shell.script import read_shell
from team_pitfalls.store import journal
from team_pitfalls.store.scope import Scope, find_scope, project_at

MAX_TOLD = 3
DIRECT_EDIT = (
    f"{MARK} Lessons are not edited by hand: the writer checks them and keeps the indexes. Use "
    "pitfalls add KEY 'rule', pitfalls update KEY --rule 'new words' or pitfalls retire KEY."
)


class ToolCall:
    """What a call breaks. `files` are those that it changes in the agent's own project."""

    def __init__(self, call: Call, view: ProjectView) -> None:
        self._call = call
        self._scope = view.scope
        self._views = {view.scope.project: view}
        self._violations: list[Violation] = []
        self._edits_lessons = False
        self.files: list[str] = []
        for its_view, action in self._actions():
            paths = [change.path for change in action.changes]
            lessons = lessons_folder(its_view.scope)
            self._edits_lessons |= any(is_within(path, lessons) for path in paths)
            self._violations += violations(its_view.enforced, action)
            if its_view is view:
                self.files += paths

    def denial(self) -> str:
        """Why the call may not run, if it may not."""
        if self._edits_lessons:
            return DIRECT_EDIT
        blocking = [violation for violation in self._violations if violation.blocks]
        if any(violation.lesson.key == handoff.KEY for violation in blocking):
            self._call.session.mark_handoff_denied()
        return self._tell("Denied by", blocking)

    def warnings(self) -> str:
        """What the call goes against, short of a constraint."""
        weaker = [violation for violation in self._violations if not violation.blocks]
        return self._tell("This goes against", weaker)

    def _tell(self, lead: str, found: list[Violation]) -> str:
        first: dict[tuple[str, str], Violation] = {}
        for violation in found:  # the handoff's constraints share a key
            first.setdefault((violation.lesson.key, violation.lesson.rule), violation)
        journal.note(self._scope.state, "fired", [key for key, _ in first])
        lines = [f"{MARK} {lead} {key}: {each.message}\n" for (key, _), each in first.items()]
        return "".join(lines[:MAX_TOLD])

    def _actions(self) -> Iterator[tuple[ProjectView, Action]]:
        event = self._call.event
        if event.command is not None:
            yield from self._shell_actions(event.command)
        for path, added in event.edits:
            view = self._view_at(os.path.dirname(path))
            names = dict.fromkeys(map(view.scope.relative, (path, os.path.realpath(path))))
            changes = [FileChange(name, unnumbered(added)) for name in names]
            yield view, file_action(view.scope, changes)

    def _shell_actions(self, line: str) -> Iterator[tuple[ProjectView, Action]]:
        script = read_shell(line)
        folders = {command.cwd for command in script.commands}
        folders |= {os.path.dirname(write.path) for write in script.writes}
        views = {folder: self._view_at(folder) for folder in folders}
        for view in self._views.values():
            own = [command for command in script.commands if views[command.cwd] is view]
            yield view, shell_action(view.scope._replace(cwd=self._scope.cwd), line, own)

    def _view_at(self, folder: str) -> ProjectView:
        project = project_of(self._scope, folder) or self._scope.project
        if project not in self._views:
            scope = find_scope(str(project), str(self._scope.kb), lenient=True)
            self._views[project] = ProjectView(scope)
        return self._views[project]


def project_of(scope: Scope, folder: str) -> Path | None:
    """The project that holds a folder, as a shell line spells it."""
    if UNKNOWN in folder:
        return None
    return project_at(scope.cwd / os.path.expanduser(folder))
