"""Parsing with tree-sitter-powershell, which trips over some ordinary arguments of programs.

It is given a copy of the line in which those are masked, without changing any byte offset:

    git checkout --force=yes -- ./a      git checkout xxforce yes xx .\\a

So the tree has the right statements, and their text is read from the line itself.
"""

import re
from collections.abc import Callable
from functools import cache

import tree_sitter_powershell
from tree_sitter import Language, Node, Parser

_LIST_OF_WORDS = rb"""(?<=\s)[A-Za-z.~*][^\s,()"'$]*(?:,[ \t]*[^\s,()"'$]*)+"""  # a,b
_MASKS: tuple[tuple[bytes, bytes | Callable[[re.Match[bytes]], bytes]], ...] = (
    (rb"(?<=\s)(-[\w.-]+)=", rb"\1 "),  # --name=value
    (rb"(?<=\s)--(?![%$])", rb"xx"),  # the -- of an option, which would parse as a decrement
    (rb"(?<=\s)-(?=\s*(?:$|[;|)}\n]))", rb"x"),  # a lone dash, for stdin
    (rb"(?<=\s)@(?=[\w.-]+/)", rb"x"),  # @types/node
    (rb"(?<=\w)[@^]\{(\w*)\}", rb"xx\1x"),  # stash@{0}
    (rb"(?<=[\w.~])/(?=[A-Za-z_.])|(?<![^\s;&|({])/(?=\w+/)", rb"\\"),  # ./scripts/build.sh
    (rb"(?<=`[nrt])#", rb"x"),  # a # after an escape such as `n does not start a comment
    (rb"(?<=\s)\?\?(?==?\s)", rb" +"),  # $a ?? $b
    (rb"""(?<=[\w)"'] )\?( [^\n;|]*? ):(?= )""", rb"+\1+"),  # $a ? $b : $c
    (rb"""(?<=[\w"'] )([A-Za-z][\w.-]*)=(?=["'])""", rb"\1 "),  # set name="a b"
    (rb"(?<=\d)[KMGT]B\b", rb"kb"),
    (rb"(?<=>\s)\$(?:env:)?\w+(?=\\)", lambda match: b"x" * len(match[0])),  # > $env:TEMP\a
    (rb"(?<![&>])&(?=[ \t]*(?:$|[;\n}]))", rb";"),  # a job in the background
    (_LIST_OF_WORDS, lambda match: match[0].replace(b",", b" ")),
)


def parse(source: bytes) -> Node:
    """Parse a line. An empty statement is appended, since a lone comment would not parse."""
    for pattern, mask in _MASKS:
        source = re.sub(pattern, mask, source)
    return _make_parser().parse(source + b"\n;").root_node


def find_first_error(node: Node) -> int:
    """Return the number of the first line that does not parse."""
    while True:
        bad_children = [child for child in node.children if child.has_error]
        if not bad_children:
            return node.start_point.row + 1
        node = bad_children[0]


@cache
def _make_parser() -> Parser:
    return Parser(Language(tree_sitter_powershell.language()))
