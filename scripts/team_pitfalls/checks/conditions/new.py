"""`--new`: a file that is created, or renamed to its path."""

from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.condition import Condition, Values, make_field


class IsNew(Condition):
    field = make_field("New", "", "For a path or --changing: only when the file is created.")
    needs = "creation"

    def is_met(self, values: Values, hit: Hit, action: Action) -> bool:
        return hit.change is None or hit.change.is_created
