"""Building a lesson from the labelled list items under its heading."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from team_pitfalls.base import markup
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import did_you_mean, join_present
from team_pitfalls.checks.conditions import CONDITIONS, conditions_in
from team_pitfalls.checks.kinds import KINDS
from team_pitfalls.formats.render import NEEDS_RELEASE, NESTED, YES
from team_pitfalls.lessons.check import CHECK_PARTS, Check
from team_pitfalls.lessons.field import Field
from team_pitfalls.lessons.lesson import FIELDS, Lesson, Repo, default_level
from team_pitfalls.lessons.sighting import Sighting, in_order, normal_time

Report = Callable[[int, str, str], None]  # takes a fault's line, code and message

_SEEN = Field("A sighting.", "Seen", name="seen", many=True)
_REQUIRE = Field("", "Require", code=True, name="require")
_RELEASE = Field("", NEEDS_RELEASE, name="release")
_SWITCH = Field("", choices=(YES, "no", "true", "false"))
_OF_A_LESSON = {field.label.lower(): field for field in (*FIELDS, _SEEN) if field.label}
# A plain check has no item that names its kind: the label of its patterns does.
_PLAIN_KINDS = {kind.label.lower(): name for name, kind in KINDS.items() if not kind.is_new}
_OF_A_PLAIN_CHECK = [*_PLAIN_KINDS, "require", "catches", "allows"]
# A line with one of these belongs under a lesson's heading. The later labels are plain words.
LABELS = [label for label, field in _OF_A_LESSON.items() if not field.is_new] + _OF_A_PLAIN_CHECK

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
    nested: "tuple[Item | None, ...]" = ()  # the items under it; None for what is no item


def build_lesson(key: str, repo: Repo, rule: str, items: list[Item], report: Report) -> Lesson:
    """The lesson that the items describe. Raises a Refusal at a value that cannot be read."""
    kinds = sorted({_PLAIN_KINDS[_label(item)] for item in items if _label(item) in _PLAIN_KINDS})
    if len(kinds) > 1:
        said = f"a lesson has one kind of plain check, not {' and '.join(kinds)}; split it"
        raise Refusal("schema", said, line=items[0].line)
    plain = [item for item in items if kinds and _label(item) in _OF_A_PLAIN_CHECK]

    own: dict[str, Any] = {}
    checks = []
    unknown = []
    for item in items:
        if _label(item) in _OF_A_LESSON:
            _take(own, _OF_A_LESSON[_label(item)], item)
        elif item in plain:
            checks += [_check(kinds[0], plain)] if item is plain[0] else []
        elif cause := _why_unknown(item):
            report(item.line, "unknown-field", cause)
            unknown.append(item.source)
        else:
            checks.append(_check(_kind_named(item), list(filter(None, item.nested))))
    seen = in_order(own.pop("seen", ()))
    values = _settled(own)
    values.setdefault("level", default_level(values.get("type", "rule")))
    values["checks"] = tuple(dict.fromkeys(checks))
    return Lesson(key, repo, rule, seen=seen, unknown=tuple(unknown), **values)


def _why_unknown(item: Item) -> str | None:
    """Why an item that is no field is no nested check either."""
    if _label(item) in _OF_A_PLAIN_CHECK:
        return f'"{item.label}" belongs to no known kind of check'
    if _label(item) != NESTED.lower():
        known = map(str.capitalize, [*_OF_A_LESSON, *_OF_A_PLAIN_CHECK])
        return f'"{item.label}" is not a field{did_you_mean(item.label.capitalize(), known)}'

    # To run a check without one of its parts could stop what its author meant to allow.
    is_off = "so this check is off; mend it, or upgrade pitfalls"
    kind = _kind_named(item)
    if kind not in KINDS:
        return f'"{item.text[:40]}" is not a known kind of check, {is_off}'
    for part in item.nested or [None]:
        if part is None or _label(part) not in _parts_of(kind):
            return f'"{part.label if part else "what is under it"}" is not a known part, {is_off}'
        if _label(part) == NEEDS_RELEASE.lower() and part.text != "0.3":
            return f"it needs release {part.text[:20]}, {is_off}"
    return None


def _check(kind: str, items: list[Item]) -> Check:
    values: dict[str, Any] = {}
    for item in items:
        _take(values, _parts_of(kind)[_label(item)], item, is_of_a_check=True)
    parts = _settled(values)
    own = {name: value for name, value in parts.items() if name in Check._fields}
    return Check(kind, **own, conditions=conditions_in(parts))


@cache
def _parts_of(kind: str) -> dict[str, Field]:
    """What may stand in a check of a kind, by label."""
    patterns = Field("", KINDS[kind].label, code=True, name="patterns", many=True)
    pair = (KINDS[kind].pair or _REQUIRE)._replace(name="require", code=True)
    fields = patterns, pair, _RELEASE, *CHECK_PARTS, *(each.field for each in CONDITIONS.values())
    return {field.label.lower(): field for field in fields if field.label}


def _kind_named(item: Item) -> str:
    return item.text.strip("`").lower()


def _label(item: Item) -> str:
    label = item.label.lower()
    return label if label.isalpha() else re.sub(r"[\s_-]+", " ", label)


def _take(values: dict[str, Any], field: Field, item: Item, is_of_a_check: bool = False) -> None:
    if field.name in values and not field.many:
        said = f'"{field.label}" is given twice, as after a union merge; keep one'
        raise Refusal("doubled-field", said, line=item.line)
    try:
        if field.many:
            values.setdefault(field.name, []).extend(_values(field, item, is_of_a_check))
        elif field.is_switch:
            values[field.name] = _value(_SWITCH, item) in (YES, "true")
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


def _values(field: Field, item: Item, is_of_a_check: bool) -> list[Any]:
    if field is _SEEN:
        return [_sighting(item)]
    only_spans = item.below is None and not _SPAN.sub("", item.text).strip(", ，、")
    if only_spans:
        return markup.spans(item.text)
    is_fenced = item.below is not None and "```" in item.source
    if is_fenced or is_of_a_check:  # a comma in a pattern or an example divides nothing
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
