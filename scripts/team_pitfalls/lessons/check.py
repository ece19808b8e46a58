"""A lesson's check as data. What each kind of check does is in checks/kinds/."""

from typing import Annotated, NamedTuple

from team_pitfalls.base.json_object import Json
from team_pitfalls.lessons.field import Field, fields_of


class Check(NamedTuple):
    """What stops the mistake, with the examples that prove it can."""

    kind: str
    patterns: tuple[str, ...] = ()  # their label and flag are the kind's
    require: Annotated[
        str | None,
        Field(
            "What must have passed on the files as they are.",
            label="Require",
            flag="--require",
            metavar="CMD",
            code=True,
        ),
    ] = None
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

    def to_json(self) -> Json:
        """The check as `show --json` prints it."""
        data: Json = {}
        for name, value in self._asdict().items():
            if isinstance(value, tuple):
                data[name] = list(value)
            elif value is not None:
                data[name] = value
        return data


# What a check has beside its kind and patterns.
CHECK_PARTS = fields_of(Check)
