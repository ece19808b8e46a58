"""The Markdown of a handoff, as `handoff write` writes it or as a person types it."""

import re

from team_pitfalls.base import literals, markup
from team_pitfalls.base.blocks import HEADINGS, Block, blocks
from team_pitfalls.base.text import collapse_whitespace, strip_hidden_characters
from team_pitfalls.knowledge.handoff.handoff import PROGRESS, SECTIONS, UNVERIFIED, Handoff

_STAMP = re.compile(r"(?m)^<!-- files: (\w+) -->[ \t]*$")
_CHECKBOX = re.compile(r"^\[[ xX]\]\s+")
_TITLES = {name.lower(): name for name in SECTIONS} | {UNVERIFIED.lower(): PROGRESS}
# What people type for a heading: `**Goal**` alone on its line, or `##Goal` with no space.
_INFORMAL_HEADING = re.compile(r" {0,3}(?:\*\*[^*]+\*\*[:：]?\s*|#+[^#\s].*)")


def parse_handoff(text: str) -> Handoff:
    """The sections of a handoff."""
    stamp = _STAMP.search(text)
    source = strip_hidden_characters(_STAMP.sub("", text)).strip()
    lines = source.split("\n")
    parsed_blocks = blocks("\n".join(map(_normalize_heading, lines)))
    ends = [block.start for block in parsed_blocks[1:]] + [len(lines)]

    sections: dict[str, list[str]] = {}
    others: list[str] = []
    section_items = None  # The items of the current section, or None outside a known section.
    for block, end in zip(parsed_blocks, ends, strict=False):
        is_heading = block.tag in HEADINGS
        if is_heading and (section := _find_section(block.text)):
            section_items = sections.setdefault(section, [])
        elif block.tag == "h1" and block.start == 0:
            continue  # the title
        elif is_heading or section_items is None:
            section_items = None
            others += lines[block.start : end]
        else:
            section_items += _extract_items(block)
    source = "\n".join(map(literals.restore_words, lines))
    return Handoff(source, sections, "\n".join(others).strip(), stamp[1] if stamp else None)


def _normalize_heading(line: str) -> str:
    if _INFORMAL_HEADING.fullmatch(line) and _find_section(line):
        return f"## {line.strip(' #')}"
    return line


def _find_section(heading: str) -> str | None:
    title = collapse_whitespace(heading).strip("#*:： ").lower().replace("&", "and")
    return _TITLES.get(title) or _TITLES.get(title.removesuffix("s"))


def _extract_items(block: Block) -> list[str]:
    """Return the text of a paragraph or list item, and of each item nested in it."""
    texts = (_CHECKBOX.sub("", collapse_whitespace(leaf.text)) for leaf in block.leaves)
    return [literals.read_prose(markup.unescape_paragraph(text)) for text in texts if text]
