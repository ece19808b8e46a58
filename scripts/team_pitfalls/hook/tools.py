"""Judging a tool call. A command or a file answers to the lessons of its own project."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base.disk import is_within
from team_pitfalls.base.names import MARK
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.checks.action import Action
from team_pitfalls.checks.judge import Violation, violations
from team_pitfalls.clients.event import AFTER
from team_pitfalls.enforce.actions import EditedFiles, lessons_folder, shell_action
from team_pitfalls.handoff import handoff
from team_pitfalls.hook.gate.run import Call
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.shell.command import UNKNOWN
from team_pitfalls.shell.script import Script, read_shell
from team_pitfalls.store import journal
from team_pitfalls.store.scope import Scope, find_scope, outer_project, project_at

MAX_TOLD = 3
DIRECT_EDIT = (
    f"{MARK} Lessons are not edited by hand: the writer checks them and keeps the indexes. Use "
    "pitfalls add KEY 'rule', pitfalls update KEY --rule 'new words' or pitfalls retire KEY."
)


class Project(NamedTuple):
    """A project, and the lessons that are enforced in it."""

    scope: Scope
    lessons: Sequence[Lesson]


class ToolCall:
    """What a call breaks."""

    def __init__(self, call: Call, own: Project) -> None:
        self._call = call
        self._scope = own.scope
        self._projects = {own.scope.project: own}
        self._edits_lessons = False
        self.violations: list[Violation] = []
        self._files: list[str] = []  # that it changes in the agent's own project
        self.unread: str | None = None  # why a part of its shell line was not checked
        for project, action in self._actions():
            paths = [change.path for change in action.changes]
            lessons = lessons_folder(project.scope)
            self._edits_lessons |= any(is_within(path, lessons) for path in paths)
            self.violations += violations(project.lessons, action)
            if project is own:
                self._files += paths

    def denial(self) -> str:
        """Why the call may not run, if it may not."""
        if self._edits_lessons:
            return DIRECT_EDIT
        blocking = [violation for violation in self.violations if violation.blocks]
        if any(violation.lesson.key == handoff.KEY for violation in blocking):
            self._call.session.mark_handoff_denied()
        return self._tell("Denied by", blocking)

    def warnings(self, only: set[str] | None = None) -> str:
        """What the call goes against, short of a constraint; or `only` some keys of that."""
        weaker = [violation for violation in self.violations if not violation.blocks]
        if only is not None:
            weaker = [violation for violation in weaker if violation.lesson.key in only]
        return self._tell("This goes against", weaker)

    def files_with_lessons(self) -> list[str]:
        """The files that it changes, if any lesson here has paths."""
        own = self._projects[self._scope.project]
        return self._files if any(lesson.paths for lesson in own.lessons) else []

    def _tell(self, lead: str, found: list[Violation]) -> str:
        first: dict[tuple[str, str], Violation] = {}
        for violation in found:  # the handoff's constraints share a key
            first.setdefault((violation.lesson.key, violation.lesson.rule), violation)
        journal.note(self._scope.state, "fired", [key for key, _ in first])
        lines = [f"{MARK} {lead} {key}: {each.message}\n" for (key, _), each in first.items()]
        return "".join(lines[:MAX_TOLD])

    def _actions(self) -> Iterator[tuple[Project, Action]]:
        event = self._call.event
        if event.command is not None:
            yield from self._shell_actions(read_shell(event.command, str(self._scope.cwd)))
        for path, edit in event.edits:
            for project in self._projects_at(os.path.dirname(path)):
                files = EditedFiles(project.scope, event.kind == AFTER)
                files.edit(path, edit)
                yield project, files.action()

    def _shell_actions(self, script: Script) -> Iterator[tuple[Project, Action]]:
        self.unread = script.unread
        folders = {command.cwd for command in script.commands}
        folders |= {os.path.dirname(write.path) for write in script.writes}
        homes = {folder: self._projects_at(folder)[0] for folder in folders}
        for project in self._projects.values():
            own = [command for command in script.commands if homes[command.cwd] is project]
            yield project, shell_action(project.scope, script, own, self._call.event.kind == AFTER)

    def _projects_at(self, folder: str) -> list[Project]:
        """A folder's project; and if that is a submodule, each project around it."""
        root = project_of(self._scope, folder) or self._scope.project
        projects = [self._project(root)]
        while root and (root := outer_project(root)):
            projects.append(self._project(root))
        return projects

    def _project(self, root: Path | None) -> Project:
        if root not in self._projects:
            from team_pitfalls.enforce.project import ProjectView  # few calls leave their project

            try:
                scope = find_scope(str(root), self._call.kb_flag, lenient=True)
            except Refusal:  # it has no knowledge base of its own
                scope = find_scope(str(root), self._call.kb, lenient=True)
            self._projects[root] = Project(scope, ProjectView(scope).enforced)
        return self._projects[root]


def project_of(scope: Scope, folder: str) -> Path | None:
    """The project that holds a folder, as a shell line spells it."""
    known = folder.partition(UNKNOWN)[0]
    if known != folder:
        known = os.path.dirname(known)
    return project_at(scope.cwd / os.path.expanduser(known)) if known else None
