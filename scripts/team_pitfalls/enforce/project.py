"""A repo's lessons, together with the task that is under way in its project."""

from team_pitfalls.base.fault import Fault
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.knowledge.handoff.read import load_handoff
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.layers.view import View
from team_pitfalls.lessons.lesson import Lesson


class ProjectView(View):
    """A view that knows the project's handoff."""

    def __init__(self, scope: Scope, every_layer: bool = False) -> None:
        super().__init__(scope, every_layer)
        self.handoff = None
        try:
            self.handoff = load_handoff(scope)
        except Refusal as refusal:
            self.faults.append(Fault.from_refusal(refusal))

    @property
    def enforced(self) -> list[Lesson]:
        """The handoff's constraints, then the lessons in force."""
        if not self.handoff:
            return self.in_force
        return self.handoff.guards(self.scope.repo) + self.in_force

    def format_handoff_intro(self) -> str:
        """What the pre-check starts with while a task is under way."""
        if not self.handoff:
            return ""
        return self.handoff.format_precheck_intro(self.scope.require_project())
