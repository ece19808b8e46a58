"""The Markdown of a handoff, as `handoff write` writes it or as a person types it."""

import re

from team_pitfalls.base import markup
from team_pitfalls.base.blocks import HEADINGS, Block, blocks
from team_pitfalls.base.text import one_line, visible
from team_pitfalls.handoff.handoff import PROGRESS, SECTIONS, UNVERIFIED, Handoff

_STAMP = re.compile(r"(?m)^<!-- files: (\w+) -->[ \t]*$")
_CHECKBOX = re.compile(r"^\[[ xX]\]\s+")
_TITLES = {name.lower(): name for name in SECTIONS} | {UNVERIFIED.lower(): PROGRESS}
# What people type for a heading: `**Goal**` alone on its line, or `##Goal` with no space.
_AS_A_HEADING = re.compile(r" {0,3}(?:\*\*[^*]+\*\*[:：]?\s*|#+[^#\s].*)")


def parse_handoff(text: str) -> Handoff:
    """The sections of a handoff."""
    stamp = _STAMP.search(text)
    source = visible(_STAMP.sub("", text)).strip()
    lines = source.split("\n")
    found = blocks("\n".join(map(_with_true_heading, lines)))
    ends = [block.start for block in found[1:]] + [len(lines)]

    sections: dict[str, list[str]] = {}
    others: list[str] = []
    items = None  # of the section that is open, if that is one of ours
    for block, end in zip(found, ends, strict=False):
        is_heading = block.tag in HEADINGS
        if is_heading and (section := _section_named(block.text)):
            items = sections.setdefault(section, [])
        elif block.tag == "h1" and block.start == 0:
            continue  # the title
        elif is_heading or items is None:
            items = None
            others += lines[block.start : end]
        else:
            items += _items_in(block)
    return Handoff(source, sections, "\n".join(others).strip(), stamp[1] if stamp else None)


def _with_true_heading(line: str) -> str:
    if _AS_A_HEADING.fullmatch(line) and _section_named(line):
        return f"## {line.strip(' #')}"
    return line


def _section_named(heading: str) -> str | None:
    title = one_line(heading).strip("#*:： ").lower().replace("&", "and")
    return _TITLES.get(title) or _TITLES.get(title.removesuffix("s"))


def _items_in(block: Block) -> list[str]:
    """A paragraph or list item, and each that is nested in it."""
    texts = (_CHECKBOX.sub("", one_line(leaf.text)) for leaf in block.leaves)
    return [markup.from_paragraph(text) for text in texts if text]
