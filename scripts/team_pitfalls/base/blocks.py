"""Any Markdown as a flat list of blocks, with the text in them as it was typed."""

from typing import NamedTuple

from markdown_it import MarkdownIt

# Without these rules, an indented line or one above `---` is still part of its paragraph.
_MARKDOWN = MarkdownIt("commonmark").disable(
    ["inline", "text_join", "reference", "lheading", "code"]
)
HEADINGS = "h1", "h2", "h3", "h4", "h5", "h6"


class Leaf(NamedTuple):
    """A run of text in a block. `type` is markdown-it's, such as "inline" or "fence"."""

    type: str
    text: str
    end: int


class Block(NamedTuple):
    """A top-level block or list item. It has the lines from `start` up to `end`, counted from 0."""

    tag: str
    start: int
    end: int
    leaves: list[Leaf]

    @property
    def text(self) -> str:
        """The text of a heading or paragraph, or the start of a list item."""
        return self.leaves[0].text if self.leaves else ""


def blocks(text: str) -> list[Block]:
    """Split a text into blocks. Each item of a list is one block, with all that is nested in it."""
    result: list[Block] = []
    for token in _MARKDOWN.parse(text):
        if token.map is None:
            continue  # a closing tag
        start, end = token.map
        is_top_item = token.level == 1 and token.tag == "li"
        is_top_block = token.level == 0 and token.tag not in ("ul", "ol")
        if is_top_item or is_top_block:
            result.append(Block(token.tag or "html", start, end, []))
        if token.nesting == 0 and result:
            result[-1].leaves.append(Leaf(token.type, token.content, end))
    return result
