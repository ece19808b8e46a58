"""The JSON Schemas of a lesson and of a plan's line, which follow from the table of fields.

`make docs` writes them to templates/, for other programs.
"""

from team_pitfalls.base.json_object import Json
from team_pitfalls.checks.conditions import CONDITIONS
from team_pitfalls.checks.kinds import KINDS
from team_pitfalls.lessons.check import CHECK_PARTS
from team_pitfalls.lessons.field import Field
from team_pitfalls.lessons.key import MAX_KEY
from team_pitfalls.lessons.lesson import CONTENT, FIELDS
from team_pitfalls.lessons.repo import MAX_NAME_BYTES

_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_TASK = {
    "description": "One line that names the task.",
    "type": ["string", "null"],
    "maxLength": 10_000,
    "pattern": r"^[^\n]*\S[^\n]*(?!\n)$",
}
_NOTE = Field("What happened that time. Never loaded or ranked.")
_AT = Field("When it was seen, in ISO 8601. The default is now; null records no sighting.")
# The parts of a check that `unset` can take out.
UNSET_PARTS = (*CONDITIONS, *(part.name for part in CHECK_PARTS if part.is_switch))
_PATTERNS = Field("Command patterns, globs or regexes, by kind.", many=True)


def lesson_schema() -> Json:
    """A lesson, as `pitfalls show --json` prints it."""
    sighting = {
        "type": "object",
        "required": ["at"],
        "properties": {"at": {"type": "string"}, "task": _TASK, "note": _describe_value(_NOTE)},
    }
    return {
        "$schema": _DIALECT,
        "title": "A lesson, as `pitfalls show --json` prints it",
        "type": "object",
        "required": ["key", "rule"],
        "properties": {
            **_describe_fields(),
            "seen": {"type": "array", "items": sighting},
            "count": {"type": "integer"},
            "stored_in": {"enum": ["project", "team", "personal"]},
        },
    }


def plan_schema() -> Json:
    """One line of a plan."""
    fields = _describe_fields()
    clearable_names = [name for name in CONTENT if name != "rule"] + ["check", *UNSET_PARTS]
    return {
        "$schema": _DIALECT,
        "title": "One line of a plan for `pitfalls apply`",
        "type": "object",
        "required": ["key"],
        "additionalProperties": False,
        "properties": {
            "op": {"description": "The default is add.", "enum": ["add", "update", "retire"]},
            **{name: fields[name] for name in ("key", "repo", *CONTENT, "check", "reason", "into")},
            "task": _TASK,
            "note": _describe_value(_NOTE),
            "at": _describe_value(_AT),
            "unset": {
                "description": "For update: fields to clear.",
                "type": "array",
                "items": {"enum": clearable_names},
            },
            "restore": {
                "description": "For update: bring a retired lesson back.",
                "type": "boolean",
            },
            "add_check": {
                "description": "For update: `check` is one more, and changes none.",
                "type": "boolean",
            },
            "delete": {"description": "For retire: erase the lesson.", "type": "boolean"},
        },
    }


def _describe_fields() -> Json:
    """Return the schema of each field of a lesson, by name."""
    key = {"description": "The Pattern-Key, area.symptom.", "type": "string", "maxLength": MAX_KEY}
    repo = Field("The repo's name, or null for the general layer.", limit=MAX_NAME_BYTES)
    properties = {"key": key, "repo": _describe_value(repo)}
    for field in FIELDS:
        if field.name == "checks":
            properties["check"] = _describe_check(
                "The first of its checks. In a plan, only the parts given."
            )
            properties["checks"] = {
                "type": ["array", "null"],
                "items": _describe_check(field.about),
            }
        elif field.label or field.content:
            properties[field.name] = _describe_value(field)
    return properties


def _describe_check(about: str) -> Json:
    return {
        "description": about,
        "type": ["object", "null"],
        "additionalProperties": False,
        "properties": {
            "kind": {"enum": list(KINDS)},
            "patterns": _describe_value(_PATTERNS),
            **{part.name: _describe_value(part) for part in CHECK_PARTS},
            **{
                name: _describe_condition(condition.field) for name, condition in CONDITIONS.items()
            },
        },
    }


def _describe_condition(field: Field) -> Json:
    """Return a condition's schema. Unless it is a switch, it takes one string or a list."""
    if field.is_switch:
        return _describe_value(field)
    return _describe_value(field) | {"type": ["array", "string", "null"], "maxLength": field.limit}


def _describe_value(field: Field) -> Json:
    if field.is_switch:
        return {"description": field.about, "type": ["boolean", "null"]}
    if field.choices:
        return {"description": field.about, "enum": [*field.choices, None]}
    if not field.many:
        return {"description": field.about, "type": ["string", "null"], "maxLength": field.limit}
    item = {
        "description": "It must not be blank.",
        "type": "string",
        "maxLength": field.limit,
        "pattern": r"\S",
    }
    return {"description": field.about, "type": ["array", "null"], "items": item}
