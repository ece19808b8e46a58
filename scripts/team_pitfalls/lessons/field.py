"""What is known about a field, from which its flag, label, schema and merging follow."""

from collections.abc import Callable
from typing import Literal, NamedTuple, get_args

# How two people's changes to a field combine.
Merging = Literal[
    "whole",  # they do not: that is a conflict
    "items",  # what either added, less what either removed
    "scope",  # as items, but none may be left, since that would mean everywhere
    "latest",  # the later time
    "retirement",  # with the other fields of this kind, as one value
    "counted",  # as items, of which there may be several alike
    "checks",  # as items, unless both changed the same one
]
# The columns of the word index. Each item of a "phrase" is also scored as a unit.
Ranking = Literal["labels", "rule", "why", "phrase"]


class Field(NamedTuple):
    """One row of a table of fields."""

    about: str  # for `--help` and the schemas
    label: str | None = None  # of its list item in Markdown
    flag: str | None = None
    metavar: str = "TEXT"
    content: bool = True  # a user sets it; the others record what happened to the lesson
    code: bool = False  # it is written as a code span
    choices: tuple[str, ...] = ()
    unsaid: str | None = None  # the value that Markdown leaves out
    limit: int = 10_000  # characters
    normalise: Callable[[str], str] | None = None  # raises for what is no such value
    merging: Merging = "whole"
    ranking: Ranking | None = None
    is_new: bool = False  # release 3ee14c9 does not know it
    # These follow from the declaration that the row stands in.
    name: str = ""
    many: bool = False
    is_switch: bool = False


def fields_of(record: type) -> tuple[Field, ...]:
    """The table of a class whose attributes are declared as `Annotated[type, Field(…)]`."""
    table = []
    for name, annotation in record.__annotations__.items():
        match get_args(annotation):
            case value_type, Field() as field:
                is_list = getattr(value_type, "__origin__", None) is tuple
                table.append(field._replace(name=name, many=is_list, is_switch=value_type is bool))
    return tuple(table)
