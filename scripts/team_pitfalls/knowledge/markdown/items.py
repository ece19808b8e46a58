"""Building a lesson from the labelled list items under its heading."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from team_pitfalls.base import literals, markup
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import did_you_mean, join_non_empty, shorten
from team_pitfalls.checks.conditions import CONDITIONS, parse_conditions
from team_pitfalls.checks.kinds import KINDS
from team_pitfalls.knowledge.markdown.render import NESTED, YES
from team_pitfalls.lessons.check import CHECK_PARTS, Check
from team_pitfalls.lessons.field import Field
from team_pitfalls.lessons.lesson import FIELDS, Lesson, Repo, get_default_level
from team_pitfalls.lessons.sighting import Sighting, normalize_time, sort_sightings

Report = Callable[[int, str, str], None]  # takes a fault's line, code and message

_SEEN = Field("A sighting.", "Seen", name="seen", many=True)
_REQUIRE = Field("", "Require", code=True, name="require")
NEEDS_RELEASE = "Needs release"  # Stored checks may have this part, which means nothing now.
_RELEASE = Field("", NEEDS_RELEASE, name="release")
_SWITCH = Field("", choices=(YES, "no", "true", "false"))
_LESSON_FIELDS_BY_LABEL = {field.label.lower(): field for field in (*FIELDS, _SEEN) if field.label}
# A plain check has its items directly under the lesson, rather than nested under a "Check" item.
# No item names its kind, so the label of its patterns identifies it.
_PLAIN_KINDS_BY_LABEL = {
    kind.label.lower(): name for name, kind in KINDS.items() if kind.has_plain_form
}
_PLAIN_CHECK_LABELS = [*_PLAIN_KINDS_BY_LABEL, "require", "catches", "allows"]
# A line with one of these labels belongs under a lesson's heading. Four ordinary words are left
# out, because a file's header may use them too.
LABELS = {*_LESSON_FIELDS_BY_LABEL, *_PLAIN_CHECK_LABELS} - {"when", "load", "source", "until"}

_SPAN = re.compile(markup.SPAN)
_SPANS = rf"(?:[,，、 ]*{markup.SPAN}(?:{literals.JSON_MARK})?)+"
_REMARK_AFTER_A_GLOB = r"(?<!,)\s+(?:[(#（]|--? |//|<!--).*|(?<=\*)\s+[^/*]*$"
# 2026-12-01T09:30:12Z in `task`: a note
_SIGHTING = re.compile(
    r"(?P<at>\S+?(?: \d\d:\S+?)?)"
    rf"(?: +in +(?P<task>{markup.SPAN}(?:{literals.JSON_MARK})?|[^`:]+))?(?:: +(?P<note>.*))?"
)


class Item(NamedTuple):
    """One `- **Label:** text` item. `below` is a fenced or indented value under it."""

    line: int
    label: str
    text: str
    below: str | None
    source: str
    nested: "tuple[Item | None, ...]" = ()  # the items under it; None for what is no item
    first_line: str = ""  # of `text`, to which Markdown joins the other lines of its paragraph


def build_lesson(key: str, repo: Repo, rule: str, items: list[Item], report: Report) -> Lesson:
    """Build the lesson that the items describe. Raises a Refusal at an unreadable value."""
    plain_kind = _find_plain_kind(items)
    plain_items = []
    if plain_kind:
        plain_items = [item for item in items if _normalize_label(item) in _PLAIN_CHECK_LABELS]

    raw_values: dict[str, Any] = {}
    checks = []
    unknown = []
    for item in items:
        label = _normalize_label(item)
        if label in _LESSON_FIELDS_BY_LABEL:
            field = _LESSON_FIELDS_BY_LABEL[label]
            _store_item(raw_values, field, _drop_remark(field, item, report))
        elif plain_kind and item in plain_items:
            # The plain items form one check, which takes the position of the first of them.
            if item is plain_items[0]:
                checks.append(_build_check(plain_kind, plain_items, report))
        elif cause := _explain_unknown_item(item):
            report(item.line, "unknown-field", cause)
            unknown.append(item.source)
        else:
            nested_items = [part for part in item.nested if part]
            checks.append(_build_check(_parse_kind_name(item), nested_items, report))
    seen = sort_sightings(raw_values.pop("seen", ()))
    values = _freeze_values(raw_values)
    values.setdefault("level", get_default_level(values.get("type", "rule")))
    values["checks"] = tuple(dict.fromkeys(checks))
    return Lesson(key, repo, rule, seen=seen, unknown=tuple(unknown), **values)


def _find_plain_kind(items: list[Item]) -> str | None:
    """Return the kind of a lesson's plain check, if it has one. Refuses several kinds."""
    kinds = set()
    for item in items:
        label = _normalize_label(item)
        if label in _PLAIN_KINDS_BY_LABEL:
            kinds.add(_PLAIN_KINDS_BY_LABEL[label])
    if len(kinds) > 1:
        names = " and ".join(sorted(kinds))
        message = f"a lesson has one kind of plain check, not {names}; split it"
        raise Refusal("schema", message, line=items[0].line)
    return kinds.pop() if kinds else None


def _explain_unknown_item(item: Item) -> str | None:
    """Explain why an item that is not a field is not a nested check. None if it is one."""
    if _normalize_label(item) in _PLAIN_CHECK_LABELS:
        return f'"{item.label}" belongs to no known kind of check'
    if _normalize_label(item) != NESTED.lower():
        known = map(str.capitalize, [*_LESSON_FIELDS_BY_LABEL, *_PLAIN_CHECK_LABELS])
        return f'"{item.label}" is not a field{did_you_mean(item.label.capitalize(), known)}'

    # A check with an unknown part is turned off, because running it without that part could stop
    # what its author meant to allow.
    consequence = "so this check is off; mend it, or upgrade pitfalls"
    kind = _parse_kind_name(item)
    if kind not in KINDS:
        return f'"{item.text[:40]}" is not a known kind of check, {consequence}'
    for part in item.nested or [None]:
        if part is None or _normalize_label(part) not in _get_check_fields(kind):
            part_name = part.label if part else "what is under it"
            return f'"{part_name}" is not a known part, {consequence}'
    return None


def _build_check(kind: str, items: list[Item], report: Report) -> Check:
    values: dict[str, Any] = {}
    for item in items:
        field = _get_check_fields(kind)[_normalize_label(item)]
        _store_item(values, field, _drop_remark(field, item, report), is_check_part=True)
    parts = _freeze_values(values)
    fields = {name: value for name, value in parts.items() if name in Check._fields}
    return Check(kind, **fields, conditions=parse_conditions(parts))


@cache
def _get_check_fields(kind: str) -> dict[str, Field]:
    """Return the fields that a check of this kind may have, by lower-case label."""
    patterns = Field("", KINDS[kind].label, code=True, name="patterns", many=True)
    pair = (KINDS[kind].pair or _REQUIRE)._replace(name="require", code=True)
    condition_fields = [condition.field for condition in CONDITIONS.values()]
    fields = patterns, pair, _RELEASE, *CHECK_PARTS, *condition_fields
    return {field.label.lower(): field for field in fields if field.label}


def _parse_kind_name(item: Item) -> str:
    return item.text.strip("`").lower()


def _normalize_label(item: Item) -> str:
    label = item.label.lower()
    return label if label.isalpha() else re.sub(r"[\s_-]+", " ", label)


def _drop_remark(field: Field, item: Item, report: Report) -> Item:
    """Report a remark that was typed after or under an exact value, and return the value alone.

    Markdown joins the two, and a glob or a pattern with a remark in it would match nothing.
    """
    is_fenced = "```" in item.source or "~~~" in item.source
    is_a_nested_list = field.many and re.match(r"[-*+] ", item.below or "")
    is_exact = bool(field.code or field.choices or field.is_switch or field.normalise)
    if field is _SEEN:
        is_exact = not _SIGHTING.fullmatch(item.text)
    if not is_exact or not item.text or (item.below and (is_fenced or is_a_nested_list)):
        return item

    spans = re.match(_SPANS, item.text)
    if spans and not item.text[spans.end() :].startswith((",", "，", "、")):
        value = spans[0]
    elif item.first_line.endswith((",", "，", "、")):
        value = item.text  # A list of values goes on in the next line.
    elif field.name == "paths":
        value = re.sub(_REMARK_AFTER_A_GLOB, "", item.first_line)
    else:
        value = item.first_line

    remark = item.text.removeprefix(value).strip() or item.below
    if not remark:
        return item
    cause = f'"{shorten(remark, 40)}" is no part of "{field.label}"'
    line = item.line + (value == item.first_line)
    report(line, "stray-text", f"{cause}; move it to - **Why:**, or put the value in backticks")
    return item._replace(text=value, below=None)


def _store_item(
    values: dict[str, Any], field: Field, item: Item, is_check_part: bool = False
) -> None:
    """Parse an item as a field, and add the result to `values`."""
    if field.name in values and not field.many:
        message = f'"{field.label}" is given twice, as after a union merge; keep one'
        raise Refusal("doubled-field", message, line=item.line)
    try:
        if field.many:
            values.setdefault(field.name, []).extend(_parse_list(field, item, is_check_part))
        elif field.is_switch:
            values[field.name] = _parse_value(_SWITCH, item) in (YES, "true")
        else:
            values[field.name] = _parse_value(field, item)
    except (ValueError, Refusal) as error:
        raise Refusal("schema", f"{field.label}: {error}", line=item.line) from None


def _freeze_values(values: dict[str, Any]) -> dict[str, Any]:
    """Drop the empty values, and turn each list into a tuple without duplicates."""
    frozen = {}
    for name, value in values.items():
        if value:
            frozen[name] = tuple(dict.fromkeys(value)) if isinstance(value, list) else value
    return frozen


def _parse_value(field: Field, item: Item) -> str:
    if item.below is not None:
        return f"{item.text}\n{item.below}" if item.text else item.below
    text = item.text
    if field.choices:
        text = text.strip("`").lower()
        if text not in field.choices:
            raise ValueError(f'"{item.text[:40]}" is not one of {", ".join(field.choices)}')
    else:
        text = _read_code(text) if field.code else literals.read_prose(text)
    return field.normalise(text) if field.normalise else text


def _read_code(text: str) -> str:
    """Read a value that is usually a code span. A person may have typed it without one."""
    quoted = literals.read_quoted(text)
    if quoted is not None:
        return quoted
    if not text.startswith("`"):
        return text
    span = _SPAN.match(text)
    if span is None:
        raise ValueError("its code span is not closed")
    return markup.extract_span_text(span) if span.end() == len(text) else text


def _parse_list(field: Field, item: Item, is_check_part: bool) -> list[Any]:
    if field is _SEEN:
        return [_parse_sighting(item)]
    has_only_code_spans = item.below is None and not _SPAN.sub("", item.text).strip(", ，、")
    if has_only_code_spans:
        return markup.find_code_spans(item.text)
    is_fenced = item.below is not None and "```" in item.source
    if is_fenced or is_check_part or item.text.endswith(literals.JSON_MARK):
        # A comma in a pattern or an example is not a separator.
        return [_parse_value(field, item)]
    # A person typed the values, separated by commas or as a nested list.
    typed = re.split(r"[,，、]|\n(?:[-*+] )?", f"{item.text}\n{item.below or ''}")
    words = [word.strip("` \t") for word in typed]
    return [word for word in words if word]


def _parse_sighting(item: Item) -> Sighting:
    match = _SIGHTING.fullmatch(item.text)
    if not match:
        raise ValueError("write it as 2026-12-01T09:30:12Z in `task`")
    task = _read_code(match["task"]) if match["task"] else None
    note = join_non_empty("\n", [literals.read_prose(match["note"] or ""), item.below])
    return Sighting(normalize_time(match["at"]), task, note or None)
