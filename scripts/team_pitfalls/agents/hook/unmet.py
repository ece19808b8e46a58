"""The checks that are still unmet at the end of a turn, in each project that the turn changed."""

from pathlib import Path

from team_pitfalls.agents.clients.event import Reply
from team_pitfalls.agents.hook.gate.call import Call
from team_pitfalls.agents.hook.gate.gate import Gate
from team_pitfalls.agents.hook.messages import (
    describe,
    describe_unchecked,
    note_fired,
    qualify_paths,
)
from team_pitfalls.agents.hook.projects import Project, Projects
from team_pitfalls.base.names import MARK
from team_pitfalls.checks.action import Action
from team_pitfalls.checks.judge import Violation
from team_pitfalls.enforce.marks import Marks, can_be_marked, mark
from team_pitfalls.enforce.project_context import ProjectContext
from team_pitfalls.enforce.watch.own_work import OwnWork
from team_pitfalls.git.branch import find_branch
from team_pitfalls.git.changes import read_working_tree
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.state.work import WorkLog

_NOT_YOURS = "If a change was not yours, leave it and tell the user.\n"


class UnmetChecks:
    """The violations left at a stop. Each can block the stop only once in a conversation."""

    def __init__(self, call: Call, scope: Scope, gate: Gate) -> None:
        self._call = call
        self._scope = scope
        projects = Projects(call, scope, gate)
        self._projects = [projects.open_root(Path(root)) for root in call.changed_projects]
        for project in self._projects:
            self._check(project)

    @property
    def has_new_blocking_violation(self) -> bool:
        """Whether a constraint is broken in a way that has not blocked a stop yet."""
        violations = []
        for project in self._projects:
            violations += self._find_not_yet_held(project)
        return any(violation.lesson.blocks for violation in violations)

    def hold(self) -> Reply:
        """Block the stop, and tell the agent what to fix."""
        violations = []
        for project in self._projects:
            new_violations = self._find_not_yet_held(project)
            marks = (mark(violation) for violation in new_violations if can_be_marked(violation))
            self._open_work_log(project).note_held(marks)
            note_fired(self._call, project, new_violations)
            violations += qualify_paths(new_violations, project, self._call)
        block = describe(f"{MARK} Before you stop: ", violations, self._scope)
        if any(violation.path for violation in violations):
            block += _NOT_YOURS
        return Reply(block=block, notice=describe_unchecked(self._call, self._projects))

    def allow_stop(self) -> Reply:
        """Let the turn end, and tell the user. A violation in a file is reported only once."""
        violations = []
        for project in self._projects:
            breaches = project.enforcer.breaches
            if not self._call.session.held:
                note_fired(self._call, project, self._find_not_yet_held(project))
            unreported = [violation for violation in breaches if self._is_unreported(violation)]
            violations += qualify_paths(unreported, project, self._call)
        unmet = describe("", violations, self._scope).rstrip()
        if not unmet:
            return Reply()
        header = "team-pitfalls: the turn has ended, but not with these met."
        return Reply(notice=f"{header}\n{unmet}")

    def _check(self, project: Project) -> None:
        enforcer = project.enforcer
        root = project.scope.require_project()
        own_work = OwnWork(project.scope, self._call.session)
        # A violation that blocked the stop of an earlier turn is settled. But once this turn's stop
        # has been blocked, all of them are checked again so that the user can be told.
        settled = [] if self._call.session.held else own_work.log.held
        breaches = [row for row in own_work.log.breaches if row not in settled]
        violations = own_work.find_remaining(enforcer.judge, breaches)

        context = ProjectContext(project.scope, session=self._call.session)
        end_of_turn = Action(context=context, ends_branch=True, ends_turn=True)
        changed_paths = own_work.log.changed_paths
        for violation in enforcer.judge.violations(end_of_turn):
            if violation.path is None or violation.path in changed_paths:
                violations.append(violation)
        if any(violation.path for violation in violations):
            branch = find_branch(root, read_working_tree(root))
            violations = enforcer.excuse_by_trailers(violations, branch)
        enforcer.add(violations)

    def _find_not_yet_held(self, project: Project) -> list[Violation]:
        """List the violations that have not blocked a stop before."""
        held = Marks(project.scope.project, self._open_work_log(project).held)
        return [violation for violation in project.enforcer.breaches if mark(violation) not in held]

    def _is_unreported(self, violation: Violation) -> bool:
        if not can_be_marked(violation):
            return True
        return self._call.session.mark_told_if_new(str(mark(violation)))

    def _open_work_log(self, project: Project) -> WorkLog:
        return WorkLog(self._call.session, project.scope.require_project())
