"""The syntax tree of a bash script."""

from typing import NamedTuple


class Text(NamedTuple):
    """Characters of a word, with their quotes and escapes resolved."""

    text: str
    quoted: bool


class Variable(NamedTuple):
    """`$name`, or `${name[element] operator operand}`. Arithmetic is one with no name."""

    name: str
    quoted: bool
    element: str = ""
    operator: str = ""
    operand: "Word" = ()


class Substitution(NamedTuple):
    """`kind` is "$" for `$(…)` and backticks, and "<" or ">" for a process substitution."""

    body: "Node"
    quoted: bool
    kind: str = "$"


Part = Text | Variable | Substitution
Word = tuple[Part, ...]


class Assignment(NamedTuple):
    """`name=word`, `name+=word`, or with several words or none, `name=(…)`."""

    name: str
    words: list[Word]
    is_array: bool
    appends: bool


class Redirect:
    """`target` is a file or descriptor; or for `<<`, the text, once its lines have been read."""

    def __init__(self, descriptor: str, operator: str, target: Word) -> None:
        self.descriptor = descriptor
        self.operator = operator
        self.target = target


class Simple(NamedTuple):
    """A command. The assignments of `export` and its kin are among `assignments`."""

    assignments: list[Assignment]
    words: list[Word]
    redirects: list[Redirect]


class Pipeline(NamedTuple):
    stages: list["Node"]
    negated: bool


class Chain(NamedTuple):
    """Commands, each with the operator before it: ";", "&&" or "||"."""

    links: list[tuple[str, "Node"]]


class Subshell(NamedTuple):
    body: "Node"
    in_background: bool = False


class Branches(NamedTuple):
    """`if` and `case`: conditions with their bodies. An `else` has no condition."""

    branches: list[tuple["Node | None", "Node"]]


class For(NamedTuple):
    variable: str
    words: list[Word]
    body: "Node"


class While(NamedTuple):
    condition: "Node"
    body: "Node"


class Test(NamedTuple):
    """`[[ … ]]`, `(( … ))` or the patterns of a `case`: words that are expanded and never run."""

    words: list[Word]


class Function(NamedTuple):
    name: str
    body: "Node"


class Redirected(NamedTuple):
    body: "Node"
    redirects: list[Redirect]


Node = Simple | Pipeline | Chain | Subshell | Branches | For | While | Test | Function | Redirected


def literal(word: Word) -> str:
    """The characters of a word, without whatever it expands."""
    return "".join(part.text for part in word if isinstance(part, Text))
