"""PowerShell's statements as bash's, so that one walk follows both."""

import re
from collections.abc import Iterator

from tree_sitter import Node as Parsed

from team_pitfalls.shell.command import COMMA, UNKNOWN
from team_pitfalls.shell.limits import Limits
from team_pitfalls.shell.powershell.grammar import find_first_error, parse
from team_pitfalls.shell.powershell.words import WordReader, name_variable
from team_pitfalls.shell.syntax import (
    Assignment,
    Branches,
    Chain,
    For,
    Function,
    LastStatus,
    Node,
    Part,
    Pipeline,
    PowerShellCommand,
    Redirect,
    Redirected,
    Simple,
    Subshell,
    Substitution,
    Test,
    Text,
    While,
    Word,
    literal,
)

_NESTED = (
    "sub_expression",
    "parenthesized_expression",
    "array_expression",
    "script_block_expression",
    "hash_literal_expression",
    "invokation_expression",
)
_REDIRECTION = r"([1-6*]?)(>>?)(&[12])?(.*)"
_LAST_PASSED = r"\$\?|\$lastexitcode -eq 0|(?:!|-not) ?\$lastexitcode"
_LAST_FAILED = r"(?:!|-not) ?\$\?|\$lastexitcode(?: -ne 0| -gt 0)?"
_WRITES_A_FILE = r"(?i)\[(?:system\.)?io\.file\]::(write|append)all"
_SOMETHING_UNKNOWN = Test([])  # it may succeed or fail, and prints what we cannot tell


def translate(line: str, limits: Limits, bad_lines: list[int]) -> Node:
    """A line's tree. What stands around a part that does not parse is still followed."""
    source = limits.spend_on(line).encode(errors="replace")
    limits.spend(len(source) // 5)  # a tree is built whole, before any of it is followed
    root = parse(source)
    if root.has_error:
        bad_lines.append(find_first_error(root))
    return _Translator(source, limits).translate(root)


class _Translator:
    def __init__(self, source: bytes, limits: Limits) -> None:
        self._source = source
        self._limits = limits

    def translate(self, node: Parsed) -> Node:
        self._limits.spend()
        match node.type:
            case "pipeline":
                return self._chain(node)
            case "pipeline_chain":
                return self._pipeline(node)
            case "command":
                return self._command(node)
            case "assignment_expression":
                return self._assignment(node)
            case "if_statement":
                return Branches(list(self._branches(node)))
            case "try_statement":
                return self._try(node)
            case "foreach_statement":
                variable, items, body = self._children(node)[-3:]
                name = name_variable(self._text(variable))
                return For(name, self._values(items), self.translate(body))
            case "while_statement" | "for_statement":
                *head, body = self._children(node)
                condition = _in_order([*map(self.translate, head), _SOMETHING_UNKNOWN])
                return While(condition, self.translate(body))
            case "switch_clause" | "catch_clause" | "trap_statement":
                return Branches([(_SOMETHING_UNKNOWN, self._all_in(node))])
            case "function_statement":
                name = self._text(self._children(node)[0]).lower()
                return Function(name, self._all_in(node))
            case "flow_control_statement":
                return self._jump(node)
            case "invokation_expression" if re.match(_WRITES_A_FILE, self._text(node)):
                return self._write_by_dotnet(node)
        return self._all_in(node)

    def _all_in(self, node: Parsed) -> Node:
        return _in_order(list(map(self.translate, self._children(node))))

    def _chain(self, node: Parsed) -> Node:
        links = []
        operator = ";"
        for child in self._children(node):
            if child.type == "pipeline_chain_tail":
                operator = self._text(child)
            else:
                links.append((operator, self.translate(child)))
        if re.match(rb"[ \t]*&(?!&)", self._source[node.end_byte : node.end_byte + 20]):
            return Subshell(Chain(links), in_background=True)
        return Chain(links)

    def _pipeline(self, node: Parsed) -> Node:
        stages: list[Node] = []
        for child in self._children(node):
            if child.type == "command":
                stages.append(self._command(child))
            elif child.type == "redirections" and stages:
                stages[-1] = Redirected(stages[-1], _split_redirections(self._words(child))[1])
            else:
                stages.append(self._expression(child))
        return Pipeline(stages, negated=False)

    def _command(self, node: Parsed) -> Node:
        start = node.start_byte
        first, *others = node.children
        if first.type == "command_invokation_operator":
            start = first.end_byte
            if others and self._text(others[0]).startswith("{"):
                return self._all_in(others[0])
        words, redirects = _split_redirections(self._words(node, start))
        return PowerShellCommand([], words, redirects)

    def _expression(self, node: Parsed) -> Node:
        """A string or a variable is printed. Of anything else, only the commands in it count."""
        core = self._unwrap(node)
        if core.type in ("string_literal", "variable") or core.type.endswith("_literal"):
            return Simple([], [_word("echo"), *self._words(core)], [])
        if core.type == "parenthesized_expression":
            return self._all_in(core)
        return _in_order([self.translate(core), _SOMETHING_UNKNOWN])

    def _assignment(self, node: Parsed) -> Node:
        target, operator, value = self._children(node)[-3:]
        typed = re.sub(r"^\[.*?\]\s*", "", self._text(target))  # without its type
        is_plain = self._text(operator) == "="
        if not re.fullmatch(r"\$\{?[\w:]+\}?", typed):
            return Test(self._values(value))
        values = self._values(value) + ([] if is_plain else [_word(UNKNOWN)])
        assignment = Assignment(name_variable(typed), values, is_array=True, appends=not is_plain)
        is_exported = typed.strip("${").lower().startswith("env:")
        return Simple([assignment], [_word("export")] if is_exported else [], [])

    def _values(self, node: Parsed) -> list[Word]:
        """The items of a list; or one value, which is what its statement prints."""
        core = self._unwrap(node)
        if core.type in ("array_expression", "array_literal_expression"):
            return [word for item in self._children(core) for word in self._values(item)]
        if core.type in ("string_literal", "variable", "integer_literal"):
            return self._words(core)
        return [(Substitution(self.translate(node), quoted=True),)]

    def _branches(self, node: Parsed) -> Iterator[tuple[Node | None, Node]]:
        condition = None
        for child in self._children(node):
            if child.type == "statement_block":
                yield condition, self.translate(child)
            elif child.type == "pipeline":
                condition = self._condition(child)
            else:
                yield from self._branches(child)

    def _condition(self, node: Parsed) -> Node:
        """`if ($?)` goes by the last command, as `&&` does, which PowerShell 5.1 lacks."""
        text = " ".join(self._text(node).lower().split())
        if re.fullmatch(_LAST_PASSED, text):
            return LastStatus()
        if re.fullmatch(_LAST_FAILED, text):
            return Pipeline([LastStatus()], negated=True)
        return Test([(Substitution(self.translate(node), quoted=True),)])

    def _try(self, node: Parsed) -> Node:
        """A `throw` in the first block does not end the line, so the others are always reached."""
        body, *handlers = map(self.translate, self._children(node))
        return _in_order([Branches([(_SOMETHING_UNKNOWN, body)]), *handlers])

    def _jump(self, node: Parsed) -> Node:
        keyword = self._text(node.children[0]).lower()
        values = [word for child in self._children(node) for word in self._values(child)]
        if keyword == "exit":
            return Simple([], [_word("exit"), *(values or [_word("0")])], [])
        jump = ["exit", "1"] if keyword == "throw" else [keyword]
        return _in_order([Test(values), Simple([], list(map(_word, jump)), [])])

    def _write_by_dotnet(self, node: Parsed) -> Node:
        """`[IO.File]::WriteAllText(path, text)` is how people avoid a byte order mark."""
        listed = self._children(self._children(node)[-1])
        arguments = [self._values(item)[:1] for row in listed for item in self._children(row)]
        cmdlet = "Add-Content" if "::append" in self._text(node).lower() else "Set-Content"
        words = [_word(cmdlet), *(word for argument in arguments[:2] for word in argument)]
        return PowerShellCommand([], words, [])

    def _words(self, node: Parsed, start: int | None = None) -> list[Word]:
        nested = {child.start_byte: child for child in self._list_nested(node)}

        def find_nested(position: int) -> tuple[Part, int] | None:
            if position not in nested:
                return None
            child = nested[position]
            body = self.translate(child)
            if child.type in ("script_block_expression", "hash_literal_expression"):
                body = Test([(Substitution(body, quoted=True),)])
            return Substitution(body, quoted=True), child.end_byte

        first = node.start_byte if start is None else start
        end = min(node.end_byte, len(self._source))
        return list(WordReader(self._source, first, end, find_nested).read_words())

    def _list_nested(self, node: Parsed) -> Iterator[Parsed]:
        for child in node.named_children:
            if child.type in _NESTED:
                yield child
            else:
                yield from self._list_nested(child)

    def _unwrap(self, node: Parsed) -> Parsed:
        """The grammar wraps each value in a node for every level of precedence."""
        while node.type != "string_literal" and len(node.children) == 1:
            if node.type in ("variable", "integer_literal", "real_literal", "command"):
                break
            node = node.children[0]
        return node

    def _children(self, node: Parsed) -> list[Parsed]:
        return [child for child in node.named_children if child.type != "comment"]

    def _text(self, node: Parsed) -> str:
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")


def _in_order(nodes: list[Node]) -> Node:
    return nodes[0] if len(nodes) == 1 else Chain([(";", node) for node in nodes])


def _word(text: str) -> Word:
    return (Text(text, True),)


def _split_redirections(typed: list[Word]) -> tuple[list[Word], list[Redirect]]:
    """The grammar takes `2>$null` for an argument, so redirections are told apart here."""
    words = []
    redirects = []
    remaining = iter(typed)
    for word in remaining:
        first = word[0] if word else None
        is_bare = isinstance(first, Text) and not first.quoted
        found = re.fullmatch(_REDIRECTION, literal(word[:1])) if is_bare else None
        if not found:
            words.append(word)
        elif not found[3]:
            is_glued = found[4] or len(word) > 1
            target = (Text(found[4], True), *word[1:]) if is_glued else next(remaining, ())
            descriptor = "" if found[1] == "*" else found[1]
            redirects.append(Redirect(descriptor, found[2], _as_a_path(target)))
    return words, redirects


def _as_a_path(word: Word) -> Word:
    if literal(word).lower() in ("$null", "nul"):
        return _word("/dev/null")
    parts: list[Part] = []
    for part in word:
        if isinstance(part, Text):
            part = Text(part.text.replace("\\", "/").replace(COMMA, ","), True)
        parts.append(part)
    return tuple(parts)
