"""Judging a tool call. A command or a file answers to the lessons of its own project."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base.names import HANDOFF_KEY, MARK
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.checks.action import READ, Action, ToolUse
from team_pitfalls.checks.judge import Judge, Violation
from team_pitfalls.checks.kinds import kind_of
from team_pitfalls.clients.event import AFTER, Reply
from team_pitfalls.enforce.actions import EditedFiles, checked_changes, reads_in, shell_action
from team_pitfalls.enforce.surroundings import InProject
from team_pitfalls.git.file_change import FileChange
from team_pitfalls.hook.gate.run import Call
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.shell.command import UNKNOWN
from team_pitfalls.shell.script import Script, read_shell
from team_pitfalls.store import journal
from team_pitfalls.store.finding import PROJECT, TEAM, find_kbs
from team_pitfalls.store.scope import Scope, outer_project, project_at, scope_with

MAX_TOLD = 3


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
        self._refused = ""  # why a file of ours may not be changed
        self._files: list[str] = []  # that it changes in the agent's own project
        self._actions = list(self._find_actions())
        self.violations: list[Violation] = []
        self.unchecked: list[str] = []  # why a part of it was not checked
        if call.event.command:
            unread = read_shell(call.event.command, str(own.scope.cwd)).unread
            self.unchecked += filter(None, [unread])

        for project, action in self._actions:
            judge = Judge(project.lessons, skip=call.session.allowed)
            work = checked_changes(project.scope, action.changes)
            self.violations += judge.violations(action._replace(changes=work))
            self.unchecked += judge.troubles
            self._refused = self._refused or _why_refused(project, action.changes)
            if project is own:
                self._files += [change.path for change in action.changes]

    def refusal(self) -> Reply | None:
        """A denial, or a question for the user, if the call may not just run."""
        if self._refused:
            return Reply(block=self._refused)
        binding = [violation for violation in self.violations if violation.lesson.blocks]
        if not binding:
            return None
        if any(violation.lesson.key == HANDOFF_KEY for violation in binding):
            self._call.session.mark_handoff_denied()
        if self._call.client.can_ask and all(violation.asks for violation in binding):
            return Reply(ask=self._tell("This needs your word, by", binding))
        keys = " ".join(dict.fromkeys(violation.lesson.key for violation in binding))
        way_out = f"If it must be done, ask the user. They lift this for a turn with: allow {keys}"
        return Reply(block=self._tell("Denied by", binding) + way_out)

    def warnings(self, only: set[str] | None = None) -> str:
        """What the call goes against, short of a constraint; or `only` some keys of that."""
        weaker = [violation for violation in self.violations if not violation.lesson.blocks]
        if only is not None:
            weaker = [violation for violation in weaker if violation.lesson.key in only]
        return self._tell("This goes against", weaker)

    def note_reads(self) -> None:
        """Remember which of the files that must be read first the call reads."""
        for project, action in self._actions:
            checks = [check for lesson in project.lessons for check in lesson.checks]
            for check in checks if action.tools else ():
                if file := kind_of(check).met_by(check, action):
                    self._call.session.mark_read(project.scope.project, file)

    def files_with_lessons(self) -> list[str]:
        """The files that it changes, if any lesson here has paths."""
        own = self._projects[self._scope.project]
        return self._files if any(lesson.paths for lesson in own.lessons) else []

    def _tell(self, lead: str, found: list[Violation]) -> str:
        first: dict[tuple[str, str], Violation] = {}
        for violation in found:  # the handoff's constraints share a key
            first.setdefault((violation.lesson.key, violation.lesson.rule), violation)
        keys = [key for key, _ in first]
        if not self._call.is_spare:
            journal.note_fired(self._scope.state, self._scope.repo, keys)
            self._call.session.mark_fired(self._scope.project, keys)
        lines = [f"{MARK} {lead} {key}: {each.message}\n" for (key, _), each in first.items()]
        return "".join(lines[:MAX_TOLD])

    def _find_actions(self) -> Iterator[tuple[Project, Action]]:
        event = self._call.event
        if event.command is not None:
            yield from self._shell_actions(read_shell(event.command, str(self._scope.cwd)))
        for path, edit in event.edits:
            for project in self._projects_at(os.path.dirname(path)):
                files = EditedFiles(project.scope, event.kind == AFTER)
                files.edit(path, edit)
                yield project, self._by_agent(project, Action(changes=files.changes()))
        for name, given in event.tools:
            if name == READ:
                project = self._projects_at(os.path.dirname(given))[0]
                tools = reads_in([given], project.scope)
            else:
                project, tools = self._project(self._scope.project), [ToolUse(name, given)]
            yield project, self._by_agent(project, Action(tools=tools))

    def _shell_actions(self, script: Script) -> Iterator[tuple[Project, Action]]:
        folders = {command.cwd for command in script.commands}
        folders |= {os.path.dirname(write.path) for write in script.writes}
        folders |= set(map(os.path.dirname, script.reads))
        homes = {folder: self._projects_at(folder)[0] for folder in folders}
        for project in list(self._projects.values()):
            own = [command for command in script.commands if homes[command.cwd] is project]
            action = shell_action(project.scope, script, own, self._call.event.kind == AFTER)
            yield project, self._by_agent(project, action, script)

    def _by_agent(self, project: Project, action: Action, script: Script | None = None) -> Action:
        around = InProject(project.scope, script, self._call.session)
        return action._replace(by_agent=True, around=around)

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
                kbs = find_kbs(self._call.kb_flag, str(root))
            except Refusal:
                kbs = {}
            # With no team's knowledge base of its own, it has that of the agent's project.
            ours = {kind: kb for kind, kb in self._call.kbs.items() if kind != PROJECT}
            if not kbs and not ours:
                return self._projects.setdefault(
                    root, Project(self._scope._replace(project=root), [])
                )
            scope = scope_with(kbs if TEAM in kbs else kbs | ours, str(root))
            self._projects[root] = Project(scope, ProjectView(scope).enforced)
        return self._projects[root]


def _why_refused(project: Project, changes: Sequence[FileChange]) -> str:
    """The denial for the first change to a file of ours."""
    if not changes:
        return ""
    from team_pitfalls.hook.own_files import why_denied  # loads every client

    has_constraints = any(lesson.blocks for lesson in project.lessons)
    denials = (why_denied(change, project.scope, has_constraints) for change in changes)
    return next(filter(None, denials), "")


def project_of(scope: Scope, folder: str) -> Path | None:
    """The project that holds a folder, as a shell line spells it."""
    known = folder.partition(UNKNOWN)[0]
    if known != folder:
        known = os.path.dirname(known)
    return project_at(scope.cwd / os.path.expanduser(known)) if known else None
