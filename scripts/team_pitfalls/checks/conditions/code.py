"""`--inside` and `--outside`: the code around a match, at any depth."""

from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.condition import Condition, Values, make_field


class Inside(Condition):
    field = make_field("Inside", "PATTERN", "For code: only within code that matches one.")
    needs = "code"

    def is_met(self, values: Values, hit: Hit, action: Action) -> bool:
        return hit.is_inside is None or any(map(hit.is_inside, values))

    def is_at_least_as_broad(self, new: Values, old: Values) -> bool:
        return set(new) >= set(old)


class Outside(Condition):
    field = make_field("Outside", "PATTERN", "For code: not within code that matches any.")
    needs = "code"

    def is_met(self, values: Values, hit: Hit, action: Action) -> bool:
        return hit.is_inside is None or not any(map(hit.is_inside, values))
