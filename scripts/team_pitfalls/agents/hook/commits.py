"""An agent's commits and pushes: checking their contents, and which trailers they may have."""

from team_pitfalls.agents.hook.gate.call import Call
from team_pitfalls.agents.hook.messages import advise_trailers
from team_pitfalls.agents.hook.projects import Project
from team_pitfalls.agents.hook.tools import ToolCall
from team_pitfalls.checks.waivers import WAIVER_PREFIX
from team_pitfalls.enforce.enforcer import SKIP_TRAILER, Enforcer
from team_pitfalls.enforce.git_simulator import GitLineSimulator
from team_pitfalls.enforce.marks import Mark
from team_pitfalls.enforce.watch.own_work import OwnWork
from team_pitfalls.git.branch import find_branch
from team_pitfalls.git.changes import Tree


class CommitsOfCall:
    """The commits and pushes of one shell line."""

    def __init__(self, call: Call, tool: ToolCall) -> None:
        self._call = call
        self._tool = tool
        self._committed: dict[Project, Tree | None] = {}

    def check(self) -> None:
        """Check each commit and push against the lessons of its own project."""
        for project, action in self._tool.find_commits_and_pushes():
            if self._tool.script:
                line = GitLineSimulator(project.enforcer, self._tool.script)
                line.check(action.commands)
                self._committed[project] = line.committed
                self._check_own_waivers(project, line.committed)

    def find_earned_trailers(self) -> set[str]:
        """Find the keys for which a trailer would excuse nothing but what the user has allowed."""
        earned = set()
        for project, tree in self._committed.items():
            project.enforcer.remember_allowed()
            if tree:
                # A new enforcer lacks this turn's exceptions, and knows only the stored allowances.
                enforcer = Enforcer(project.scope, project.lessons)
                enforcer.check_branch(find_branch(project.scope.require_project(), tree))
                broken = {violation.lesson.key for violation in enforcer.breaches}
                earned |= enforcer.allowances.keys - broken
        return earned

    def advise_trailers(self) -> str:
        """Return advice for a commit or a push that would pass here but fail in CI."""
        line = self._call.event.command or ""
        if SKIP_TRAILER.lower() in line.lower():
            return ""
        allowed_lessons = []
        for project in self._committed:
            for violation in project.enforcer.excused:
                if violation.excused_by == "user":
                    allowed_lessons.append(violation.lesson)
        return advise_trailers(allowed_lessons)

    def _check_own_waivers(self, project: Project, tree: Tree | None) -> None:
        """Report the waivers that the agent has added without permission.

        Any other waiver excuses its line in any commit.
        """
        if tree:
            own_work = OwnWork(project.scope, self._call.session)
            marks = [
                row
                for row in own_work.log.breaches
                if Mark(*row).identity.startswith(WAIVER_PREFIX)
            ]
            waivers = own_work.find_remaining(project.enforcer.judge, marks)
            project.enforcer.add(waiver for waiver in waivers if waiver.path in tree.files)
