"""Lesson files with a fixed form, which become a plan with no model.

Two forms are read: self-improving-agent's `## [LRN-20260101-001] title`, with ERR and FEAT, and the
original team-pitfalls' `### P-001: title`.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from team_pitfalls.base.blocks import HEADINGS, Block, blocks
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.secrets import mask
from team_pitfalls.base.text import join_non_empty, shorten, strip_hidden_characters
from team_pitfalls.lessons.key import MAX_KEY, parse_key
from team_pitfalls.lessons.sighting import normalize_time

_HEADING = re.compile(r"\[?(?P<id>(?P<kind>LRN|ERR|FEAT)-\d{8}-\w+|P-\d+)\]?[:：]?\s*(?P<title>.*)")
_FIELD = re.compile(r"(?:[-*+] )?(?:\*\*([^*]+?)[:：]?\*\*[:：]?|([A-Z][\w -]+):) *(.*)")
_CATEGORIES = "correction", "best-practice", "knowledge-gap", "insight"
_TYPES = {"ERR": "error", "FEAT": "request"}
_MAX_RULE = 1000
_MAX_TEXT = 10_000

# The labels under which the two forms keep each thing.
_SUMMARY = "summary", "requested capability", "一句话结论", "问题"
_FIX = "suggested action", "suggested fix", "处置", "正确做法"
_WHY = "details", "error", "context", "user context", "证据", "容易写错的原因", "resolution"
_DATES = "logged", "first-seen", "首次出现", "last-seen", "最近出现"

_Parts = dict[str, str]  # text by label, in lower case
_PLACE_IN_A_FILE = r"\S+\.\w+(?::\d+(?::\d+)?|\(\d+,\d+\))|(?<= at | in )/\S+"
_ABSOLUTE_FOLDER = r"(?<![\w.:/])(?:~|[A-Za-z]:)?[/\\](?:[^\s/\\]+[/\\])+"
# Addresses, times, ports and other long numbers. An error's code, such as TS2304, stays.
_VARYING_TEXT = r"\n|\S+://\S+|\S*\d:\d\d\S*|\S*:\d{2,}\S*|\S*\d{5,}\S*|\b\d{4}\S*"


class Record(NamedTuple):
    """One lesson of a ledger: the fields of a plan's line, and the dates that the file gives."""

    id: str
    fields: Json
    dates: list[str]
    has_own_key: bool  # or else its key was made from its serial number


def read_ledger(name: str, text: str) -> list[Record]:
    """The lessons in a file; none if it has another form."""
    text = mask(strip_hidden_characters(text))
    lines = text.split("\n")
    headings = [block for block in blocks(text) if block.tag in HEADINGS[:4] and block.leaves]
    records = []
    for index, heading in enumerate(headings):
        match = _HEADING.fullmatch(heading.text)
        if match and "XXX" not in match["id"]:  # An id with XXX is the file's template.
            boundaries = _find_boundaries(heading, headings[index + 1 :], len(lines))
            records.append(_make_record(name, match, _read_parts(lines, boundaries)))
    return records


def _find_boundaries(heading: Block, later_headings: Iterable[Block], last_line: int) -> list[int]:
    """Return the line numbers at which a lesson and its subsections start, and its end."""
    boundaries = [heading.start]
    for later_heading in later_headings:
        boundaries.append(later_heading.start)
        if later_heading.tag <= heading.tag or _HEADING.fullmatch(later_heading.text):
            return boundaries
    return [*boundaries, last_line]


def _read_parts(lines: list[str], boundaries: list[int]) -> _Parts:
    parts: _Parts = {}
    for start, end in pairwise(boundaries):
        title = lines[start].strip("# ").lower()
        body = "\n".join(lines[start + 1 : end])
        parts.setdefault(title, body.strip().removesuffix("---").strip())
        if start == boundaries[0] or title == "metadata":
            parts.update(_parse_fields(body))
    return parts


def _parse_fields(body: str) -> Iterator[tuple[str, str]]:
    """Yield the label and value of each `**Label**: value` line, with the lines indented below."""
    for item in re.split(r"\n(?=\S)", body):
        first, *rest = map(str.strip, item.split("\n"))
        if match := _FIELD.fullmatch(first):
            label = re.sub(r"[（(].*", "", match[1] or match[2]).strip().lower()
            yield label, "\n".join([match[3], *rest]).strip()


def _make_record(name: str, heading: re.Match[str], parts: _Parts) -> Record:
    summaries = _get_present_parts(parts, _SUMMARY)
    summary = summaries[0] if summaries else heading["title"] or heading["id"]
    fixes = _get_present_parts(parts, _FIX)
    evidence = _get_present_parts(parts, _WHY)
    # A summary often says only what went wrong, so the fix joins it where both fit.
    rule = " ".join([summary, *fixes])
    if heading["kind"] is None or len(rule) > _MAX_RULE:
        rule = summary
        evidence = fixes + evidence
    if len(summary) > _MAX_RULE:
        evidence = [summary, *evidence]

    tags = re.split(r"[,，、]", parts.get("tags") or parts.get("标签", ""))
    tags = [shorten(tag.strip("` "), 100) for tag in tags]
    fields = {
        "key": _choose_key(name, heading, parts),
        "rule": shorten(rule, _MAX_RULE),
        "type": _TYPES.get(heading["kind"], "rule"),
        "level": "directive" if heading["title"].strip() == "correction" else "consider",
        "why": join_non_empty("\n\n", evidence)[:_MAX_TEXT],
        "symptom": _extract_symptom(parts.get("error", "")) if heading["kind"] == "ERR" else None,
        "wrong": parts.get("错误做法", "")[:_MAX_TEXT],
        "tags": [tag for tag in tags if tag],
    }
    filled = {name: value for name, value in fields.items() if value}
    has_own_key = not str(fields["key"]).endswith(heading["id"].lower())
    dates = _get_present_parts(parts, _DATES) or re.findall(r"\d{8}", heading["id"])
    return Record(heading["id"], filled, _keep_one_time_per_day(dates), has_own_key)


def _extract_symptom(error: str) -> str | None:
    """Pick the line of output that names an error, without the parts that will vary."""
    lines = [line.strip() for line in error.split("\n")]
    lines = [line for line in lines if line and not line.startswith("```")]
    if not lines:
        return None
    error_words = r"(?i)error|exception|fail|fatal|denied"
    error_lines = [line for line in lines if re.search(error_words, line)]
    best_line = error_lines[-1] if error_lines else lines[0]
    # Without its file's name, "No such file" would stand for every such failure.
    without_folders = re.split(_ABSOLUTE_FOLDER, re.sub(_PLACE_IN_A_FILE, "\n", best_line))[-1]
    stable_parts = re.split(_VARYING_TEXT, without_folders)
    symptom = max(stable_parts, key=len).strip(" :,'`\"")
    return symptom[:200] if len(symptom) >= 12 else None


def _get_present_parts(parts: _Parts, labels: Iterable[str]) -> list[str]:
    return [parts[label] for label in labels if parts.get(label)]


def _keep_one_time_per_day(values: Iterable[str]) -> list[str]:
    days: dict[str, str] = {}
    for value in values:
        day = value[:10]
        for text in value, day:  # words may follow the date
            with suppress(ValueError):
                days.setdefault(day, normalize_time(text))
    return sorted(days.values())


def _choose_key(name: str, heading: re.Match[str], parts: _Parts) -> str:
    """Use the first valid key among the Pattern-Key field, the title, and `area.symptom`."""
    pattern_key = parts.get("pattern-key", "").strip("` ")
    title = heading["title"]
    if not re.fullmatch(r"[\w.-]+", title, re.ASCII) or _slugify(title) in _CATEGORIES:
        title = ""  # Such a title does not identify the lesson.
    file_stem = name.rpartition("/")[2].removesuffix(".md").rpartition("__")[2]
    area = _slugify(re.split("[,|/]", parts.get("area", ""))[0]) or _slugify(file_stem)
    symptom = _slugify(pattern_key) or _slugify(title) or heading["id"]
    for key in pattern_key, title, f"{area}.{symptom}":
        with suppress(Refusal):
            return parse_key(key)
    return parse_key(f"lesson.{symptom}"[:MAX_KEY])


def _slugify(text: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", text.lower()))[:50].strip("-")
