"""What the checks still ask of a turn that is about to end, in each project that it changed."""

from pathlib import Path

from team_pitfalls.base.names import MARK
from team_pitfalls.checks.action import Action
from team_pitfalls.checks.judge import Violation
from team_pitfalls.clients.event import Reply
from team_pitfalls.enforce.marks import Marks, can_be_marked, mark
from team_pitfalls.enforce.own_work import OwnWork
from team_pitfalls.enforce.surroundings import InProject
from team_pitfalls.git.branch import find_branch
from team_pitfalls.git.changes import working_tree
from team_pitfalls.hook.gate.call import Call
from team_pitfalls.hook.gate.gate import Gate
from team_pitfalls.hook.projects import Project, Projects
from team_pitfalls.hook.telling import describe, note_fired, notice_of_unchecked, with_full_paths
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.work import WorkLog

_NOT_YOURS = "If a change was not yours, leave it and tell the user.\n"


class UnmetChecks:
    """A breach holds one stop in a conversation, and no later one."""

    def __init__(self, call: Call, scope: Scope, gate: Gate) -> None:
        self._call = call
        projects = Projects(call, scope, gate)
        self._projects = [projects.at(Path(root)) for root in call.changed_projects]
        for project in self._projects:
            self._check(project)

    @property
    def is_binding(self) -> bool:
        """Whether a constraint is broken in a way that has not held a stop yet."""
        found = [violation for project in self._projects for violation in self._not_held(project)]
        return any(violation.lesson.blocks for violation in found)

    def hold(self) -> Reply:
        """Tell the agent."""
        found = []
        for project in self._projects:
            new = self._not_held(project)
            self._log(project).note_held(map(mark, filter(can_be_marked, new)))
            note_fired(self._call, project, new)
            found += with_full_paths(new, project, self._call)
        block = describe(f"{MARK} Before you stop: ", found)
        if any(violation.path for violation in found):
            block += _NOT_YOURS
        return Reply(block=block, notice=notice_of_unchecked(self._call, self._projects))

    def let_go(self) -> Reply:
        """Tell the user. Of a breach in a file, they are told once."""
        found = []
        for project in self._projects:
            breaches = project.enforcer.breaches
            if not self._call.session.held:
                note_fired(self._call, project, self._not_held(project))
            news = [each for each in breaches if self._is_news(each)]
            found += with_full_paths(news, project, self._call)
        unmet = describe("", found).rstrip()
        lead = "team-pitfalls: the turn has ended, but not with these met."
        return Reply(notice=unmet and f"{lead}\n{unmet}")

    def _check(self, project: Project) -> None:
        enforcer, root = project.enforcer, project.scope.require_project()
        own_work = OwnWork(project.scope, self._call.session)
        # What held an earlier turn is settled. What has held this one is now the user's to know.
        settled = [] if self._call.session.held else own_work.log.held
        breaches = [row for row in own_work.log.breaches if row not in settled]
        found = own_work.find_remaining(enforcer.judge, breaches)

        around = InProject(project.scope, session=self._call.session)
        whole = Action(around=around, ends_branch=True, ends_turn=True)
        changed_paths = own_work.log.changed_paths
        for violation in enforcer.judge.violations(whole):
            if violation.path is None or violation.path in changed_paths:
                found.append(violation)
        if any(violation.path for violation in found):
            found = enforcer.excuse_by_trailers(found, find_branch(root, working_tree(root)))
        enforcer.add(found)

    def _not_held(self, project: Project) -> list[Violation]:
        held = Marks(project.scope.project, self._log(project).held)
        return [violation for violation in project.enforcer.breaches if mark(violation) not in held]

    def _is_news(self, violation: Violation) -> bool:
        return not can_be_marked(violation) or self._call.session.is_news(str(mark(violation)))

    def _log(self, project: Project) -> WorkLog:
        return WorkLog(self._call.session, project.scope.require_project())
