"""Reading a shell line without running it: its commands, and the files it plainly changes."""

import posixpath
import re
import time
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from team_pitfalls.shell import effects
from team_pitfalls.shell.command import UNKNOWN, Command, Words
from team_pitfalls.shell.effects import Write
from team_pitfalls.shell.grammar import parse
from team_pitfalls.shell.quoting import BACKTICKS, Unquoter, text_of
from team_pitfalls.shell.wrappers import unwrap

if TYPE_CHECKING:
    from tree_sitter import Node

# Absurd lines end quickly: past these limits, the rest of a line is not looked at.
MAX_DEPTH = 100
MAX_SECONDS = 1

Proof = frozenset[Words]
NOTHING: Proof = frozenset()
_SEQUENCES = "program", "compound_statement", "subshell", "command_substitution"


class Script(NamedTuple):
    """`proves`: the commands that passed if the line exits 0. `exact`: it ran no other."""

    commands: list[Command]
    writes: list[Write]
    proves: Proof
    exact: bool


@lru_cache(maxsize=64)
def read_shell(line: str) -> Script:
    """What a line would do."""
    walk = _Walk()
    proves = walk.source(line, NOTHING, None)
    return Script(walk.commands, walk.writes, proves, walk.innermost == proves)


class _Walk:
    """Each step takes what has passed before it and its input, and gives what it proves."""

    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.writes: list[Write] = []
        self.innermost: set[Words] = set()
        self.functions: dict[str, Node] = {}
        self.cwd, self.last_cwd = ".", UNKNOWN
        self.printed: str | None = None  # by the last command, where that is plain
        self.depth = 0
        self.deadline = time.process_time() + MAX_SECONDS

    def source(self, text: str, after: Proof, stdin: str | None) -> Proof:
        tree = parse(text.replace(UNKNOWN, "${_}") + "\n", self.deadline)
        return self.node(tree, after, stdin)

    def _is_spent(self) -> bool:
        return self.depth >= MAX_DEPTH or time.process_time() > self.deadline

    def node(
        self, node: "Node", after: Proof, stdin: str | None, redirects: Sequence["Node"] = ()
    ) -> Proof:
        if self._is_spent() or node.type == "comment":
            return NOTHING
        self.depth += 1
        parts = node.named_children
        match node.type:
            case "command":
                proves = self._command(node, after, stdin, redirects)
            case "list":
                proves = self._list(node, after, stdin, redirects)
            case "pipeline":
                for stage in parts[:-1]:
                    self.node(stage, after, stdin)
                    stdin = self.printed
                proves = self.node(parts[-1], after, stdin, redirects)
            case "redirected_statement" if node.child_by_field_name("body"):
                proves = self.node(parts[0], after, stdin, [*parts[1:], *redirects])
            case "function_definition":
                self.functions[text_of(parts[0])] = node.child_by_field_name("body") or parts[-1]
                proves = NOTHING
            case "command_substitution" if text_of(node).startswith("`"):
                for found in re.finditer(BACKTICKS, text_of(node)):
                    self.source(re.sub(r"\\([`\\$])", r"\1", found[1] or ""), after, None)
                proves = NOTHING
            case "file_redirect":
                proves = self._redirected(None, [], after, stdin, [node])
            case _:
                proves = self._redirected(node, [], after, stdin, redirects)
        self.depth -= 1
        return proves

    def _sequence(self, node: "Node", after: Proof, stdin: str | None) -> Proof:
        cwd, proves = self.cwd, NOTHING
        for child in node.children:
            if child.type == "&":
                proves = NOTHING
            elif child.is_named and child.type != "comment":
                proves = self.node(child, after, stdin)
        if node.type in ("subshell", "command_substitution"):
            self.cwd = cwd
        if node.named_child_count != 1:
            self.printed = None
        return proves if node.type in _SEQUENCES else NOTHING

    def _list(
        self, node: "Node", after: Proof, stdin: str | None, redirects: Sequence["Node"]
    ) -> Proof:
        chain = []  # the grammar nests a long list to the left, too deep to recurse into
        while node.type == "list":
            first, *_, last = node.named_children
            chain.append((any(child.type == "&&" for child in node.children), last))
            node = first
        proves = self.node(node, after, stdin)
        while chain:
            needs_success, step = chain.pop()
            proves = proves if needs_success else NOTHING
            written = len(self.writes)
            own = self.node(step, after | proves, None, () if chain else redirects)
            # What passed before a write says nothing of the files after it.
            kept = proves if len(self.writes) == written and len(proves) < MAX_DEPTH else NOTHING
            proves = kept | own if needs_success else NOTHING
        self.printed = None
        return proves

    def _command(
        self, node: "Node", after: Proof, stdin: str | None, redirects: Sequence["Node"]
    ) -> Proof:
        words, own = [], []
        for child in node.named_children:
            if child.type.endswith("_redirect"):
                own.append(child)
            elif child.type in ("variable_assignment", "subshell"):
                self.node(child, after, None)
            else:
                words.append(child)
        return self._redirected(None, words, after, stdin, [*own, *redirects])

    def _redirected(
        self,
        body: "Node | None",
        word_nodes: list["Node"],
        after: Proof,
        stdin: str | None,
        redirects: Sequence["Node"],
    ) -> Proof:
        """Run a compound `body`, or the command of `word_nodes`, under its redirections."""
        unquoter = Unquoter(lambda inner: self._substitute(inner, after))
        around = unquoter.redirections(redirects)
        words = unquoter.words([*word_nodes, *around.arguments])
        stdin = next((s for s in (around.stdin, unquoter.piped) if s is not None), stdin)
        cwd = self.cwd
        proves = self._sequence(body, after, stdin) if body else self._run(words, after, stdin)
        for target in around.targets:
            self._write(cwd, Write(target, self.printed))
        # The grammar hangs the rest of a here-document's line under the here-document.
        for operator, tail in around.tails:
            if operator == "&&":
                proves |= self.node(tail, after | proves, None)
            else:
                self.node(tail, after, self.printed if operator == "|" else None)
                proves = NOTHING
        return proves

    def _substitute(self, inner: "Node | str", after: Proof) -> str | None:
        self.printed = None
        if isinstance(inner, str):
            self.source(inner, after, None)
        else:
            self.node(inner, after, None)
        return self.printed

    def _run(self, words: Words, after: Proof, stdin: str | None) -> Proof:
        self.printed = None
        if not words or self._is_spent():
            return NOTHING
        if body := self.functions.get(words[0]):
            others = self.functions
            self.functions = {name: node for name, node in others.items() if name != words[0]}
            proves = self.node(body, after, stdin)
            self.functions = others
            return proves
        words = (words[0].rpartition("/")[2], *words[1:])
        cwd, plain = self.cwd, words
        if words[:2] == ("git", "-C") and words[2:]:
            cwd, plain = _join(cwd, words[2]), ("git", *words[3:])
        self.commands.append(Command(words, after, cwd, stdin))
        if words[0] in ("cd", "pushd", "popd"):
            named = {"cd": "~", "-": self.last_cwd, "popd": self.last_cwd}
            self.cwd, self.last_cwd = named.get(words[-1]) or _join(cwd, words[-1]), cwd
        for write in effects.writes(plain, stdin):
            self._write(cwd, write)
        wrapped: Proof | None = None
        self.depth += 1
        for runs, faithful in unwrap(words, stdin):
            if isinstance(runs, str):
                cwd = self.cwd
                inner = self.source(runs, after, None if runs is stdin else stdin)
                self.cwd = self.cwd if words[0] == "eval" else cwd
            else:
                inner = self._run(runs, after, stdin)
            wrapped = inner if faithful else wrapped
        self.depth -= 1
        if wrapped is None:
            self.innermost.add(words)
            self.printed = effects.output(words, stdin)
        return frozenset([words]) if wrapped is None else wrapped

    def _write(self, cwd: str, write: Write) -> None:
        path = _join(cwd, write.path)
        if write.path and UNKNOWN not in posixpath.dirname(path) and not path.startswith("/dev/"):
            self.writes.append(write._replace(path=path))


def _join(cwd: str, path: str) -> str:
    return path if path.startswith(("~", UNKNOWN)) else posixpath.join(cwd, path)
