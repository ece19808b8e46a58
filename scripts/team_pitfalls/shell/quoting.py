"""From shell syntax to the values that a program receives: words, input and redirections."""

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from team_pitfalls.shell.command import UNKNOWN, Words

if TYPE_CHECKING:
    from tree_sitter import Node

BACKTICKS = r"(?s)\\.|`((?:\\.|[^`\\])*)`"
_LITERAL = "string_content", "heredoc_content"
_FOLDERS = {"$PWD": ".", "${PWD}": ".", "$(pwd)": ".", "$HOME": "~", "${HOME}": "~"}
_WRITING = ">", ">>", ">|", "&>", "&>>", ">&"


class Redirections(NamedTuple):
    """What a command's redirections hold. The grammar also puts later arguments there."""

    stdin: str | None
    targets: list[str]
    arguments: list["Node"]
    tails: list[tuple[str, "Node"]]


class Unquoter:
    """`substitute` follows a substitution, and gives what it prints where that is plain."""

    def __init__(self, substitute: Callable[["Node | str"], str | None]) -> None:
        self.substitute = substitute
        self.piped: str | None = None  # what a `<(…)` argument holds

    def words(self, nodes: Iterable["Node"]) -> Words:
        """A command's words."""
        words: list[str] = []
        last = None
        for node in nodes:
            value = self.word(node)
            if last and _is_one_word(last, node):
                words[-1] += value
            else:
                words.append(value)
            last = node
        return tuple(words)

    def word(self, node: "Node") -> str:
        """One word without its quoting."""
        match node.type:
            case "word" | "number":
                return _unescape(text_of(node), ".")
            case "raw_string":
                return text_of(node)[1:-1]
            case "ansi_c_string":
                escaped = text_of(node)[2:-1].encode("latin-1", "backslashreplace")
                known = re.sub(rb"\\([^\\abfnrtvxu0-7'\"])", rb"\1", escaped)
                return known.decode("unicode_escape", "replace")
            case "string":
                return self._expand(node, '[$`"\\\\\n]')[1:-1]
            case "concatenation" | "command_name" | "translated_string":
                return "".join(map(self.word, node.children))
            case "process_substitution":
                self.piped = self.substitute(node)
                return "/dev/stdin"
        if not node.is_named:
            return text_of(node).removeprefix("$")
        self.substitute(node)
        return _FOLDERS.get(text_of(node), UNKNOWN)

    def redirections(self, nodes: Iterable["Node"]) -> Redirections:
        """Sort out a command's redirections."""
        found, stdin, pending = Redirections(None, [], [], []), None, list(nodes)
        for node in pending:
            if node.type == "herestring_redirect":
                stdin = self.word(node.named_children[-1]) + "\n"
            elif node.type == "heredoc_redirect":
                stdin = self._heredoc(node)
                pending += node.children_by_field_name("redirect")
                found.arguments.extend(node.children_by_field_name("argument"))
                found.tails.extend(("|", c) for c in node.children if c.type == "pipeline")
                if right := node.child_by_field_name("right"):
                    found.tails.append((text_of(node.child_by_field_name("operator")), right))
            elif destinations := node.children_by_field_name("destination"):
                target = self.word(destinations[0])
                found.arguments.extend(destinations[1:])
                operator = next(child.type for child in node.children if not child.is_named)
                if operator in _WRITING and not (operator == ">&" and target.isdigit()):
                    found.targets.append(target)
        return found._replace(stdin=stdin)

    def _heredoc(self, node: "Node") -> str:
        parts = {child.type: child for child in node.children}
        body = parts.get("heredoc_body")
        if body is None or re.search(r"""['"\\]""", text_of(parts.get("heredoc_start"))):
            return text_of(body)
        # The grammar finds no backticks in a here-document, and misses an indented `$(…)`.
        text, missed = text_of(body), BACKTICKS + r"|(?m:^[ \t]*\$\(([^\n]*)\))"
        for found in re.finditer(missed, text):
            if source := found[1] or found[2]:
                self.substitute(source)
        return self._expand(body, "[$`\\\\\n]")

    def _expand(self, node: "Node", escapable: str) -> str:
        """Text in which expansions happen but nothing is split."""
        data, at, parts = node.text or b"", 0, []
        for child in node.named_children:
            if child.type not in _LITERAL:
                before = data[at : child.start_byte - node.start_byte].decode(errors="replace")
                before += re.split(r"[$`]", text_of(child), maxsplit=1)[0]  # leading blanks
                printed = self.substitute(child)
                plain = printed is not None and child.type == "command_substitution"
                unknown = _FOLDERS.get(text_of(child).strip(), UNKNOWN)
                value = (printed or "").rstrip("\n") if plain else unknown
                parts += [_unescape(before, escapable), value]
                at = child.end_byte - node.start_byte
        return "".join([*parts, _unescape(data[at:].decode(errors="replace"), escapable)])


def text_of(node: "Node | None") -> str:
    """A node's source."""
    return (node.text or b"").decode(errors="replace") if node else ""


def _unescape(text: str, escapable: str) -> str:
    if "\\" not in text:
        return text
    return re.sub(rf"(?s)\\({escapable})", lambda found: found[1].strip("\n"), text)


def _is_one_word(left: "Node", right: "Node") -> bool:
    """Whether only a line continuation, or nothing, stands between two nodes."""
    gap = right.start_byte - left.end_byte
    return gap == 0 or (gap == 2 and right.start_point[0] > left.end_point[0])
