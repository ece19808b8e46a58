"""`--or`: what will do in place of the second flag of a pair. The kind itself tries each."""

from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.condition import Condition, Values, row


class Or(Condition):
    field = row("Or", "VALUE", "After --require, --also or --read-first: this will do too.")
    needs = "alternatives"
    needs_release_3 = True

    def holds(self, values: Values, hit: Hit, action: Action) -> bool:
        return True
