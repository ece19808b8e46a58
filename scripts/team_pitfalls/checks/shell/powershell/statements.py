"""Translating PowerShell statements into bash's syntax tree, so that one walk follows both."""

import re
from collections.abc import Iterator

from tree_sitter import Node as Parsed

from team_pitfalls.checks.shell.command import LIST_SEPARATOR, UNKNOWN
from team_pitfalls.checks.shell.limits import Limits
from team_pitfalls.checks.shell.powershell.grammar import find_first_error, parse
from team_pitfalls.checks.shell.powershell.words import WordReader, normalize_variable_name
from team_pitfalls.checks.shell.syntax import (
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

_NESTED_NODE_TYPES = (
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
    """Return a line's tree. If a part does not parse, the code around it is still included."""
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
                return self._translate_chain(node)
            case "pipeline_chain":
                return self._translate_pipeline(node)
            case "command":
                return self._translate_command(node)
            case "assignment_expression":
                return self._translate_assignment(node)
            case "if_statement":
                return Branches(list(self._translate_branches(node)))
            case "try_statement":
                return self._translate_try(node)
            case "foreach_statement":
                variable, items, body = self._list_children(node)[-3:]
                name = normalize_variable_name(self._get_text(variable))
                return For(name, self._translate_values(items), self.translate(body))
            case "while_statement" | "for_statement":
                *head, body = self._list_children(node)
                condition = _make_sequence([*map(self.translate, head), _SOMETHING_UNKNOWN])
                return While(condition, self.translate(body))
            case "switch_clause" | "catch_clause" | "trap_statement":
                return Branches([(_SOMETHING_UNKNOWN, self._translate_children(node))])
            case "function_statement":
                name = self._get_text(self._list_children(node)[0]).lower()
                return Function(name, self._translate_children(node))
            case "flow_control_statement":
                return self._translate_jump(node)
            case "invokation_expression" if re.match(_WRITES_A_FILE, self._get_text(node)):
                return self._translate_dotnet_write(node)
        return self._translate_children(node)

    def _translate_children(self, node: Parsed) -> Node:
        return _make_sequence(list(map(self.translate, self._list_children(node))))

    def _translate_chain(self, node: Parsed) -> Node:
        links = []
        operator = ";"
        for child in self._list_children(node):
            if child.type == "pipeline_chain_tail":
                operator = self._get_text(child)
            else:
                links.append((operator, self.translate(child)))
        if re.match(rb"[ \t]*&(?!&)", self._source[node.end_byte : node.end_byte + 20]):
            return Subshell(Chain(links), in_background=True)
        return Chain(links)

    def _translate_pipeline(self, node: Parsed) -> Node:
        stages: list[Node] = []
        for child in self._list_children(node):
            if child.type == "command":
                stages.append(self._translate_command(child))
            elif child.type == "redirections" and stages:
                _, redirects = _split_redirections(self._read_words(child))
                stages[-1] = Redirected(stages[-1], redirects)
            else:
                stages.append(self._translate_expression(child))
        return Pipeline(stages, negated=False)

    def _translate_command(self, node: Parsed) -> Node:
        start = node.start_byte
        first, *others = node.children
        if first.type == "command_invokation_operator":
            start = first.end_byte
            if others and self._get_text(others[0]).startswith("{"):
                return self._translate_children(others[0])
        words, redirects = _split_redirections(self._read_words(node, start))
        return PowerShellCommand([], words, redirects)

    def _translate_expression(self, node: Parsed) -> Node:
        """A string or a variable is printed. Of anything else, only the commands in it count."""
        unwrapped = self._unwrap(node)
        if unwrapped.type in ("string_literal", "variable") or unwrapped.type.endswith("_literal"):
            return Simple([], [_make_word("echo"), *self._read_words(unwrapped)], [])
        if unwrapped.type == "parenthesized_expression":
            return self._translate_children(unwrapped)
        return _make_sequence([self.translate(unwrapped), _SOMETHING_UNKNOWN])

    def _translate_assignment(self, node: Parsed) -> Node:
        target, operator, value = self._list_children(node)[-3:]
        typed = re.sub(r"^\[.*?\]\s*", "", self._get_text(target))  # without its type
        is_plain = self._get_text(operator) == "="
        if not re.fullmatch(r"\$\{?[\w:]+\}?", typed):
            return Test(self._translate_values(value))
        values = self._translate_values(value)
        if not is_plain:  # the result of `+=` and the like is not computed
            values = [*values, _make_word(UNKNOWN)]
        assignment = Assignment(
            normalize_variable_name(typed), values, is_array=True, appends=not is_plain
        )
        is_exported = typed.strip("${").lower().startswith("env:")
        return Simple([assignment], [_make_word("export")] if is_exported else [], [])

    def _translate_values(self, node: Parsed) -> list[Word]:
        """Return the items of a list, or else one word for what the statement prints."""
        unwrapped = self._unwrap(node)
        if unwrapped.type in ("array_expression", "array_literal_expression"):
            words = []
            for item in self._list_children(unwrapped):
                words += self._translate_values(item)
            return words
        if unwrapped.type in ("string_literal", "variable", "integer_literal"):
            return self._read_words(unwrapped)
        return [(Substitution(self.translate(node), quoted=True),)]

    def _translate_branches(self, node: Parsed) -> Iterator[tuple[Node | None, Node]]:
        condition = None
        for child in self._list_children(node):
            if child.type == "statement_block":
                yield condition, self.translate(child)
            elif child.type == "pipeline":
                condition = self._translate_condition(child)
            else:
                yield from self._translate_branches(child)

    def _translate_condition(self, node: Parsed) -> Node:
        """`if ($?)` tests the last command. It stands in for `&&`, which PowerShell 5.1 lacks."""
        text = " ".join(self._get_text(node).lower().split())
        if re.fullmatch(_LAST_PASSED, text):
            return LastStatus()
        if re.fullmatch(_LAST_FAILED, text):
            return Pipeline([LastStatus()], negated=True)
        return Test([(Substitution(self.translate(node), quoted=True),)])

    def _translate_try(self, node: Parsed) -> Node:
        """A `throw` in the `try` block does not end the line, so the handlers are still reached."""
        body, *handlers = map(self.translate, self._list_children(node))
        return _make_sequence([Branches([(_SOMETHING_UNKNOWN, body)]), *handlers])

    def _translate_jump(self, node: Parsed) -> Node:
        keyword = self._get_text(node.children[0]).lower()
        values = []
        for child in self._list_children(node):
            values += self._translate_values(child)
        if keyword == "exit":
            return Simple([], [_make_word("exit"), *(values or [_make_word("0")])], [])
        jump = ["exit", "1"] if keyword == "throw" else [keyword]
        return _make_sequence([Test(values), Simple([], list(map(_make_word, jump)), [])])

    def _translate_dotnet_write(self, node: Parsed) -> Node:
        """`[IO.File]::WriteAllText(path, text)` is how people avoid a byte order mark."""
        argument_list = self._list_children(node)[-1]
        arguments = []
        for expression_list in self._list_children(argument_list):
            for expression in self._list_children(expression_list):
                arguments.append(self._translate_values(expression)[:1])
        cmdlet = "Add-Content" if "::append" in self._get_text(node).lower() else "Set-Content"
        words = [_make_word(cmdlet)]
        for argument in arguments[:2]:  # the path and the text
            words += argument
        return PowerShellCommand([], words, [])

    def _read_words(self, node: Parsed, start: int | None = None) -> list[Word]:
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
            if child.type in _NESTED_NODE_TYPES:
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

    def _list_children(self, node: Parsed) -> list[Parsed]:
        return [child for child in node.named_children if child.type != "comment"]

    def _get_text(self, node: Parsed) -> str:
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")


def _make_sequence(nodes: list[Node]) -> Node:
    return nodes[0] if len(nodes) == 1 else Chain([(";", node) for node in nodes])


def _make_word(text: str) -> Word:
    return (Text(text, True),)


def _split_redirections(typed: list[Word]) -> tuple[list[Word], list[Redirect]]:
    """The grammar takes `2>$null` for an argument, so redirections are told apart here."""
    words = []
    redirects = []
    remaining = iter(typed)
    for word in remaining:
        first = word[0] if word else None
        is_bare = isinstance(first, Text) and not first.quoted
        match = re.fullmatch(_REDIRECTION, literal(word[:1])) if is_bare else None
        if not match:
            words.append(word)
            continue
        stream, operator, merged_into, attached_text = match.groups()
        if merged_into:  # `2>&1` writes no file
            continue
        is_attached = attached_text or len(word) > 1
        target = (Text(attached_text, True), *word[1:]) if is_attached else next(remaining, ())
        descriptor = "" if stream == "*" else stream
        redirects.append(Redirect(descriptor, operator, _normalize_target(target)))
    return words, redirects


def _normalize_target(word: Word) -> Word:
    if literal(word).lower() in ("$null", "nul"):
        return _make_word("/dev/null")
    parts: list[Part] = []
    for part in word:
        if isinstance(part, Text):
            part = Text(part.text.replace("\\", "/").replace(LIST_SEPARATOR, ","), True)
        parts.append(part)
    return tuple(parts)
