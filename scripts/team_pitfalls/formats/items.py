"""Building a lesson from the labelled list items under its heading."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from team_pitfalls.base import markup
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import did_you_mean, join_present
from team_pitfalls.checks.kinds import KINDS
from team_pitfalls.lessons.check import CHECK_PARTS, Check
from team_pitfalls.lessons.field import Field
from team_pitfalls.lessons.lesson import FIELDS, Lesson, Repo, default_level
from team_pitfalls.lessons.sighting import Sighting, in_order, normal_time

Report = Callable[[int, str, str], None]  # takes a fault's line, code and message

# The patterns of a check stand under the label of its kind.
_PATTERNS = tuple(
    Field(kind.about, kind.label, code=True, name=name, many=True) for name, kind in KINDS.items()
)
_OF_A_CHECK = _PATTERNS + CHECK_PARTS
_SEEN = Field("A sighting.", "Seen", name="seen", many=True)
LABELS = {field.label.lower(): field for field in (*FIELDS, *_OF_A_CHECK, _SEEN) if field.label}

_SPAN = re.compile(markup.SPAN)
# 2026-12-01T09:30:12Z in `task`: a note
_SIGHTING = re.compile(
    r"(?P<at>\S+?(?: \d\d:\S+?)?)"
    rf"(?: +in +(?:{markup.SPAN}|(?P<task>[^`:]+)))?(?:: +(?P<note>.*))?"
)


class Item(NamedTuple):
    """One `- **Label:** text` item. `below` is a fenced or indented value under it."""

    line: int
    label: str
    text: str
    below: str | None
    source: str


def build_lesson(key: str, repo: Repo, rule: str, items: list[Item], report: Report) -> Lesson:
    """The lesson that the items describe. Raises a Refusal at a value that cannot be read."""
    labelled = [(item, _field_of(item)) for item in items]
    kinds = sorted({field.name for _, field in labelled if field in _PATTERNS})
    own: dict[str, Any] = {}
    of_check: dict[str, Any] = {}
    unknown = []
    for item, field in labelled:
        if field is None:
            hint = did_you_mean(item.label.capitalize(), map(str.capitalize, LABELS))
            report(item.line, "unknown-field", f'"{item.label}" is not a field{hint}')
            unknown.append(item.source)
        elif field not in _OF_A_CHECK:
            _take(own, field, item)
        elif kinds:
            _take(of_check, field, item)
        else:
            report(item.line, "unknown-field", f'"{item.label}" belongs to no known kind of check')
            unknown.append(item.source)
    if len(kinds) > 1:
        said = f"an entry has one kind of check, not {' and '.join(kinds)}; split it"
        raise Refusal("schema", said, line=items[0].line)
    seen = in_order(own.pop("seen", ()))
    values = _settled(own)
    if kinds:
        parts = _settled(of_check)
        values["check"] = Check(kinds[0], parts.pop(kinds[0], ()), **parts)
    values.setdefault("level", default_level(values.get("type", "rule")))
    return Lesson(key, repo, rule, seen=seen, unknown=tuple(unknown), **values)


def _field_of(item: Item) -> Field | None:
    label = item.label.lower()
    return LABELS.get(label) or LABELS.get(re.sub(r"[\s_-]+", " ", label))


def _take(values: dict[str, Any], field: Field, item: Item) -> None:
    if field.name in values and not field.many:
        said = f'"{field.label}" is given twice, as after a union merge; keep one'
        raise Refusal("doubled-field", said, line=item.line)
    try:
        if field.many:
            values.setdefault(field.name, []).extend(_values(field, item))
        else:
            values[field.name] = _value(field, item)
    except (ValueError, Refusal) as error:
        raise Refusal("schema", f"{field.label}: {error}", line=item.line) from None


def _settled(values: dict[str, Any]) -> dict[str, Any]:
    """The values that are not empty, with each item of a list once."""
    settled = {}
    for name, value in values.items():
        if value:
            settled[name] = tuple(dict.fromkeys(value)) if isinstance(value, list) else value
    return settled


def _value(field: Field, item: Item) -> str:
    if item.below is not None:
        return f"{item.text}\n{item.below}" if item.text else item.below
    text = item.text
    if field.choices:
        text = text.strip("`").lower()
        if text not in field.choices:
            raise ValueError(f'"{item.text[:40]}" is not one of {", ".join(field.choices)}')
    elif field.code and text.startswith("`"):
        span = _SPAN.match(text)
        if span is None:
            raise ValueError("its code span is not closed")
        if span.end() == len(text):
            text = markup.from_span(span)
    return field.normalise(text) if field.normalise else text


def _values(field: Field, item: Item) -> list[Any]:
    if field is _SEEN:
        return [_sighting(item)]
    only_spans = item.below is None and not _SPAN.sub("", item.text).strip(", ，、")
    if only_spans:
        return markup.spans(item.text)
    is_fenced = item.below is not None and "```" in item.source
    if is_fenced or field in _OF_A_CHECK:  # a comma in a pattern or an example divides nothing
        return [_value(field, item)]
    # A person typed them, with commas or as a nested list.
    typed = re.split(r"[,，、]|\n(?:[-*+] )?", f"{item.text}\n{item.below or ''}")
    words = [word.strip("` \t") for word in typed]
    return [word for word in words if word]


def _sighting(item: Item) -> Sighting:
    found = _SIGHTING.fullmatch(item.text)
    if not found:
        raise ValueError("write it as 2026-12-01T09:30:12Z in `task`")
    task = markup.from_span(found) if found["code"] else found["task"]
    note = join_present("\n", [found["note"], item.below])
    return Sighting(normal_time(found["at"]), task, note or None)
