"""`--inside` and `--outside`: the code around a match, at any depth."""

from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.condition import Condition, Values, row


class Inside(Condition):
    field = row("Inside", "PATTERN", "For code: only within code that matches one.")
    needs = "code"

    def holds(self, values: Values, hit: Hit, action: Action) -> bool:
        return hit.is_inside is None or any(map(hit.is_inside, values))

    def is_as_wide(self, new: Values, old: Values) -> bool:
        return set(new) >= set(old)


class Outside(Condition):
    field = row("Outside", "PATTERN", "For code: not within code that matches any.")
    needs = "code"

    def holds(self, values: Values, hit: Hit, action: Action) -> bool:
        return hit.is_inside is None or not any(map(hit.is_inside, values))
