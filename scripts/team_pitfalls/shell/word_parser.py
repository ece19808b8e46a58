"""The lower half of the parser: blanks, words, quotes, expansions and here-documents."""

import re
from abc import ABC, abstractmethod

from team_pitfalls.shell.escapes import unescape
from team_pitfalls.shell.limits import Limits
from team_pitfalls.shell.syntax import Node, Part, Redirect, Substitution, Text, Variable, Word

_BLANKS = re.compile(r"(?:[ \t]|\\\n)*(?:#.*)?")
_PLAIN = re.compile(r"""[^ \t\n|&;()<>'"\\$`]+""")
# Those below are compiled when a line first has use for them.
_IN_QUOTES = r'[^"\\$`]+'
_IN_BRACKETS = r"""[^(){}'"\\$`]+"""
_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
_SPECIAL = r"[0-9@*#?$!-]"
_PARAMETER = rf"({_NAME}|[0-9]+|{_SPECIAL})(?:\[([@*]|[0-9]+)\])?(\}}|:?[-=?])"


class BadSyntax(Exception):
    """Bash would not read this, or we cannot."""


class WordParser(ABC):
    """Reads on from `at`, and never goes back, except once where `((` is not arithmetic."""

    def __init__(self, text: str, limits: Limits) -> None:
        self.text = limits.spend_on(text)
        self.at = 0
        self.limits = limits
        self.here_documents: list[tuple[Redirect, str, bool]] = []  # with delimiter, and if quoted
        self._open_substitutions = 0
        self._not_arithmetic: set[int] = set()

    @abstractmethod
    def body(self) -> Node:
        """Commands, up to whatever closes them."""

    @abstractmethod
    def nested(self, text: str) -> "WordParser":
        """A parser for a piece of text that was cut out."""

    @abstractmethod
    def whole(self) -> Node:
        """All of the text, as commands."""

    def sees(self, *texts: str) -> bool:
        return self.text.startswith(texts, self.at)

    def take(self, text: str) -> bool:
        """Move past a text, if it comes next."""
        if not self.text.startswith(text, self.at):
            return False
        self.at += len(text)
        return True

    def take_match(self, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
        compiled = re.compile(pattern) if isinstance(pattern, str) else pattern
        found = compiled.match(self.text, self.at)
        if found:
            self.at = found.end()
        return found

    def expect(self, text: str) -> None:
        if not self.take(text):
            raise BadSyntax

    @property
    def at_end(self) -> bool:
        return self.at >= len(self.text)

    def skip_blanks(self) -> None:
        """Move past spaces, line continuations and a comment."""
        self.take_match(_BLANKS)

    def take_newline(self) -> bool:
        """Move past a line's end, and the here-documents that follow it."""
        self.skip_blanks()
        if not self.take("\n"):
            return False
        self.limits.spend()
        waiting, self.here_documents = self.here_documents, []
        for redirect, delimiter, is_quoted in waiting:
            text = self._here_document(delimiter, redirect.operator == "<<-", is_quoted)
            redirect.target = (Text(text, True),) if is_quoted else self.nested(text)._expanded("")
        return True

    def skip_newlines(self) -> None:
        while self.take_newline():
            continue

    def word(self) -> Word:
        """The word that starts here. It has no parts if none does."""
        parts: list[Part] = []
        while True:
            self.limits.spend()
            if plain := self.take_match(_PLAIN):
                parts.append(Text(plain[0], False))
                if plain[0][-1] in "?*+@!" and self.take("("):  # a pattern, as in !(a|b)
                    parts += [Text("(", True), *self.bracketed("(", ")"), Text(")", True)]
            elif self.sees("'", '"', "\\", "$", "`"):
                parts += self._special()
            elif self.sees("<(", ">("):
                kind = self.text[self.at]
                self.at += 2
                parts.append(Substitution(self._substituted(")"), True, kind))
            else:
                return tuple(parts)

    def required_word(self) -> Word:
        self.skip_blanks()
        word = self.word()
        if not word:
            raise BadSyntax
        return word

    def arithmetic(self) -> Word | None:
        """What stands in `((…))`. None, and no move, if it is two subshells as in `((a); b)`."""
        start = self.at
        if start in self._not_arithmetic or not self.take("(("):
            return None
        waiting = list(self.here_documents)
        try:
            inner = self.bracketed("(", ")")
            self.expect(")")
        except BadSyntax:
            self.limits.spend_on(self.text[start : self.at])
            self._not_arithmetic.add(start)  # or nesting would take exponential time
            self.at = start
            self.here_documents = waiting
            return None
        return inner

    def bracketed(self, opening: str, closing: str) -> Word:
        """The parts up to a closing bracket, which is taken too."""
        parts: list[Part] = []
        depth = 0
        with self.limits:
            while not (depth == 0 and self.take(closing)):
                self.limits.spend()
                if self.at_end:
                    raise BadSyntax
                if plain := self.take_match(_IN_BRACKETS):
                    parts.append(Text(plain[0], False))
                elif self.sees("(", ")", "{", "}"):
                    bracket = self.text[self.at]
                    depth += {opening: 1, closing: -1}.get(bracket, 0)
                    parts.append(Text(bracket, True))
                    self.at += 1
                else:
                    parts += self._special()
        return tuple(parts)

    def _special(self) -> Word:
        """What a quote, backslash, dollar or backtick starts, outside of double quotes."""
        if self.take("\\\n"):
            return ()
        if self.take("\\"):
            self.at += 1
            return (Text(self.text[self.at - 1 : self.at] or "\\", True),)
        if self.take("'"):
            return (Text(self._up_to("([^']*)'"), True),)
        if self.take("$'"):
            return (Text(unescape(self._up_to(r"(?s)((?:[^'\\]|\\.)*+)'")), True),)
        if self.take('"') or self.take('$"'):
            return self._expanded('"') or (Text("", True),)
        return (self._expansion(quoted=False),)

    def _expanded(self, closing: str) -> Word:
        """Text in double quotes; or with no closing quote, that of a here-document."""
        parts: list[Part] = []
        while not (self.take(closing) if closing else self.at_end):
            self.limits.spend()
            if self.at_end:
                raise BadSyntax
            if plain := self.take_match(_IN_QUOTES):
                parts.append(Text(plain[0], True))
            elif self.take("\\\n"):
                continue
            elif self.sees("\\$", "\\`", "\\\\") or (closing and self.sees('\\"')):
                parts.append(Text(self.text[self.at + 1], True))
                self.at += 2
            elif self.sees("$", "`"):
                parts.append(self._expansion(quoted=True))
            else:
                parts.append(Text(self.text[self.at], True))
                self.at += 1
        return tuple(parts)

    def _expansion(self, quoted: bool) -> Part:
        if self.take("`"):
            escaped = r'\\([\\$`"])' if quoted else r"\\([\\$`])"
            source = re.sub(escaped, r"\1", self._up_to(r"(?s)((?:[^`\\]|\\.)*+)`"))
            return Substitution(self.nested(source).whole(), quoted)

        self.expect("$")
        if (inner := self.arithmetic()) is not None:
            return Variable("", quoted, operator="((", operand=inner)
        if self.take("("):
            return Substitution(self._substituted(")"), quoted)
        if self.take("{ ") or self.take("{\n") or self.take("{|"):
            return Substitution(self._substituted("}"), quoted)
        if self.take("{"):
            return self._parameter(quoted)
        if name := self.take_match(f"{_NAME}|{_SPECIAL}"):
            return Variable(name[0], quoted)
        return Text("$", True)

    def _parameter(self, quoted: bool) -> Variable:
        """What follows `${`. One with an operator that we do not follow has no name."""
        found = self.take_match(_PARAMETER)
        if not found:
            return Variable("", quoted, operator="{", operand=self.bracketed("", "}"))
        name, index, operator = found.groups("")
        if operator == "}":
            return Variable(name, quoted, index)
        return Variable(name, quoted, index, operator, self.bracketed("", "}"))

    def _substituted(self, closing: str) -> Node:
        outer, self.here_documents = self.here_documents, []
        self._open_substitutions += 1
        try:
            body = self.body()
        finally:
            self._open_substitutions -= 1
            self.here_documents = outer + self.here_documents
        self.expect(closing)
        return body

    def _up_to(self, pattern: str) -> str:
        found = self.take_match(pattern)
        if not found:
            self.at = len(self.text)  # the quote is never closed
            raise BadSyntax
        return found[1]

    def _here_document(self, delimiter: str, strips_tabs: bool, is_quoted: bool) -> str:
        lines: list[str] = []
        is_continued = False
        while found := self.take_match(r"(.*)\n|(.+)"):
            line = found[1] or found[2] or ""
            if strips_tabs:
                line = line.lstrip("\t")
            if line.startswith(delimiter) and not is_continued:
                rest = line[len(delimiter) :]
                if not rest:
                    break
                if self._open_substitutions and rest.lstrip().startswith(")"):
                    self.at = found.end(found.lastindex or 0) - len(rest)  # as in `EOF)"`
                    break
            lines.append(line + "\n")
            backslashes = len(line) - len(line.rstrip("\\"))
            is_continued = not is_quoted and backslashes % 2 == 1
            if len(lines) % 10 == 0:
                self.limits.spend()
        return "".join(lines)
