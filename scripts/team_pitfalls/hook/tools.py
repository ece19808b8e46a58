"""Judging a tool call before it runs."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress

from team_pitfalls.base.system import is_absolute, plain_path
from team_pitfalls.checks.action import READ, Action, ToolUse
from team_pitfalls.checks.judge import Violation, blocking_first
from team_pitfalls.checks.kinds import kind_of
from team_pitfalls.enforce.actions import checked_changes, commits_or_pushes, reads_in, shell_action
from team_pitfalls.enforce.planned import PlannedFiles
from team_pitfalls.enforce.surroundings import InProject
from team_pitfalls.git.file_change import FileChange
from team_pitfalls.hook.gate.call import Call
from team_pitfalls.hook.gate.gate import paths_in_arguments
from team_pitfalls.hook.projects import Project, Projects
from team_pitfalls.shell.script import Script, read_shell
from team_pitfalls.store.work import WorkLog, is_work

MAX_NAMED_PATHS = 100


class ToolCall:
    """What a call would do in each project, and what that breaks."""

    def __init__(self, call: Call, projects: Projects) -> None:
        self._call = call
        self._projects = projects
        self._scope = projects.own.scope
        self.script = None
        if call.event.command is not None:
            self.script = read_shell(call.event.command, str(self._scope.cwd), call.event.language)
        self._actions = list(self._find_actions())

    @property
    def breaches(self) -> list[Violation]:
        """What has been found so far, in any project."""
        enforcers = [project.enforcer for project in self._projects.met]
        return blocking_first(each for enforcer in enforcers for each in enforcer.breaches)

    def check(self) -> None:
        """Judge what the call plainly does."""
        for project, action in self._actions:
            work = action._replace(changes=checked_changes(project.scope, action.changes))
            enforcer = project.enforcer
            first = len(enforcer.found)
            enforcer.check_new_work(work)
            if any(violation.path for violation in enforcer.found) and self._has_worked_in(project):
                from team_pitfalls.enforce.own_work import OwnWork

                own_work = OwnWork(project.scope, self._call.session)
                found = own_work.without_undoing(enforcer.found[first:], enforcer.judge, work)
                enforcer.found[first:] = found

    def find_carrying_lines(self) -> Iterator[tuple[Project, Action]]:
        """The part of the line in each project where it commits or pushes."""
        for project, action in self._actions:
            can_be_judged = project.scope.project and project.enforcer.judges_commits
            if can_be_judged and any(map(commits_or_pushes, action.commands)):
                yield project, action

    def why_refused(self) -> str:
        """The denial for the first change to a file of ours."""
        for project, action in self._actions:
            if denial := _why_refused(project, action.changes):
                return denial
        return ""

    def note_that_it_runs(self) -> None:
        """Remember what the call reads, and the files that it is about to change."""
        for project, action in self._actions:
            checks = [check for lesson in project.lessons for check in lesson.checks]
            for check in checks if action.tools else ():
                if file := kind_of(check).met_by(check, action):
                    self._call.session.mark_read(project.scope.project, file)
            project.enforcer.remember_allowed(action.changes)
            self._note_versions(project, action.changes)

        for project in self._projects.met:
            if project.gate and project.scope.project and project is not self._projects.own:
                self._call.other_gates[str(project.scope.project)] = project.gate

    def files_with_lessons(self) -> list[str]:
        """The files that it changes in the agent's own project, if any lesson there has paths."""
        own = self._projects.own
        if not any(lesson.paths for lesson in own.lessons):
            return []
        actions = [action for project, action in self._actions if project is own]
        return [change.path for action in actions for change in action.changes]

    def _has_worked_in(self, project: Project) -> bool:
        root = project.scope.project
        return root is not None and bool(WorkLog(self._call.session, root).starts)

    def _note_versions(self, project: Project, changes: Sequence[FileChange]) -> None:
        gate = project.gate
        paths = [change.path for change in changes if is_work(change.path)]
        watched = [path for path in paths if gate and gate.has_cue("watched", path)]
        if watched and project.scope.project:
            from team_pitfalls.enforce.own_work import OwnWork

            OwnWork(project.scope, self._call.session).note_planned(watched)

    def _find_actions(self) -> Iterator[tuple[Project, Action]]:
        event = self._call.event
        if self.script:
            yield from self._shell_actions(self.script)

        # The files of one patch are judged together, since a match may move between them.
        planned: dict[Project, PlannedFiles] = {}
        for path, edit in event.edits:
            for project in self._projects.holding(os.path.dirname(path)):
                planned.setdefault(project, PlannedFiles(project.scope)).edit(path, edit)
        for project, files in planned.items():
            action = Action(changes=files.changes(), by_hand=files.paths_by_hand())
            yield project, self._by_agent(project, action)

        for name, given in event.tools:
            if name == READ:
                project = self._projects.holding(os.path.dirname(given))[0]
                tools = reads_in([given], project.scope)
            else:
                self._meet_projects(paths_in_arguments(given))
                project, tools = self._projects.own, [ToolUse(name, given)]
            yield project, self._by_agent(project, Action(tools=tools))

    def _shell_actions(self, script: Script) -> Iterator[tuple[Project, Action]]:
        folders = {command.cwd for command in script.commands}
        folders |= {os.path.dirname(write.path) for write in script.writes}
        folders |= set(map(os.path.dirname, script.reads))
        homes = {folder: self._projects.holding(folder)[0] for folder in folders}
        for project in self._projects.met:
            own = [command for command in script.commands if homes[command.cwd] is project]
            action = shell_action(project.scope, script, own)
            yield project, self._by_agent(project, action, script)

        # A program may be handed a file in another project, as in `python fix.py ../blog/a.py`.
        named = []
        for command in script.commands:
            words = (plain_path(word.rpartition("=")[2]) for word in command.words[1:])
            outside = (word for word in words if word.startswith(("~", "..")) or is_absolute(word))
            named += [os.path.join(command.cwd, os.path.expanduser(word)) for word in outside]
        self._meet_projects(named[:MAX_NAMED_PATHS])

    def _meet_projects(self, paths: list[str]) -> None:
        """Have the projects that hold some paths watched during the call."""
        for path in paths:
            with suppress(OSError):  # it only looks like a path
                self._projects.holding(path)

    def _by_agent(self, project: Project, action: Action, script: Script | None = None) -> Action:
        around = InProject(project.scope, script, self._call.session)
        return action._replace(by_agent=True, around=around)


def _why_refused(project: Project, changes: Sequence[FileChange]) -> str:
    if not changes:
        return ""
    from team_pitfalls.hook.own_files import why_denied  # loads every client

    has_constraints = any(lesson.blocks for lesson in project.lessons)
    denials = (why_denied(change, project.scope, has_constraints) for change in changes)
    return next(filter(None, denials), "")
