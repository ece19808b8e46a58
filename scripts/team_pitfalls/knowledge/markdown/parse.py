"""Parsing a file of lessons.

A fault does not stop the parser. At worst one lesson is skipped, or the file is marked as damaged
so that it is not rewritten.
"""

import re
from collections.abc import Iterator
from textwrap import dedent
from typing import NamedTuple

import frontmatter
import yaml

from team_pitfalls.base import literals, markup
from team_pitfalls.base.blocks import Block, blocks
from team_pitfalls.base.fault import Fault
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import (
    HIDDEN_CHARACTER,
    collapse_whitespace,
    decode,
    explain_hidden_character,
)
from team_pitfalls.knowledge.markdown import conflicts
from team_pitfalls.knowledge.markdown.items import LABELS, Item, build_lesson
from team_pitfalls.knowledge.markdown.render import (
    FORMAT,
    FRONT_MATTER,
    NESTED,
    YES,
    default_header,
)
from team_pitfalls.lessons.document import Document
from team_pitfalls.lessons.key import parse_key
from team_pitfalls.lessons.layout import get_layer_for_path
from team_pitfalls.lessons.lesson import Lesson

# `**Label:** text`, `**Label**: text` or `Label: text`, with either width of colon.
_LABELLED = re.compile(
    r"(?:\*\*|__)?(?P<label>\w[\w -]{0,39}?) ?(?:[:：](?:\*\*|__)|(?:\*\*|__)? ?[:：])(?P<text>.*)"
)
# mdformat knows no front matter, and writes it back as a horizontal rule and a heading.
_FRONT_MATTER_AS_A_HEADING = re.compile(r"[-_*]{3,}\n\n## format: (?P<version>\d+).*")
_ALMOST_HEADING = re.compile(r"#{2,} ?[\w-]+\.\S+$")


def parse_bytes(path: str, data: bytes) -> Document:
    """The document in a file's bytes."""
    try:
        text = decode(data, path)
        refuse_if_emptied(path, text)
    except Refusal as refusal:
        return Document(path, faults=(Fault.from_refusal(refusal),))
    return parse(path, text)


def refuse_if_emptied(path: str, text: str) -> None:
    """Refuse an empty file. We never write one, so a crash or a mistake has lost its lessons."""
    if not text.strip():
        message = "the file is empty; bring its lessons back with `git restore`, or delete it"
        raise Refusal("empty", message, path)


def parse(path: str, text: str) -> Document:
    """The document in a file's text."""
    return _Reader(path, text).read_document()


class _Section(NamedTuple):
    """A lesson's heading, the blocks under it, and the line at which the next one starts."""

    heading: Block
    body: list[Block]
    end: int


class _Reader:
    """Reads one file. Where a merge left markers, our side is read. Lines count from 0."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.repo = get_layer_for_path(path)
        self.faults: list[Fault] = []
        self.key: str | None = None  # of the lesson that is being read
        self.marker_lines = [
            text.count("\n", 0, marker.start()) for marker in conflicts.MARKER.finditer(text)
        ]
        if self.marker_lines:
            text = conflicts.side(text, conflicts.Side.OURS, keep_lines=True)
        self.text = text
        self.lines = text.split("\n")

    def read_document(self) -> Document:
        try:
            body_start = self._skip_front_matter()
        except Refusal as refusal:
            self._report(refusal.line, refusal.code, refusal.message)
            return Document(self.path, faults=tuple(self.faults))
        # The front matter is replaced by blank lines, so that the other lines keep their numbers.
        body_text = "\n" * body_start + "\n".join(self.lines[body_start:])
        header_blocks, sections = self._split_into_sections(blocks(body_text))
        first_heading = sections[0].heading.start if sections else len(self.lines)
        header = self._read_header(header_blocks, body_start, first_heading)
        lessons = []
        heading_lines = []
        for section in sections:
            line = section.heading.start + 1
            try:
                lessons.append(self._read_lesson(section))
                heading_lines.append(line)
            except Refusal as refusal:
                self._report(max(refusal.line, line), refusal.code, refusal.message)
        return Document(self.path, header, tuple(lessons), tuple(self.faults), tuple(heading_lines))

    def _split_into_sections(self, all_blocks: list[Block]) -> tuple[list[Block], list[_Section]]:
        """The blocks above the first lesson, and the lessons' sections."""
        header_blocks: list[Block] = []
        sections: list[_Section] = []
        for block in all_blocks:
            if block.tag == "h2":
                if sections:
                    sections[-1] = sections[-1]._replace(end=block.start)
                sections.append(_Section(block, [], len(self.lines)))
            elif sections:
                sections[-1].body.append(block)
            else:
                header_blocks.append(block)
        return header_blocks, sections

    def _skip_front_matter(self) -> int:
        """Check the front matter, and give the line after it."""
        reformatted = _FRONT_MATTER_AS_A_HEADING.match(self.text)
        if reformatted:
            _require_known_format(reformatted["version"])
            return reformatted[0].count("\n") + 1
        text = self.text.lstrip()
        if not text.startswith("--"):
            return 0
        delimiter_lines = (
            index for index, line in enumerate(self.lines) if re.fullmatch(r"\s*-{3,}\s*", line)
        )
        next(delimiter_lines, None)  # Skip the opening delimiter.
        closing_line = next(delimiter_lines, None)
        if closing_line is None:
            raise Refusal("front-matter", "the front matter is not closed with ---")
        try:
            metadata, _ = frontmatter.parse(text)
        except (yaml.YAMLError, ValueError):
            raise Refusal("front-matter", "the front matter is not valid YAML") from None
        _require_known_format(str(metadata.get("format")))
        return closing_line + 1

    def _read_header(self, header_blocks: list[Block], body_start: int, end: int) -> str:
        self._report_markers(0, end)
        for hidden in self._find_hidden_text(0, end):
            self._report(hidden.line, hidden.code, hidden.message)
        for index in range(body_start, end):
            if _belongs_in_a_lesson(self.lines[index]):
                message = "a lesson starts with a heading: ## area.symptom"
                self._report(index + 1, "stray-text", message)
                break
        front_matter = "\n".join(line.rstrip() for line in self.lines[:body_start] if line.strip())
        if _FRONT_MATTER_AS_A_HEADING.match(self.text):  # Mending it would only undo the formatter.
            front_matter = "\n".join(self.lines[:body_start])
        if not header_blocks:
            return front_matter or default_header(self.path)
        texts = ["\n".join(self.lines[block.start : block.end]).rstrip() for block in header_blocks]
        return "\n\n".join([front_matter or FRONT_MATTER, *texts])

    def _read_lesson(self, section: _Section) -> Lesson:
        heading, body, end = section
        self.key = None
        try:
            self.key = parse_key(heading.text)
        finally:
            self._report_markers(heading.start, end)
        for hidden in self._find_hidden_text(heading.start, end):
            raise hidden
        if not body or body[0].tag != "p":
            raise Refusal("schema", f"{self.key} has no rule; put one paragraph under its heading")
        items = []
        for block in body[1:]:
            if item := _parse_item(block, self.lines):
                items.append(item)
            else:
                message = "this is neither the rule nor a field; make it one, as in - **Why:** text"
                self._report(block.start + 1, "stray-text", message)
        if end == len(self.lines) and _is_cut_off(self.lines[-1], items):
            message = (
                "the file stops in the middle of a lesson; if it is whole, end it with a newline"
            )
            raise Refusal("cut-off", message, line=end)
        rule = literals.read_prose(markup.unescape_paragraph(collapse_whitespace(body[0].text)))
        return build_lesson(self.key, self.repo, rule, items, self._report)

    def _find_hidden_text(self, start: int, end: int) -> Iterator[Refusal]:
        for index in range(start, end):
            line = self.lines[index]
            if line.isprintable():
                continue
            hidden = re.search(HIDDEN_CHARACTER, line)
            if hidden:
                yield Refusal(
                    "hidden-text",
                    f"this line {explain_hidden_character(hidden[0])}",
                    line=index + 1,
                )

    def _report_markers(self, start: int, end: int) -> None:
        for index in self.marker_lines:
            if start <= index < end:
                cause = f"a merge left markers in {self.key or 'this file'}"
                way_out = "run pitfalls lint --fix"
                if self.key:
                    name = self.key if self.repo else f"{self.key} --general"
                    way_out += (
                        f", and if they stay: pitfalls update {name} --keep yours (or theirs)"
                    )
                self._report(index + 1, "conflict", f"{cause}; {way_out}")
                return

    def _report(self, line: int, code: str, message: str) -> None:
        self.faults.append(Fault(self.path, line, code, message, self.key))


def _require_known_format(version: str) -> None:
    if version.isdecimal() and int(version) > FORMAT:
        message = f"this is format {version} and this release reads {FORMAT}; upgrade pitfalls"
        raise Refusal("newer-format", message, line=2)
    if version != str(FORMAT):
        raise Refusal("front-matter", f"the front matter must say format: {FORMAT}", line=2)


def _parse_item(block: Block, lines: list[str], offset: int = 0) -> Item | None:
    """Parse a block as a labelled list item, or return None if it is not one.

    The block was parsed from `lines`, which start at line `offset` of the file.
    """
    if block.tag != "li" or not block.leaves or block.leaves[0].type != "inline":
        return None
    first, *rest = block.leaves
    labelled = _LABELLED.fullmatch(_unwrap(first.text))
    if not labelled:
        return None
    below = None
    nested: tuple[Item | None, ...] = ()
    lines_below = lines[first.end : block.end]
    if len(rest) == 1 and rest[0].type == "fence":
        below = rest[0].text.removesuffix("\n")
    elif rest:
        below = dedent("\n".join(lines_below)).strip("\n")
    if rest and labelled["label"].lower() == NESTED.lower():
        children = blocks("\n".join(lines_below))
        nested = tuple(_parse_item(child, lines_below, offset + first.end) for child in children)
    source = _normalize_bullet("\n".join(lines[block.start : block.end]))
    line = offset + block.start + 1
    text = labelled["text"].strip()
    first_line = first.text.partition("\n")[0][labelled.start("text") :].strip() or text
    return Item(line, labelled["label"], text, below, source, nested, first_line)


def _belongs_in_a_lesson(line: str) -> bool:
    labelled = _LABELLED.match(line.lstrip("-*+ "))
    if labelled and labelled["label"].lower() in LABELS:
        return True
    return _ALMOST_HEADING.match(line) is not None


def _unwrap(text: str) -> str:
    """A paragraph that an editor may have wrapped, on one line."""
    return re.sub(r"[ \t]*\n[ \t]*", " ", text) if "\n" in text else text


def _normalize_bullet(item: str) -> str:
    """A list item with `-` for its bullet, whether it had that, `*`, `+` or `1.`."""
    return "-" + item.lstrip().lstrip("0123456789")[1:].rstrip()


def _is_cut_off(last_line: str, items: list[Item]) -> bool:
    """Whether a file was cut off in the middle of its last lesson.

    Some editors omit the final newline, so that counts only if the text visibly breaks off too.
    """
    if items and items[-1].label.lower() in ("seen", "level", "type", "status", "load"):
        return False  # Such a value would fail to parse if it were cut.
    if last_line.endswith(f"** {YES}"):
        return False
    # After a final newline the last line is empty, and the empty string is in every string.
    last_character = last_line.strip()[-1:]
    return last_character not in ".!?`>)。！？）"
