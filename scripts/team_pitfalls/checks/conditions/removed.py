"""`--removed`: makes a check fire on what is removed instead of what is added.

The kind looks for removals itself, so this condition filters nothing.
"""

from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.condition import Condition, Values, make_field


class Removed(Condition):
    field = make_field(
        "Removed", "", "When the file is deleted or renamed, or there are fewer matches."
    )
    needs = "removal"

    def is_met(self, values: Values, hit: Hit, action: Action) -> bool:
        return True
