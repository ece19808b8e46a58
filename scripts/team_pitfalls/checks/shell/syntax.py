"""The syntax tree of a bash script.

The nodes are plain classes: declaring them as named tuples takes a hook longer than parsing.
"""

from typing import NamedTuple


class Text(NamedTuple):
    """Characters of a word, with their quotes and escapes resolved."""

    text: str
    quoted: bool


class Variable:
    """`$name`, or `${name[element] operator operand}`. Arithmetic has an empty name."""

    def __init__(
        self, name: str, quoted: bool, element: str = "", operator: str = "", operand: "Word" = ()
    ) -> None:
        self.name = name
        self.quoted = quoted
        self.element = element
        self.operator = operator
        self.operand = operand


class Substitution:
    """`kind` is "$" for `$(…)` and backticks, and "<" or ">" for a process substitution."""

    def __init__(self, body: "Node", quoted: bool, kind: str = "$") -> None:
        self.body = body
        self.quoted = quoted
        self.kind = kind


Part = Text | Variable | Substitution
Word = tuple[Part, ...]


class Assignment:
    """`name=word`, `name+=word`, or with several words or none, `name=(…)`."""

    def __init__(self, name: str, words: list[Word], is_array: bool, appends: bool) -> None:
        self.name = name
        self.words = words
        self.is_array = is_array
        self.appends = appends


class Redirect:
    """`target` is a file or descriptor. For `<<` it is the here-document, once that is read."""

    def __init__(self, descriptor: str, operator: str, target: Word) -> None:
        self.descriptor = descriptor
        self.operator = operator
        self.target = target


class Simple:
    """A command. `assignments` includes those given to `export`, `local` and the like."""

    def __init__(
        self, assignments: list[Assignment], words: list[Word], redirects: list[Redirect]
    ) -> None:
        self.assignments = assignments
        self.words = words
        self.redirects = redirects


class PowerShellCommand(Simple):
    """A command whose words may be aliases, in any letter case, with backslashes in paths."""


class Pipeline:
    def __init__(self, stages: list["Node"], negated: bool) -> None:
        self.stages = stages
        self.negated = negated


class Chain:
    """Commands, each with the operator before it: ";", "&&" or "||"."""

    def __init__(self, links: list[tuple[str, "Node"]]) -> None:
        self.links = links


class Subshell:
    def __init__(self, body: "Node", in_background: bool = False) -> None:
        self.body = body
        self.in_background = in_background


class Branches:
    """`if` and `case`: conditions with their bodies. An `else` has no condition."""

    def __init__(self, branches: list[tuple["Node | None", "Node"]]) -> None:
        self.branches = branches


class For:
    def __init__(self, variable: str, words: list[Word], body: "Node") -> None:
        self.variable = variable
        self.words = words
        self.body = body


class While:
    def __init__(self, condition: "Node", body: "Node") -> None:
        self.condition = condition
        self.body = body


class Test:
    """`[[ … ]]`, `(( … ))` or the patterns of a `case`: words that are expanded and never run."""

    def __init__(self, words: list[Word]) -> None:
        self.words = words


class LastStatus:
    """PowerShell's `$?` or `$LASTEXITCODE`, as a condition."""


class Function:
    def __init__(self, name: str, body: "Node") -> None:
        self.name = name
        self.body = body


class Redirected:
    def __init__(self, body: "Node", redirects: list[Redirect]) -> None:
        self.body = body
        self.redirects = redirects


Node = (
    Simple
    | Pipeline
    | Chain
    | Subshell
    | Branches
    | For
    | While
    | Test
    | LastStatus
    | Function
    | Redirected
)


def literal(word: Word) -> str:
    """Return the literal text of a word, leaving out its variables and substitutions."""
    return "".join(part.text for part in word if isinstance(part, Text))
