"""Parsing shell source with tree-sitter-bash, which falls short of bash in a few places."""

import re
import shlex
import time
from functools import cache
from itertools import count, takewhile
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

MAX_MARKS = 1000
_HEREDOC = (
    r"""(?<!<)<<(?P<tabs>-?)[ \t]*(?P<quote>['"\\]?)(?P<end>[\w.-]+)['"]?"""
    r"""|'[^']*'|"(?:[^"\\]|\\.)*"|(?:^|\s)#.*"""
)


def parse(text: str, deadline: float) -> "Node":
    """The syntax tree of as much of the source as there is time for."""
    text = _thinned(_thinned(text, r"\|&?"), "`")
    tree = _parse(text, deadline)
    if tree.has_error:
        # Bash takes these, and the grammar does not: `cat <<A; x`, `cat <<A <<B` and `((x); y)`.
        mended = re.sub(r"(?m)^\(\(", "( (", _with_here_strings(text))
        return tree if mended == text else _parse(mended, deadline)
    return tree


def _thinned(text: str, mark: str) -> str:
    """Source in which a mark, after very many, is read as `;`. Its commands are still seen.

    Pipes and backticks can take the grammar quadratic memory: 24 GB for 50,000 pipes.
    """
    if len(text) <= MAX_MARKS:
        return text
    marks, pattern = count(), rf"\\.|[|>]\||({mark})"
    return re.sub(pattern, lambda m: ";" if m[1] and next(marks) >= MAX_MARKS else m[0], text)


def _with_here_strings(text: str) -> str:
    lines = text.split("\n")
    rest, ends = iter(lines), {line.lstrip("\t") for line in lines}

    def inline(found: re.Match[str]) -> str:
        if found["end"] not in ends:
            return found[0]
        tabs = "\t" if found["tabs"] else ""
        body = "\n".join(takewhile(lambda line: line.lstrip(tabs) != found["end"], rest))
        expanding = '"' + re.sub(r'\\?"', r"\"", body) + '"'
        return f"<<< {shlex.quote(body) if found['quote'] else expanding}"

    return "\n".join(re.sub(_HEREDOC, inline, line) if "<<" in line else line for line in rest)


def _parse(text: str, deadline: float) -> "Node":
    data, parsing = text.encode(errors="replace"), True

    def read(offset: int, _: object) -> bytes:
        # Some input makes the grammar quadratic. For the parser, the line ends when time does.
        return b"" if parsing and time.process_time() > deadline else data[offset : offset + 1024]

    tree = _parser().parse(read)
    parsing = False
    return tree.root_node


@cache
def _parser() -> "Parser":
    import tree_sitter_bash  # only a line that a check concerns pays for these imports
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language()))
