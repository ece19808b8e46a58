"""The lower half of the parser: blanks, words, quotes, expansions and here-documents."""

import re
from abc import ABC, abstractmethod

from team_pitfalls.checks.shell.escapes import unescape
from team_pitfalls.checks.shell.limits import Limits
from team_pitfalls.checks.shell.syntax import (
    Node,
    Part,
    Redirect,
    Substitution,
    Text,
    Variable,
    Word,
)

_BLANKS = re.compile(r"(?:[ \t]|\\\n)*(?:#.*)?")
_PLAIN = re.compile(r"""[^ \t\n|&;()<>'"\\$`]+""")
# The patterns below are left as strings, so that they are compiled only if a line needs them.
_IN_QUOTES = r'[^"\\$`]+'
_IN_BRACKETS = r"""[^(){}'"\\$`]+"""
_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
_SPECIAL = r"[0-9@*#?$!-]"
_PARAMETER = rf"({_NAME}|[0-9]+|{_SPECIAL})(?:\[([@*]|[0-9]+)\])?(\}}|:?[-=?])"


class BadSyntax(Exception):
    """The text is not valid bash, or uses syntax that this parser does not support."""


class WordParser(ABC):
    """Reads forward from `position`. It backtracks only where `((` is not arithmetic."""

    def __init__(self, text: str, limits: Limits) -> None:
        self.text = limits.spend_on(text)
        self.position = 0
        self.limits = limits
        # The here-documents whose text starts on the next line: (redirect, delimiter, is_quoted).
        self.here_documents: list[tuple[Redirect, str, bool]] = []
        self._open_substitutions = 0
        self._not_arithmetic: set[int] = set()

    @abstractmethod
    def parse_body(self) -> Node:
        """Parse commands up to the keyword or bracket that closes them."""

    @abstractmethod
    def make_nested_parser(self, text: str) -> "WordParser":
        """Create a parser for an extracted piece of text, such as that between backticks."""

    @abstractmethod
    def whole(self) -> Node:
        """Parse all of the text as commands."""

    def is_at(self, *texts: str) -> bool:
        return self.text.startswith(texts, self.position)

    def take(self, text: str) -> bool:
        """Move past a text, if it comes next."""
        if not self.text.startswith(text, self.position):
            return False
        self.position += len(text)
        return True

    def take_match(self, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
        compiled = re.compile(pattern) if isinstance(pattern, str) else pattern
        match = compiled.match(self.text, self.position)
        if match:
            self.position = match.end()
        return match

    def expect(self, text: str) -> None:
        if not self.take(text):
            raise BadSyntax

    @property
    def at_end(self) -> bool:
        return self.position >= len(self.text)

    def skip_blanks(self) -> None:
        """Move past spaces, line continuations and a comment."""
        self.take_match(_BLANKS)

    def take_newline(self) -> bool:
        """Move past a line's end, and the here-documents that follow it."""
        self.skip_blanks()
        if not self.take("\n"):
            return False
        self.limits.spend()
        pending, self.here_documents = self.here_documents, []
        for redirect, delimiter, is_quoted in pending:
            text = self._read_here_document(delimiter, redirect.operator == "<<-", is_quoted)
            if is_quoted:
                redirect.target = (Text(text, True),)
            else:
                redirect.target = self.make_nested_parser(text)._parse_double_quoted("")
        return True

    def skip_newlines(self) -> None:
        while self.take_newline():
            continue

    def parse_word(self) -> Word:
        """Parse the word that starts here. Return an empty tuple if there is none."""
        parts: list[Part] = []
        while True:
            self.limits.spend()
            if plain := self.take_match(_PLAIN):
                parts.append(Text(plain[0], False))
                if plain[0][-1] in "?*+@!" and self.take("("):  # a pattern, as in !(a|b)
                    parts += [Text("(", True), *self.parse_bracketed("(", ")"), Text(")", True)]
            elif self.is_at("'", '"', "\\", "$", "`"):
                parts += self._parse_quote_or_expansion()
            elif self.is_at("<(", ">("):
                kind = self.text[self.position]
                self.position += 2
                parts.append(Substitution(self._parse_substitution_body(")"), True, kind))
            else:
                return tuple(parts)

    def parse_required_word(self) -> Word:
        self.skip_blanks()
        word = self.parse_word()
        if not word:
            raise BadSyntax
        return word

    def parse_arithmetic(self) -> Word | None:
        """Parse the inside of `((…))`. Return None without moving if it is not arithmetic.

        For example, `((a); b)` is two subshells.
        """
        start = self.position
        if start in self._not_arithmetic or not self.take("(("):
            return None
        pending = list(self.here_documents)
        try:
            inner = self.parse_bracketed("(", ")")
            self.expect(")")
        except BadSyntax:
            self.limits.spend_on(self.text[start : self.position])
            self._not_arithmetic.add(start)  # retrying nested ones would take exponential time
            self.position = start
            self.here_documents = pending
            return None
        return inner

    def parse_bracketed(self, opening: str, closing: str) -> Word:
        """Parse up to the matching closing bracket, and move past that bracket."""
        parts: list[Part] = []
        depth = 0
        with self.limits:
            while not (depth == 0 and self.take(closing)):
                self.limits.spend()
                if self.at_end:
                    raise BadSyntax
                if plain := self.take_match(_IN_BRACKETS):
                    parts.append(Text(plain[0], False))
                elif self.is_at("(", ")", "{", "}"):
                    bracket = self.text[self.position]
                    if bracket == opening:
                        depth += 1
                    elif bracket == closing:
                        depth -= 1
                    parts.append(Text(bracket, True))
                    self.position += 1
                else:
                    parts += self._parse_quote_or_expansion()
        return tuple(parts)

    def _parse_quote_or_expansion(self) -> Word:
        """Parse what a quote, backslash, dollar or backtick starts, outside of double quotes."""
        if self.take("\\\n"):
            return ()
        if self.take("\\"):
            self.position += 1
            return (Text(self.text[self.position - 1 : self.position] or "\\", True),)
        if self.take("'"):
            return (Text(self._take_quoted("([^']*)'"), True),)
        if self.take("$'"):
            return (Text(unescape(self._take_quoted(r"(?s)((?:[^'\\]|\\.)*+)'")), True),)
        if self.take('"') or self.take('$"'):
            return self._parse_double_quoted('"') or (Text("", True),)
        return (self._parse_expansion(quoted=False),)

    def _parse_double_quoted(self, closing: str) -> Word:
        """Parse text in double quotes, or that of a here-document if `closing` is empty."""
        parts: list[Part] = []
        while not (self.take(closing) if closing else self.at_end):
            self.limits.spend()
            if self.at_end:
                raise BadSyntax
            if plain := self.take_match(_IN_QUOTES):
                parts.append(Text(plain[0], True))
            elif self.take("\\\n"):
                continue
            elif self.is_at("\\$", "\\`", "\\\\") or (closing and self.is_at('\\"')):
                parts.append(Text(self.text[self.position + 1], True))
                self.position += 2
            elif self.is_at("$", "`"):
                parts.append(self._parse_expansion(quoted=True))
            else:
                parts.append(Text(self.text[self.position], True))
                self.position += 1
        return tuple(parts)

    def _parse_expansion(self, quoted: bool) -> Part:
        if self.take("`"):
            escaped = r'\\([\\$`"])' if quoted else r"\\([\\$`])"
            source = re.sub(escaped, r"\1", self._take_quoted(r"(?s)((?:[^`\\]|\\.)*+)`"))
            return Substitution(self.make_nested_parser(source).whole(), quoted)

        self.expect("$")
        expression = self.parse_arithmetic()
        if expression is not None:
            return Variable("", quoted, operator="((", operand=expression)
        if self.take("("):
            return Substitution(self._parse_substitution_body(")"), quoted)
        if self.take("{ ") or self.take("{\n") or self.take("{|"):
            return Substitution(self._parse_substitution_body("}"), quoted)
        if self.take("{"):
            return self._parse_parameter(quoted)
        if name := self.take_match(f"{_NAME}|{_SPECIAL}"):
            return Variable(name[0], quoted)
        return Text("$", True)

    def _parse_parameter(self, quoted: bool) -> Variable:
        """Parse what follows `${`. With an unsupported operator, the variable gets no name."""
        match = self.take_match(_PARAMETER)
        if not match:
            return Variable("", quoted, operator="{", operand=self.parse_bracketed("", "}"))
        name, index, operator = match.groups("")
        if operator == "}":
            return Variable(name, quoted, index)
        return Variable(name, quoted, index, operator, self.parse_bracketed("", "}"))

    def _parse_substitution_body(self, closing: str) -> Node:
        outer, self.here_documents = self.here_documents, []
        self._open_substitutions += 1
        try:
            body = self.parse_body()
        finally:
            self._open_substitutions -= 1
            self.here_documents = outer + self.here_documents
        self.expect(closing)
        return body

    def _take_quoted(self, pattern: str) -> str:
        """Move past a pattern that ends in a closing quote, and return its first group."""
        match = self.take_match(pattern)
        if not match:
            self.position = len(self.text)  # the quote is never closed
            raise BadSyntax
        return match[1]

    def _read_here_document(self, delimiter: str, strips_tabs: bool, is_quoted: bool) -> str:
        lines: list[str] = []
        is_continued = False
        while match := self.take_match(r"(.*)\n|(.+)"):
            line = match[1] or match[2] or ""
            if strips_tabs:
                line = line.lstrip("\t")
            if line.startswith(delimiter) and not is_continued:
                rest = line[len(delimiter) :]
                if not rest:
                    break
                if self._open_substitutions and rest.lstrip().startswith(")"):
                    self.position = match.end(match.lastindex or 0) - len(rest)  # as in `EOF)"`
                    break
            lines.append(line + "\n")
            backslashes = len(line) - len(line.rstrip("\\"))
            is_continued = not is_quoted and backslashes % 2 == 1
            if len(lines) % 10 == 0:
                self.limits.spend()
        return "".join(lines)
