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
from team_pitfalls.base.text import join_present, shorten, visible
from team_pitfalls.lessons.key import MAX_KEY, parse_key
from team_pitfalls.lessons.sighting import normal_time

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


class Record(NamedTuple):
    """One lesson of a ledger: the fields of a plan's line, and the dates that the file gives."""

    id: str
    fields: Json
    dates: list[str]
    has_own_key: bool  # or else its key was made from its serial number


def read_ledger(name: str, text: str) -> list[Record]:
    """The lessons in a file; none if it has another form."""
    text = mask(visible(text))
    lines = text.split("\n")
    headings = [block for block in blocks(text) if block.tag in HEADINGS[:4] and block.leaves]
    records = []
    for at, heading in enumerate(headings):
        found = _HEADING.fullmatch(heading.text)
        if found and "XXX" not in found["id"]:  # that is the template
            edges = _edges(heading, headings[at + 1 :], len(lines))
            records.append(_record(name, found, _parts(lines, edges)))
    return records


def _edges(heading: Block, later: Iterable[Block], last_line: int) -> list[int]:
    """Where a lesson and each of its subsections start, and where it ends."""
    edges = [heading.start]
    for other in later:
        edges.append(other.start)
        if other.tag <= heading.tag or _HEADING.fullmatch(other.text):
            return edges
    return [*edges, last_line]


def _parts(lines: list[str], edges: list[int]) -> _Parts:
    parts: _Parts = {}
    for start, end in pairwise(edges):
        title = lines[start].strip("# ").lower()
        body = "\n".join(lines[start + 1 : end])
        parts.setdefault(title, body.strip().removesuffix("---").strip())
        if start == edges[0] or title == "metadata":
            parts.update(_fields(body))
    return parts


def _fields(body: str) -> Iterator[tuple[str, str]]:
    """`**Label**: value` lines, each with what is indented below it."""
    for item in re.split(r"\n(?=\S)", body):
        first, *rest = map(str.strip, item.split("\n"))
        if found := _FIELD.fullmatch(first):
            label = re.sub(r"[（(].*", "", found[1] or found[2]).strip().lower()
            yield label, "\n".join([found[3], *rest]).strip()


def _record(name: str, heading: re.Match[str], parts: _Parts) -> Record:
    summaries = _given(parts, _SUMMARY)
    summary = summaries[0] if summaries else heading["title"] or heading["id"]
    fixes = _given(parts, _FIX)
    evidence = _given(parts, _WHY)
    # A summary often says only what went wrong, so the fix joins it where both fit.
    rule = " ".join([summary, *fixes])
    if heading["kind"] is None or len(rule) > _MAX_RULE:
        rule = summary
        evidence = fixes + evidence
    if len(summary) > _MAX_RULE:
        evidence = [summary, *evidence]

    tags = re.split(r"[,，、]", parts.get("tags") or parts.get("标签", ""))
    fields = {
        "key": _key(name, heading, parts),
        "rule": shorten(rule, _MAX_RULE),
        "type": _TYPES.get(heading["kind"], "rule"),
        "level": "directive" if heading["title"].strip() == "correction" else "consider",
        "why": join_present("\n\n", evidence)[:_MAX_TEXT],
        "symptom": _symptom(parts.get("error", "")) if heading["kind"] == "ERR" else None,
        "wrong": parts.get("错误做法", "")[:_MAX_TEXT],
        "tags": list(filter(None, (shorten(tag.strip("` "), 100) for tag in tags))),
    }
    filled = {name: value for name, value in fields.items() if value}
    has_own_key = not str(fields["key"]).endswith(heading["id"].lower())
    dates = _given(parts, _DATES) or re.findall(r"\d{8}", heading["id"])
    return Record(heading["id"], filled, _one_time_a_day(dates), has_own_key)


def _symptom(error: str) -> str | None:
    """The line of an error's output that names it, less any place or number that will differ."""
    lines = [line.strip() for line in error.split("\n") if not line.lstrip().startswith("```")]
    telling = [line for line in lines if re.search(r"(?i)error|exception|fail|fatal|denied", line)]
    for line in [*reversed(telling), *filter(None, lines)][:1]:
        lasting = max(re.split(r"\S*[/\\]\S*|\S*\d{3,}\S*", line), key=len).strip(" :,'`")
        if len(lasting) >= 12:
            return lasting[:200]
    return None


def _given(parts: _Parts, labels: Iterable[str]) -> list[str]:
    return [parts[label] for label in labels if parts.get(label)]


def _one_time_a_day(values: Iterable[str]) -> list[str]:
    days: dict[str, str] = {}
    for value in values:
        day = value[:10]
        for text in value, day:  # words may follow the date
            with suppress(ValueError):
                days.setdefault(day, normal_time(text))
    return sorted(days.values())


def _key(name: str, heading: re.Match[str], parts: _Parts) -> str:
    own = parts.get("pattern-key", "").strip("` ")
    title = heading["title"]
    if not re.fullmatch(r"[\w.-]+", title, re.ASCII) or _slug(title) in _CATEGORIES:
        title = ""  # it does not tell this lesson from others
    file = name.rpartition("/")[2].removesuffix(".md").rpartition("__")[2]
    area = _slug(re.split("[,|/]", parts.get("area", ""))[0]) or _slug(file)
    symptom = _slug(own) or _slug(title) or heading["id"]
    for key in own, title, f"{area}.{symptom}":
        with suppress(Refusal):
            return parse_key(key)
    return parse_key(f"lesson.{symptom}"[:MAX_KEY])


def _slug(text: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", text.lower()))[:50].strip("-")
