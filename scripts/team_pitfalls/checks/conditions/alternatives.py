"""`--or`: an alternative to `--require`, `--also` or `--read-first`.

The kind tries each alternative itself, so this condition filters nothing.
"""

from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.condition import Condition, Values, make_field


class Or(Condition):
    field = make_field("Or", "VALUE", "After --require, --also or --read-first: this will do too.")
    needs = "alternatives"

    def is_met(self, values: Values, hit: Hit, action: Action) -> bool:
        return True
