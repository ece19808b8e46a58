"""`--removed`: what goes away, in place of what is added. A kind that takes it looks for that."""

from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.condition import Condition, Values, row


class Removed(Condition):
    field = row("Removed", "", "When the file is deleted or renamed, or there are fewer matches.")
    needs = "removal"
    needs_release_3 = True

    def holds(self, values: Values, hit: Hit, action: Action) -> bool:
        return True
