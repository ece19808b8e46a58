"""`--if-changed`: what the branch has changed."""

from team_pitfalls.base import globs
from team_pitfalls.checks.action import Action, Hit, changed_files
from team_pitfalls.checks.condition import Condition, Values, make_field


class IfChanged(Condition):
    field = make_field(
        "If changed", "GLOB", "For evidence: only if the branch has changed such a file."
    )
    needs = "branch changes"

    def is_met(self, values: Values, hit: Hit, action: Action) -> bool:
        changes = action.around.branch_changes()
        return changes is None or any(changed_files(values, changes))

    def validate(self, values: Values) -> None:
        globs.require_usable(values)

    def is_at_least_as_broad(self, new: Values, old: Values) -> bool:
        return globs.surely_covers(new, old)

    def list_globs(self, values: Values) -> Values:
        return values
