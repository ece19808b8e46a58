"""The table of conditions, by the key that each has in JSON."""

from collections.abc import Mapping

from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.condition import Condition
from team_pitfalls.checks.conditions.alternatives import Or
from team_pitfalls.checks.conditions.branch import OnBranch
from team_pitfalls.checks.conditions.by_hand import ByHand
from team_pitfalls.checks.conditions.changed import IfChanged
from team_pitfalls.checks.conditions.code import Inside, Outside
from team_pitfalls.checks.conditions.folder import InFolder
from team_pitfalls.checks.conditions.new import IsNew
from team_pitfalls.checks.conditions.regex import Matching, Unless
from team_pitfalls.checks.conditions.removed import Removed
from team_pitfalls.lessons.check import Check, Conditions

CONDITIONS: dict[str, Condition] = {
    "or": Or(),
    "matching": Matching(),
    "unless": Unless(),
    "inside": Inside(),
    "outside": Outside(),
    "on_branch": OnBranch(),
    "new": IsNew(),
    "removed": Removed(),
    "by_hand": ByHand(),
    "in": InFolder(),
    "if_changed": IfChanged(),
}


def parse_conditions(parts: Mapping[str, object]) -> Conditions:
    """Pick the conditions out of a check's parts. Each value is a switch, a string or a tuple."""
    conditions = []
    for name in CONDITIONS:
        value = parts.get(name)
        if not value:
            continue
        if isinstance(value, tuple):
            conditions.append((name, value))
        elif isinstance(value, str):
            conditions.append((name, (value,)))
        else:
            conditions.append((name, ()))
    return tuple(conditions)


def meets_conditions(check: Check, hit: Hit, action: Action) -> bool:
    """Whether a check fires on a hit."""
    return all(CONDITIONS[name].is_met(values, hit, action) for name, values in check.conditions)
