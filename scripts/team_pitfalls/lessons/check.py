"""A lesson's check as data. What its kind and its conditions do is in checks/."""

from typing import Annotated, NamedTuple

from team_pitfalls.base.json_object import Json
from team_pitfalls.lessons.field import Field, fields_of

Conditions = tuple[tuple[str, tuple[str, ...]], ...]  # by name, in order; a switch has no values


class Check(NamedTuple):
    """What stops the mistake, with the examples that prove it can."""

    kind: str
    patterns: tuple[str, ...] = ()  # their label and flag are the kind's
    require: Annotated[
        str | None,
        Field("The second of a pair: what must have passed, changed too, or been read.", code=True),
    ] = None  # its label and flag are the kind's too
    catches: Annotated[
        tuple[str, ...],
        Field(
            "An example on which the check must fire.",
            label="Catches",
            flag="--catches",
            metavar="EXAMPLE",
            code=True,
        ),
    ] = ()
    allows: Annotated[
        tuple[str, ...],
        Field(
            "An example on which the check must not fire.",
            label="Allows",
            flag="--allows",
            metavar="EXAMPLE",
            code=True,
        ),
    ] = ()
    lang: Annotated[
        str | None,
        Field(
            "The language of the code.", "Language", "--lang", "L", normalise=str.lower, is_new=True
        ),
    ] = None
    at_stop: Annotated[
        bool,
        Field(
            "A turn that changed files waits for --require.",
            label="Before stop",
            flag="--before-stop",
            is_new=True,
        ),
    ] = False
    ask: Annotated[
        bool,
        Field("Ask the user, in place of a flat block.", label="Ask", flag="--ask", is_new=True),
    ] = False
    conditions: Conditions = ()

    def values_of(self, condition: str) -> tuple[str, ...]:
        """What a condition is given; nothing if the check does not have it."""
        return dict(self.conditions).get(condition, ())

    @property
    def alternatives(self) -> tuple[str, ...]:
        """The second of its pair, and whatever else will do."""
        return self.require or "", *self.values_of("or")

    def has(self, condition: str) -> bool:
        return condition in dict(self.conditions)

    def to_json(self) -> Json:
        """The check as `show --json` prints it."""
        data: Json = {}
        for name, value in self._asdict().items():
            if isinstance(value, tuple):
                data[name] = list(value)
            elif value:
                data[name] = value
        for name, values in data.pop("conditions"):
            is_one_glob = len(values) == 1 and name in _MOSTLY_ONE
            data[name] = values[0] if is_one_glob else list(values) or True
        return data


# What a check has beside its kind, its patterns and its conditions.
CHECK_PARTS = fields_of(Check)
_MOSTLY_ONE = "on_branch", "in", "if_changed"
