"""Validation against a JSON Schema, in words that a person can act on."""

from typing import NamedTuple

from jsonschema import Draft202012Validator, ValidationError

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.text import did_you_mean, join_non_empty, shorten


class Problem(NamedTuple):
    """One way in which a value breaks its schema."""

    field: str
    code: str
    message: str


class Validator:
    """Validates values against a schema. If the schema is for a single field, `name` names it."""

    def __init__(self, schema: Json, name: str = "") -> None:
        self._name = name
        self._validator = Draft202012Validator(schema)

    def find_first_problem(self, value: object) -> Problem | None:
        """Return the first problem with a value, or None if the value is valid."""
        for error in self._validator.iter_errors(value):
            return _explain(error, self._name)
        return None


def _explain(error: ValidationError, name: str) -> Problem:
    names = [part for part in error.path if isinstance(part, str)]
    field = names[-1] if names else name
    value = error.instance
    limit = error.validator_value
    match error.validator, error.schema, value, limit:
        case "maxLength", _, str(), _:
            cause = f"{field} has {len(value):,} characters, over the limit of {limit:,}"
            return Problem(field, "too-long", f"{cause}; shorten it")
        case "additionalProperties", {"properties": dict(known)}, dict(), _:
            field = next(key for key in value if key not in known)
            hint = did_you_mean(field.lower(), known) or f"; the keys are {', '.join(known)}"
            message = f"{shorten(field, 40)!r} is not a known key{hint}"
        case "enum", _, _, list():
            message = f"{field} must be one of: {join_non_empty(', ', limit)}"
        case "pattern", {"description": str(expected)}, _, _:
            message = f"{field} is not valid. {expected}"
        case "type", _, _, _:
            wanted = limit[0] if isinstance(limit, list) else limit
            message = f"{field or 'this'} must be of type {wanted}, not {shorten(repr(value), 40)}"
        case _:
            message = join_non_empty(": ", [field, shorten(error.message, 200)])
    return Problem(field, "schema", message)
