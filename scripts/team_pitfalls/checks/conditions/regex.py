"""`--matching` and `--unless`: regexes that the subject of a hit must have, or lack."""

from team_pitfalls.base import regexes
from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.condition import Condition, Values, make_field


class Matching(Condition):
    field = make_field("Matching", "REGEX", "Only if the subject matches each.")
    needs = "subject"

    def is_met(self, values: Values, hit: Hit, action: Action) -> bool:
        return hit.subject is None or all(_matches_subject(regex, hit) for regex in values)

    def validate(self, values: Values) -> None:
        for regex in values:
            regexes.compile_regex(regex)


class Unless(Matching):
    field = make_field("Unless", "REGEX", "Only if the subject matches none.")

    def is_met(self, values: Values, hit: Hit, action: Action) -> bool:
        return not any(_matches_subject(regex, hit) for regex in values)


def _matches_subject(regex: str, hit: Hit) -> bool:
    return any(regexes.search(regex, text) for text in hit.subject or ())
