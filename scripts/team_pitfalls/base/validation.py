"""Validation against the JSON Schemas in templates/, in words that a person can act on."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

from jsonschema import Draft202012Validator, ValidationError

from team_pitfalls.base.text import did_you_mean, shorten
from team_pitfalls.store.finding import shipped


class Problem(NamedTuple):
    """The first way in which a value breaks its schema."""

    field: str
    code: str
    message: str


def problem(schema: str, value: object) -> Problem | None:
    """What is wrong with a lesson, a plan's line or the settings."""
    error = next(_validator(schema).iter_errors(value), None)
    return _explain(error) if error else None


def _explain(error: ValidationError) -> Problem:
    field = next((part for part in reversed(error.path) if isinstance(part, str)), "")
    limit, value = error.validator_value, error.instance
    match error.validator, error.schema, value, limit:
        case "maxLength", _, str(), _:
            said = f"{field} has {len(value):,} characters, over the limit of {limit:,}; shorten it"
            return Problem(field, "too-long", said)
        case "additionalProperties", {"properties": dict(known)}, dict(), _:
            field = next(name for name in value if name not in known)
            hint = did_you_mean(field.lower(), known) or f"; the keys are {', '.join(known)}"
            said = f"{shorten(field, 40)!r} is not a known key{hint}"
        case "enum", _, _, list():
            said = f"{field} must be one of: {', '.join(filter(None, limit))}"
        case "pattern", {"description": str(expected)}, _, _:
            said = f"{field} is not valid. {expected}"
        case "type", _, _, _:
            type = limit[0] if isinstance(limit, list) else limit
            said = f"{field or 'this'} must be of type {type}, not {shorten(repr(value), 40)}"
        case _:
            said = f"{field}: {shorten(error.message, 200)}".removeprefix(": ")
    return Problem(field, "schema", said)


@cache
def _validator(name: str) -> Draft202012Validator:
    source = Path(shipped(f"templates/{name}.schema.json")).read_bytes()
    return Draft202012Validator(json.loads(source))
