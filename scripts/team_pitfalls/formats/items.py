"""Building a lesson from the labelled list items under its heading."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from team_pitfalls.base import markup
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import did_you_mean
from team_pitfalls.lessons.key import parse_key
from team_pitfalls.lessons.lesson import (
    CHECK_LABELS,
    FIELDS,
    Check,
    Field,
    Lesson,
    Sighting,
    default_level,
    format_time,
    in_order,
    parse_time,
)

Report = Callable[[int, str, str], None]  # line, code, message

_CHECK_PARTS = (
    *(Field(kind, label, code=True, many=True) for kind, label in CHECK_LABELS.items()),
    Field("require", "Require", code=True),
    Field("catches", "Catches", code=True, many=True),
    Field("allows", "Allows", code=True, many=True),
)
_SEEN = Field("seen", "Seen", many=True)
LABELS = {field.label.lower(): field for field in (*FIELDS, *_CHECK_PARTS, _SEEN)}
_SPAN = re.compile(markup.SPAN)
_SIGHTING = re.compile(
    r"(?P<at>\S+?(?: \d\d:\S+?)?)"
    rf"(?: +in +(?:{markup.SPAN}|(?P<task>[^`:]+)))?(?:: +(?P<note>.*))?"
)


class Item(NamedTuple):
    """One `- **Label:** text` item. `block` is a fenced or indented value below it."""

    line: int
    label: str
    text: str
    block: str | None
    source: str


def build_lesson(
    key: str, repo: str | None, rule: str, items: list[Item], report: Report
) -> Lesson:
    """The lesson that the items describe. Raises a Refusal at a value that cannot be read."""
    fields = [LABELS.get(re.sub(r"[\s_-]+", " ", item.label.lower())) for item in items]
    kinds = sorted({field.name for field in fields if field and field.name in CHECK_LABELS})
    values: dict[str, Any] = {}
    unknown = []
    for item, field in zip(items, fields, strict=True):
        if field is None or (field in _CHECK_PARTS and not kinds):
            unknown.append(item.source)
            hint = did_you_mean(item.label.capitalize(), (f.label for f in LABELS.values()))
            cause = "belongs to no known kind of check" if field else f"is not a field{hint}"
            report(item.line, "unknown-field", f'"{item.label}" {cause}')
            continue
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
    if len(kinds) > 1:
        said = f"an entry has one kind of check, not {' and '.join(kinds)}; split it"
        raise Refusal("schema", said, line=items[0].line)
    seen = in_order(values.pop("seen", ()))
    values = {k: tuple(dict.fromkeys(v)) if type(v) is list else v for k, v in values.items() if v}
    if kinds:
        parts = (values.pop(name, ()) for name in (kinds[0], "catches", "allows"))
        values["check"] = Check._make([kinds[0], *parts, values.pop("require", None)])
    values.setdefault("level", default_level(values.get("type", "rule")))
    return Lesson(key, repo, rule, seen=seen, unknown=tuple(unknown), **values)


def _value(field: Field, item: Item) -> str:
    if item.block is not None:
        return f"{item.text}\n{item.block}" if item.text else item.block
    text = item.text
    if field.choices:
        text = text.strip("`").lower()
        if text not in field.choices:
            raise ValueError(f'"{item.text[:40]}" is not one of {", ".join(field.choices)}')
    elif field.code and (found := _SPAN.match(text)) and found.end() == len(text):
        text = markup.from_span(found)
    elif field.code and text.startswith("`") and not _SPAN.match(text):
        raise ValueError("its code span is not closed")
    if field.name == "promoted":
        return format_time(parse_time(text))
    return parse_key(text) if field.name == "into" else text


def _values(field: Field, item: Item) -> list[Any]:
    if field is _SEEN:
        return [_sighting(item)]
    if item.block is None and not _SPAN.sub("", item.text).strip(", ，、"):
        return markup.spans(item.text)
    if field in _CHECK_PARTS or (item.block is not None and "```" in item.source):
        return [_value(field, item)]
    typed = re.split(r"[,，、]|\n(?:[-*+] )?", f"{item.text}\n{item.block or ''}")
    return list(filter(None, (word.strip("` \t") for word in typed)))


def _sighting(item: Item) -> Sighting:
    found = _SIGHTING.fullmatch(item.text)
    if not found:
        raise ValueError("write it as 2026-12-01T09:30:12Z in `task`")
    task = markup.from_span(found) if found["code"] else found["task"]
    note = "\n".join(filter(None, [found["note"], item.block])) or None
    return Sighting(format_time(parse_time(found["at"])), task, note)
