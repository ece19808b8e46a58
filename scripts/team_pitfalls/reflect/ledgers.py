"""Lesson files with a fixed form, which become a plan with no model.

Two forms are read: self-improving-agent's `## [LRN-20260101-001] title`, with ERR and FEAT, and the
original team-pitfalls' `### P-001: title`.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.secrets import mask
from team_pitfalls.base.text import shorten, visible
from team_pitfalls.formats.parse import blocks
from team_pitfalls.lessons.key import MAX_KEY, parse_key
from team_pitfalls.lessons.lesson import Json, format_time, parse_time

_HEADING = re.compile(r"\[?(?P<id>(?P<kind>LRN|ERR|FEAT)-\d{8}-\w+|P-\d+)\]?[:：]?\s*(?P<title>.*)")
_FIELD = re.compile(r"(?:[-*+] )?(?:\*\*([^*]+?)[:：]?\*\*[:：]?|([A-Z][\w -]+):) *(.*)")
_CATEGORIES = "correction", "best-practice", "knowledge-gap", "insight"
_SUMMARY = "summary", "requested capability", "一句话结论", "问题"
_FIX = "suggested action", "suggested fix", "处置", "正确做法"
_WHY = "details", "error", "context", "user context", "证据", "容易写错的原因", "resolution"
_DATES = "logged", "first-seen", "首次出现", "last-seen", "最近出现"


class Record(NamedTuple):
    """One entry of a ledger: the fields of a plan's line, and the dates that the file gives."""

    id: str
    fields: Json
    dates: list[str]


def read_ledger(name: str, text: str) -> list[Record]:
    """The entries in a file; none if it has another form."""
    text = mask(visible(text))
    lines = text.split("\n")
    headings = [b for b in blocks(text) if b.tag in ("h1", "h2", "h3", "h4") and b.parts]
    records = []
    for at, heading in enumerate(headings):
        if (found := _HEADING.fullmatch(heading.parts[0][1])) and "XXX" not in found["id"]:
            later = headings[at + 1 :]
            ends = (h for h in later if h.tag <= heading.tag or _HEADING.fullmatch(h.parts[0][1]))
            end = next((h.start for h in ends), len(lines))
            edges = [heading.start, *(h.start for h in later if h.start < end), end]
            parts: dict[str, str] = {}
            for start, stop in pairwise(edges):
                title, body = lines[start].strip("# ").lower(), lines[start + 1 : stop]
                parts.setdefault(title, "\n".join(body).strip().removesuffix("---").strip())
                if start == heading.start or title == "metadata":
                    parts |= dict(_fields(body))
            records.append(_record(name, found, parts))
    return records


def _fields(lines: list[str]) -> Iterator[tuple[str, str]]:
    """`**Label**: value` lines, each with what is indented below it."""
    for item in re.split(r"\n(?=\S)", "\n".join(lines)):
        first, *rest = item.split("\n")
        if found := _FIELD.fullmatch(first.strip()):
            label = re.sub(r"[（(].*", "", found[1] or found[2]).strip().lower()
            yield label, "\n".join([found[3], *(line.strip() for line in rest)]).strip()


def _record(name: str, heading: re.Match[str], parts: dict[str, str]) -> Record:
    def given(labels: tuple[str, ...]) -> list[str]:
        return [parts[label] for label in labels if parts.get(label)]

    summary = [*given(_SUMMARY), heading["title"] or heading["id"]][0]
    whole = " ".join([summary, *given(_FIX)])
    # A summary often says only what went wrong, so the fix joins it where both fit.
    short = heading["kind"] is None or len(whole) > 1000
    evidence = [*([summary] if len(summary) > 1000 else []), *(given(_FIX) if short else [])]
    tags = re.split(r"[,，、]", parts.get("tags") or parts.get("标签", ""))
    fields = {
        "key": _key(name, heading, parts),
        "rule": shorten(summary if short else whole, 1000),
        "type": {"ERR": "error", "FEAT": "request"}.get(heading["kind"], "rule"),
        "level": "directive" if heading["title"].strip() == "correction" else "consider",
        "why": "\n\n".join([*evidence, *given(_WHY)])[:10_000],
        "wrong": parts.get("错误做法", "")[:10_000],
        "tags": list(filter(None, (shorten(tag.strip("` "), 100) for tag in tags))),
    }
    days: dict[str, str] = {}
    for value in given(_DATES) or re.findall(r"\d{8}", heading["id"]):
        for text in value, value[:10]:
            with suppress(ValueError):
                days.setdefault(text[:10], format_time(parse_time(text)))
    return Record(heading["id"], {k: v for k, v in fields.items() if v}, sorted(days.values()))


def _key(name: str, heading: re.Match[str], parts: dict[str, str]) -> str:
    def slug(text: str) -> str:
        return "-".join(re.findall("[a-z0-9]+", text.lower()))[:50].strip("-")

    title, own = heading["title"], parts.get("pattern-key", "").strip("` ")
    file = slug(name.rpartition("/")[2].removesuffix(".md").rpartition("__")[2])
    area = slug(re.split("[,|/]", parts.get("area", ""))[0]) or file
    telling = re.fullmatch(r"[\w.-]+", title, re.ASCII) and slug(title) not in _CATEGORIES
    symptom = slug(own) or (slug(title) if telling else heading["id"])
    for key in own, title if telling else "", f"{area}.{symptom}":
        with suppress(Refusal):
            return parse_key(key)
    return parse_key(f"lesson.{symptom}"[:MAX_KEY])
