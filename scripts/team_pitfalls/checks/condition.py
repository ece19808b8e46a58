"""What narrows a check. A condition is a class in conditions/, and one row of `CONDITIONS`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.kind import Fact
from team_pitfalls.lessons.field import Field

Values = tuple[str, ...]


class Condition(ABC):
    """A filter on a check's hits. It holds if the fact it needs is unknown, as in an example."""

    field: Field  # its label and flag. With no metavar, it is a switch
    needs: Fact

    @abstractmethod
    def is_met(self, values: Values, hit: Hit, action: Action) -> bool:
        """Whether the check fires on a hit. If the fact is unknown, this must be True."""

    def validate(self, values: Values) -> None:  # noqa: B027
        """Raise ValueError for a value that cannot be used."""

    def is_at_least_as_broad(self, new: Values, old: Values) -> bool:
        """Whether it surely holds with new values wherever it did with the old."""
        return set(new) <= set(old)

    def list_globs(self, values: Values) -> Sequence[str]:
        """Its globs, which the cache keeps ready for use."""
        return ()


def make_field(label: str, metavar: str, about: str) -> Field:
    """Build the field of a condition. Its flag and name are derived from its label."""
    flag = "--" + label.lower().replace(" ", "-")
    name = flag[2:].replace("-", "_")
    is_switch = not metavar
    return Field(
        about, label, flag, metavar, code=True, name=name, many=not is_switch, is_switch=is_switch
    )
