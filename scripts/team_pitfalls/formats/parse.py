"""Reading a file of lessons. A fault costs one lesson, or the right to rewrite the file."""

import re
from collections.abc import Iterator
from textwrap import dedent
from typing import NamedTuple

import frontmatter
import yaml

from team_pitfalls.base import markup
from team_pitfalls.base.blocks import Block, blocks
from team_pitfalls.base.fault import Fault
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import HIDDEN, decode, one_line, why_hidden
from team_pitfalls.formats import conflicts
from team_pitfalls.formats.items import LABELS, Item, build_lesson
from team_pitfalls.formats.render import FORMAT, FRONT_MATTER, NESTED, YES, default_header
from team_pitfalls.lessons.document import Document
from team_pitfalls.lessons.key import parse_key
from team_pitfalls.lessons.layout import layer_of
from team_pitfalls.lessons.lesson import Lesson

# `**Label:** text`, `**Label**: text` or `Label: text`, with either width of colon.
_LABELLED = re.compile(
    r"(?:\*\*|__)?(?P<label>\w[\w -]{0,39}?) ?(?:[:：](?:\*\*|__)|(?:\*\*|__)? ?[:：])(?P<text>.*)"
)
_ALMOST_HEADING = re.compile(r"#{2,} ?[\w-]+\.\S+$")


def parse_bytes(path: str, data: bytes) -> Document:
    """The document in a file's bytes."""
    try:
        text = decode(data, path)
        refuse_if_emptied(path, text)
    except Refusal as refusal:
        return Document(path, faults=(Fault.of(refusal),))
    return parse(path, text)


def refuse_if_emptied(path: str, text: str) -> None:
    """We leave no empty file, but a crash or a slip does, and its lessons are then gone."""
    if not text.strip():
        said = "the file is empty; bring its lessons back with `git restore`, or delete it"
        raise Refusal("empty", said, path)


def parse(path: str, text: str) -> Document:
    """The document in a file's text."""
    return _Reader(path, text).document()


class _Section(NamedTuple):
    """A lesson's heading, the blocks under it, and the line at which the next one starts."""

    heading: Block
    body: list[Block]
    end: int


class _Reader:
    """Reads one file. Where a merge left markers, our side is read. Lines count from 0."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.repo = layer_of(path)
        self.faults: list[Fault] = []
        self.key: str | None = None  # of the lesson that is being read
        self.markers = [text.count("\n", 0, m.start()) for m in conflicts.MARKER.finditer(text)]
        if self.markers:
            text = conflicts.side(text, conflicts.Side.OURS, keep_lines=True)
        self.text = text
        self.lines = text.split("\n")

    def document(self) -> Document:
        try:
            body = self._after_front_matter()
        except Refusal as refusal:
            self._report(refusal.line, refusal.code, refusal.message)
            return Document(self.path, faults=tuple(self.faults))
        # Blank lines in place of the front matter keep the numbers of the rest.
        above, sections = self._split(blocks("\n" * body + "\n".join(self.lines[body:])))
        first_heading = sections[0].heading.start if sections else len(self.lines)
        header = self._header(above, body, first_heading)
        lessons = []
        lines = []
        for section in sections:
            line = section.heading.start + 1
            try:
                lessons.append(self._lesson(section))
                lines.append(line)
            except Refusal as refusal:
                self._report(max(refusal.line, line), refusal.code, refusal.message)
        return Document(self.path, header, tuple(lessons), tuple(self.faults), tuple(lines))

    def _split(self, found: list[Block]) -> tuple[list[Block], list[_Section]]:
        """The blocks above the first lesson, and the lessons' sections."""
        above: list[Block] = []
        sections: list[_Section] = []
        for block in found:
            if block.tag == "h2":
                if sections:
                    sections[-1] = sections[-1]._replace(end=block.start)
                sections.append(_Section(block, [], len(self.lines)))
            elif sections:
                sections[-1].body.append(block)
            else:
                above.append(block)
        return above, sections

    def _after_front_matter(self) -> int:
        """Check the front matter, and give the line after it."""
        text = self.text.lstrip()
        if not text.startswith("--"):
            return 0
        rules = (at for at, line in enumerate(self.lines) if re.fullmatch(r"\s*-{3,}\s*", line))
        next(rules, None)
        closing = next(rules, None)
        if closing is None:
            raise Refusal("front-matter", "the front matter is not closed with ---")
        try:
            metadata, _ = frontmatter.parse(text)
        except (yaml.YAMLError, ValueError):
            raise Refusal("front-matter", "the front matter is not valid YAML") from None
        version = str(metadata.get("format"))
        if version.isdecimal() and int(version) > FORMAT:
            said = f"this is format {version} and this release reads {FORMAT}; upgrade pitfalls"
            raise Refusal("newer-format", said, line=2)
        if version != str(FORMAT):
            raise Refusal("front-matter", f"the front matter must say format: {FORMAT}", line=2)
        return closing + 1

    def _header(self, above: list[Block], body: int, end: int) -> str:
        self._report_markers(0, end)
        for hidden in self._hidden_text(0, end):
            self._report(hidden.line, hidden.code, hidden.message)
        for at in range(body, end):
            if _belongs_in_a_lesson(self.lines[at]):
                said = "a lesson starts with a heading: ## area.symptom"
                self._report(at + 1, "stray-text", said)
                break
        front = "\n".join(line.rstrip() for line in self.lines[:body] if line.strip())
        if not above:
            return front or default_header(self.path)
        texts = ["\n".join(self.lines[block.start : block.end]).rstrip() for block in above]
        return "\n\n".join([front or FRONT_MATTER, *texts])

    def _lesson(self, section: _Section) -> Lesson:
        heading, body, end = section
        self.key = None
        try:
            self.key = parse_key(heading.text)
        finally:
            self._report_markers(heading.start, end)
        for hidden in self._hidden_text(heading.start, end):
            raise hidden
        if not body or body[0].tag != "p":
            raise Refusal("schema", f"{self.key} has no rule; put one paragraph under its heading")
        items = []
        for block in body[1:]:
            if item := _item(block, self.lines):
                items.append(item)
            else:
                said = "this is neither the rule nor a field; make it one, as in - **Why:** text"
                self._report(block.start + 1, "stray-text", said)
        if end == len(self.lines) and _stops_short(self.lines[-1], items):
            said = "the file stops in the middle of a lesson; if it is whole, end it with a newline"
            raise Refusal("cut-off", said, line=end)
        rule = markup.from_paragraph(one_line(body[0].text))
        return build_lesson(self.key, self.repo, rule, items, self._report)

    def _hidden_text(self, start: int, end: int) -> Iterator[Refusal]:
        for at in range(start, end):
            line = self.lines[at]
            if not line.isprintable() and (found := re.search(HIDDEN, line)):
                yield Refusal("hidden-text", f"this line {why_hidden(found[0])}", line=at + 1)

    def _report_markers(self, start: int, end: int) -> None:
        for at in self.markers:
            if start <= at < end:
                cause = f"a merge left markers in {self.key or 'this file'}"
                way_out = "run pitfalls lint --fix, or keep one side and delete the rest"
                self._report(at + 1, "conflict", f"{cause}; {way_out}")
                return

    def _report(self, line: int, code: str, message: str) -> None:
        self.faults.append(Fault(self.path, line, code, message, self.key))


def _item(block: Block, lines: list[str], offset: int = 0) -> Item | None:
    """The item in a block of some lines, which start at a line of the file."""
    if block.tag != "li" or not block.leaves or block.leaves[0].type != "inline":
        return None
    first, *rest = block.leaves
    labelled = _LABELLED.fullmatch(_unwrapped(first.text))
    if not labelled:
        return None
    below = None
    nested: tuple[Item | None, ...] = ()
    under = lines[first.end : block.end]
    if len(rest) == 1 and rest[0].type == "fence":
        below = rest[0].text.removesuffix("\n")
    elif rest:
        below = dedent("\n".join(under)).strip("\n")
    if rest and labelled["label"].lower() == NESTED.lower():
        nested = tuple(_item(each, under, offset + first.end) for each in blocks("\n".join(under)))
    source = _with_dash("\n".join(lines[block.start : block.end]))
    line = offset + block.start + 1
    return Item(line, labelled["label"], labelled["text"].strip(), below, source, nested)


def _belongs_in_a_lesson(line: str) -> bool:
    labelled = _LABELLED.match(line.lstrip("-*+ "))
    if labelled and labelled["label"].lower() in LABELS:
        return True
    return _ALMOST_HEADING.match(line) is not None


def _unwrapped(text: str) -> str:
    """A paragraph that an editor may have wrapped, on one line."""
    return re.sub(r"[ \t]*\n[ \t]*", " ", text) if "\n" in text else text


def _with_dash(item: str) -> str:
    """A list item with `-` for its bullet, whether it had that, `*`, `+` or `1.`."""
    return "-" + item.lstrip().lstrip("0123456789")[1:].rstrip()


def _stops_short(last_line: str, items: list[Item]) -> bool:
    """A missing final newline is a habit of editors, unless the text visibly breaks off too."""
    if items and items[-1].label.lower() in ("seen", "level", "type", "status", "load"):
        return False  # such a value would not be read if it were cut
    return not last_line.endswith(f"** {YES}") and last_line.strip()[-1:] not in ".!?`)。！？）"
