"""`--by-hand`: an agent's own edit of a file that a generator may change."""

from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.condition import Condition, Values, make_field


class ByHand(Condition):
    field = make_field(
        "By hand", "", "For a path: only an agent's own edit. A generator may change it."
    )
    needs = "hand"

    def is_met(self, values: Values, hit: Hit, action: Action) -> bool:
        return hit.path in action.by_hand
