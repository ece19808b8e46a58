"""`--on-branch`: the branch that the work is on."""

from fnmatch import fnmatchcase

from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.condition import Condition, Values, make_field


class OnBranch(Condition):
    field = make_field("On branch", "GLOB", "Only on such a branch.")
    needs = "branch"

    def is_met(self, values: Values, hit: Hit, action: Action) -> bool:
        branch = action.around.branch(hit.command)
        if branch is None:
            return True  # The branch is unknown, as in an example.
        if not branch:
            return False  # HEAD is detached.
        return any(fnmatchcase(branch, glob) for glob in values)

    def validate(self, values: Values) -> None:
        for glob in values:
            if glob.startswith("!") or set(glob) & set(" |{^"):
                raise ValueError(f"no branch is called {glob!r}; give each name or glob separately")

    def is_at_least_as_broad(self, new: Values, old: Values) -> bool:
        return set(new) >= set(old)
