"""Reading a lesson file. A fault costs one lesson, or the right to rewrite the file, not more."""

import re
from itertools import pairwise
from textwrap import dedent
from typing import NamedTuple

import frontmatter
import yaml
from markdown_it import MarkdownIt

from team_pitfalls.base import markup
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import HIDDEN, decode, one_line, why_hidden
from team_pitfalls.formats import conflicts
from team_pitfalls.formats.items import LABELS, Item, build_lesson
from team_pitfalls.formats.render import FRONT_MATTER, default_header
from team_pitfalls.lessons.document import FORMAT, Document, Fault
from team_pitfalls.lessons.key import parse_key
from team_pitfalls.lessons.layout import layer_of
from team_pitfalls.lessons.lesson import Lesson

# Blocks only: text inside a block is kept as it was typed.
MARKDOWN = MarkdownIt("commonmark").disable(
    ["inline", "text_join", "reference", "lheading", "code"]
)
_LABELLED = re.compile(
    r"(?:\*\*|__)?(\w[\w -]{0,39}?) ?(?:[:：](?:\*\*|__)|(?:\*\*|__)? ?[:：])(.*)"
)
_ALMOST_HEADING = re.compile(r"#{2,} ?[\w-]+\.\S+$")


class Block(NamedTuple):
    """A top-level block or list item, on lines `start` to `end` counted from 0."""

    tag: str
    start: int
    end: int
    parts: list[tuple[str, str, int]]  # the type, text and last line of each leaf in it


def parse_bytes(path: str, data: bytes) -> Document:
    """The document in a file's bytes."""
    try:
        return parse(path, decode(data, path))
    except Refusal as refusal:
        return Document(path, faults=(Fault.of(refusal),))


def parse(path: str, text: str) -> Document:
    """The document in a file's text."""
    return _Reader(path, text).document()


def blocks(text: str) -> list[Block]:
    """Any Markdown as a flat list of blocks."""
    found: list[Block] = []
    for token in MARKDOWN.parse(text):
        if token.map is None:
            continue
        if token.level == (token.tag == "li") and token.tag not in ("ul", "ol"):
            found.append(Block(token.tag or "html", token.map[0], token.map[1], []))
        if token.nesting == 0 and found:
            found[-1].parts.append((token.type, token.content, token.map[1]))
    return found


class _Reader:
    def __init__(self, path: str, text: str) -> None:
        self.path, self.repo = path, layer_of(path)
        self.faults: list[Fault] = []
        self.key: str | None = None
        self.markers = [text.count("\n", 0, m.start()) for m in conflicts.MARKER.finditer(text)]
        self.text = conflicts.side(text, "<", keep_lines=True) if self.markers else text
        self.lines = self.text.split("\n")

    def document(self) -> Document:
        try:
            body = self._front_matter()
        except Refusal as refusal:
            self._report(refusal.line, refusal.code, refusal.message)
            return Document(self.path, faults=tuple(self.faults))
        found = blocks("\n".join([""] * body + self.lines[body:]))
        starts = [at for at, block in enumerate(found) if block.tag == "h2"]
        edges = [*(found[at].start for at in starts), len(self.lines)]
        header = self._header(found[: starts[0]] if starts else found, body, edges[0])
        lessons: dict[int, Lesson] = {}
        for (first, last), end in zip(pairwise([*starts, len(found)]), edges[1:], strict=True):
            heading = found[first]
            try:
                lessons[heading.start + 1] = self._entry(heading, found[first + 1 : last], end)
            except Refusal as refusal:
                self._report(max(refusal.line, heading.start + 1), refusal.code, refusal.message)
        return Document(
            self.path, header, tuple(lessons.values()), tuple(self.faults), tuple(lessons)
        )

    def _front_matter(self) -> int:
        """Check the front matter, and give the line after it."""
        text = self.text.lstrip()
        if not text.startswith("--"):
            return 0
        rules = [at for at, line in enumerate(self.lines) if re.fullmatch(r"\s*-{3,}\s*", line)]
        if len(rules) < 2:
            raise Refusal("front-matter", "the front matter is not closed with ---")
        try:
            version = str(frontmatter.parse(text)[0].get("format"))
        except (yaml.YAMLError, ValueError):
            raise Refusal("front-matter", "the front matter is not valid YAML") from None
        if version.isdecimal() and int(version) > FORMAT:
            said = f"this is format {version} and this release reads {FORMAT}; upgrade pitfalls"
            raise Refusal("newer-format", said, line=2)
        if version != str(FORMAT):
            raise Refusal("front-matter", f"the front matter must say format: {FORMAT}", line=2)
        return rules[1] + 1

    def _header(self, found: list[Block], body: int, end: int) -> str:
        self._report_markers(0, end)
        for fault in self._hidden(0, end):
            self._report(*fault)
        for at in range(body, end):
            field = _LABELLED.match(self.lines[at].lstrip("-*+ "))
            if (field and field[1].lower() in LABELS) or _ALMOST_HEADING.match(self.lines[at]):
                self._report(
                    at + 1, "stray-text", "an entry starts with a heading: ## area.symptom"
                )
                break
        front = "\n".join(line.rstrip() for line in self.lines[:body] if line.strip())
        above = "\n\n".join("\n".join(self.lines[b.start : b.end]).rstrip() for b in found)
        return (
            f"{front or FRONT_MATTER}\n\n{above}" if above else front or default_header(self.path)
        )

    def _entry(self, heading: Block, body: list[Block], end: int) -> Lesson:
        self.key = None
        try:
            self.key = parse_key(heading.parts[0][1])
        finally:
            self._report_markers(heading.start, end)
        for line, code, message in self._hidden(heading.start, end):
            raise Refusal(code, message, line=line)
        if not body or body[0].tag != "p":
            raise Refusal("schema", f"{self.key} has no rule; put one paragraph under its heading")
        items = []
        for block in body[1:]:
            if block.tag == "li" and (item := self._item(block)):
                items.append(item)
            else:
                said = "this is neither the rule nor a field; make it one, as in - **Why:** text"
                self._report(block.start + 1, "stray-text", said)
        if end == len(self.lines) and _stops_short(self.lines[-1], items):
            said = "the file stops in the middle of an entry; if it is whole, end it with a newline"
            raise Refusal("cut-off", said, line=end)
        rule = markup.from_paragraph(one_line(body[0].parts[0][1]))
        return build_lesson(self.key, self.repo, rule, items, self._report)

    def _item(self, block: Block) -> Item | None:
        if not block.parts or block.parts[0][0] != "inline":
            return None
        (_, first, first_end), *rest = block.parts
        found = _LABELLED.fullmatch(
            re.sub(r"[ \t]*\n[ \t]*", " ", first) if "\n" in first else first
        )
        if not found:
            return None
        lines, below = self.lines[block.start : block.end], None
        if [kind for kind, _, _ in rest] == ["fence"]:
            below = rest[0][1].removesuffix("\n")
        elif rest:
            below = dedent("\n".join(self.lines[first_end : block.end])).strip("\n")
        source = "\n".join(["-" + lines[0].lstrip().lstrip("0123456789")[1:], *lines[1:]]).rstrip()
        return Item(block.start + 1, found[1], found[2].strip(), below, source)

    def _hidden(self, start: int, end: int) -> list[tuple[int, str, str]]:
        return [
            (at + 1, "hidden-text", f"this line {why_hidden(found[0])}")
            for at in range(start, end)
            if not self.lines[at].isprintable() and (found := re.search(HIDDEN, self.lines[at]))
        ]

    def _report_markers(self, start: int, end: int) -> None:
        lines = [at for at in self.markers if start <= at < end]
        if lines:
            said = f"a merge left markers in {self.key or 'this file'}; run pitfalls lint --fix, "
            self._report(lines[0] + 1, "conflict", said + "or keep one side and delete the rest")

    def _report(self, line: int, code: str, message: str) -> None:
        self.faults.append(Fault(self.path, line, code, message, self.key))


def _stops_short(last_line: str, items: list[Item]) -> bool:
    """A missing final newline is a habit of editors, unless the text visibly breaks off too."""
    closed = items and items[-1].label.lower() in ("seen", "level", "type", "status")
    return not closed and last_line.strip()[-1:] not in ".!?`)。！？）"
