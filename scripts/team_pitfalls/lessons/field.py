"""The description of a field, from which its flag, label, schema and merging are derived."""

from collections.abc import Callable
from typing import Literal, NamedTuple, get_args

# How two people's changes to a field combine.
Merging = Literal[
    "whole",  # They do not combine, so two different changes are a conflict.
    "items",  # Keep what either person added, and drop what either removed.
    "scope",  # Like "items", but the result must not be empty, which would mean "everywhere".
    "latest",  # The later time wins.
    "retirement",  # All fields of this kind are merged together, as one value.
    "counted",  # Like "items", but equal items may occur several times.
    "checks",  # Like "items", unless both people changed the same check.
]
# The columns of the word index.
Ranking = Literal["labels", "rule", "why", "phrase"]


class Field(NamedTuple):
    """The description of one field of a lesson or a check."""

    about: str  # The help text, for `--help` and the schemas.
    label: str | None = None  # The label of the field's list item in Markdown.
    flag: str | None = None
    metavar: str = "TEXT"
    content: bool = True  # True if a user sets it; False if it records what happened to the lesson.
    code: bool = False  # True if Markdown has it as a code span.
    choices: tuple[str, ...] = ()
    unsaid: str | None = None  # When the field has this value, Markdown omits the field.
    limit: int = 10_000  # The maximum length, in characters.
    normalise: Callable[[str], str] | None = None  # This raises an error for an invalid value.
    merging: Merging = "whole"
    ranking: Ranking | None = None
    is_example: bool = False  # True if it only tests a check, and does not change what that does.
    # `collect_fields` fills these in from the attribute's name and type.
    name: str = ""
    many: bool = False
    is_switch: bool = False


def collect_fields(record: type) -> tuple[Field, ...]:
    """Collect the `Field` of each attribute that a class declares as `Annotated[type, Field]`."""
    table = []
    for name, annotation in record.__annotations__.items():
        match get_args(annotation):
            case value_type, Field() as field:
                is_list = getattr(value_type, "__origin__", None) is tuple
                table.append(field._replace(name=name, many=is_list, is_switch=value_type is bool))
    return tuple(table)
