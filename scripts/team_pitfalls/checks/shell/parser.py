"""A recursive-descent parser for bash: a method for each rule of this grammar.

    line       statement*  newline
    statement  pipeline  (("&&" | "||")  pipeline)*  [";" | "&"]
    pipeline   ["!" | "time"]  command  ("|"  command)*
    command    (if | case | for | while | "{" body "}" | "(" body ")" | test)  redirect*
               | function | simple
    simple     (assignment | redirect)*  (word | redirect)*

It accepts a little more than bash does, such as an empty body, to avoid false syntax errors.
"""

import re
from collections.abc import Iterator

from team_pitfalls.checks.shell.limits import Limits
from team_pitfalls.checks.shell.syntax import (
    Assignment,
    Branches,
    Chain,
    For,
    Function,
    Node,
    Pipeline,
    Redirect,
    Redirected,
    Simple,
    Subshell,
    Test,
    Text,
    Variable,
    While,
    Word,
    literal,
)
from team_pitfalls.checks.shell.word_parser import BadSyntax, WordParser

DECLARATION_BUILTINS = "export", "local", "declare", "typeset", "readonly"

_CLOSERS = "then", "elif", "else", "fi", "do", "done", "esac", "}"
_OPENERS = "if", "case", "for", "select", "while", "until", "{", "[["
_BARE_WORD = re.compile(r"[^ \t\n|&;()<>]{1,9}")  # no keyword is longer
# With a command in its index, an assignment is read as a word, so that the command is seen.
_ASSIGNMENT = r"([A-Za-z_][A-Za-z0-9_]*)(\[(?:(?!\$\([^(])[^\n`;]){0,99}?\])?(\+?)="
_REDIRECT = r"([0-9]*|\{\w+\})(<<[<-]?|[<>]&|<>|>>?!(?=\s)|>[>|]|&>>?|[<>](?!\())"
_UNKNOWN_WORD: Word = (Variable("", False),)


class Parser(WordParser):
    """`bad_lines` gains the number of each line that could not be read."""

    def __init__(self, text: str, limits: Limits, bad_lines: list[int]) -> None:
        super().__init__(text, limits)
        self._bad_lines = bad_lines
        self._simple_commands: list[Node] = []  # those parsed so far in the current line
        # Most lines need neither regex, and compiling the two would cost a denial 3%.
        self._may_assign = "=" in text
        self._may_redirect = "<" in text or ">" in text

    def make_nested_parser(self, text: str) -> "Parser":
        return Parser(text, self.limits, self._bad_lines)

    def parse_lines(self) -> Iterator[Node]:
        """Yield each line's tree. For a line with bad syntax, yield the simple commands found."""
        while not self.at_end:
            self._simple_commands = []
            try:
                yield self._parse_line()
            except BadSyntax:
                self.limits.spend(self.position // 1000)
                last = min(self.position, len(self.text) - 1)
                self._bad_lines.append(self.text.count("\n", 0, last) + 1)
                self.here_documents = []
                self.take_match(r".*\n?")
                yield _make_sequence(self._simple_commands)

    def whole(self) -> Node:
        with self.limits:
            return _make_sequence(list(self.parse_lines()))

    def parse_body(self) -> Node:
        statements = []
        with self.limits:
            self.skip_newlines()
            while not self._is_at_closer():
                statements.append(self._parse_statement())
                self.skip_newlines()
        return _make_sequence(statements)

    def _parse_line(self) -> Node:
        statements = []
        while not self.take_newline() and not self.at_end:
            statements.append(self._parse_statement())
        return _make_sequence(statements)

    def _parse_statement(self) -> Node:
        links = [(";", self._parse_pipeline())]
        while self.is_at("&&", "||"):
            operator = self.text[self.position : self.position + 2]
            self.position += 2
            self.skip_newlines()
            links.append((operator, self._parse_pipeline()))
        statement = Chain(links) if len(links) > 1 else links[0][1]

        if self.take("&|") or self.take("&"):  # the first is zsh's
            return Subshell(statement, in_background=True)
        if not (self._is_at_closer() or self.is_at("\n") or self.take(";")):
            raise BadSyntax
        return statement

    def _parse_pipeline(self) -> Node:
        negated = False
        while self._peek_keyword() in ("!", "time"):
            if self._take_keyword("!"):
                negated = not negated
            else:
                self._take_keyword("time")
                self._take_keyword("-p")
                self._take_keyword("--")
            self.skip_blanks()
            if self.at_end or self.is_at("\n", ";"):
                return Pipeline([_make_sequence([])], negated)

        stages = [self._parse_command()]
        while not self.is_at("||") and (self.take("|&") or self.take("|")):
            self.skip_newlines()
            stages.append(self._parse_command())
        return Pipeline(stages, negated) if negated or len(stages) > 1 else stages[0]

    def _parse_command(self) -> Node:
        self.limits.spend()
        keyword = self._peek_keyword()
        if keyword in _CLOSERS:
            raise BadSyntax
        if self._take_keyword("function"):
            return self._parse_function(self.parse_required_word())
        if self._take_keyword("coproc"):
            self.take_match(r"[ \t]+\w+(?=[ \t]+[{(])")  # its name
            with self.limits:
                return Subshell(self._parse_command(), in_background=True)
        if keyword not in _OPENERS and not self.is_at("("):
            return self._parse_simple()

        compound = self._parse_compound(keyword)
        redirects = []
        while redirect := self._parse_redirect():
            redirects.append(redirect)
        return Redirected(compound, redirects) if redirects else compound

    def _parse_compound(self, keyword: str) -> Node:
        expression = self.parse_arithmetic()
        if expression is not None:
            return Test([expression])
        if self.take("("):
            body = self.parse_body()
            self.expect(")")
            return Subshell(body)

        self.position += len(keyword)
        match keyword:
            case "if":
                return self._parse_if()
            case "case":
                return self._parse_case()
            case "for" | "select":
                return self._parse_for()
            case "while":
                return While(self.parse_body(), self._parse_loop_body())
            case "until":
                return While(Pipeline([self.parse_body()], negated=True), self._parse_loop_body())
            case "[[":
                return self._parse_test()
        return self._parse_body_until("}")

    def _parse_if(self) -> Node:
        branches: list[tuple[Node | None, Node]] = []
        while not branches or self._take_keyword("elif"):
            branches.append((self._parse_body_until("then"), self.parse_body()))
        if self._take_keyword("else"):
            branches.append((None, self.parse_body()))
        self._expect_keyword("fi")
        return Branches(branches)

    def _parse_case(self) -> Node:
        subject = Test([self.parse_required_word()])
        self.skip_newlines()
        self._expect_keyword("in")
        self.skip_newlines()
        branches: list[tuple[Node | None, Node]] = []
        while not self._take_keyword("esac"):
            self.take("(")
            patterns = [self.parse_required_word()]
            self.skip_blanks()
            while self.take("|"):
                patterns.append(self.parse_required_word())
                self.skip_blanks()
            self.expect(")")
            branches.append((Test(patterns), self.parse_body()))
            self.take_match(";;&?|;&")
            self.skip_newlines()
        # The subject is made the condition of an empty `if`, so that it cannot trigger `set -e`.
        subject_as_condition = Branches([(subject, _make_sequence([]))])
        return _make_sequence([subject_as_condition, Branches(branches)])

    def _parse_for(self) -> Node:
        self.skip_blanks()
        expression = self.parse_arithmetic()
        if expression is not None:
            return While(Test([expression]), self._parse_loop_body())
        variable = literal(self.parse_required_word())
        self.skip_newlines()
        words: list[Word] = [(Variable("@", True),)]
        if self._take_keyword("in"):
            words = self._parse_words(across_lines=False)
        return For(variable, words, self._parse_loop_body())

    def _parse_loop_body(self) -> Node:
        self.skip_blanks()
        self.take(";")
        self.skip_newlines()
        if self._take_keyword("{"):
            return self._parse_body_until("}")
        self._expect_keyword("do")
        return self._parse_body_until("done")

    def _parse_test(self) -> Node:
        words = []
        self.skip_newlines()
        while not self._take_keyword("]]"):
            if self.at_end:
                raise BadSyntax
            # Operators are passed over, and so are the same characters in a regex.
            self.take_match(r"(?:[()|&;]|[<>](?!\())*")
            words.append(self.parse_word())
            self.skip_newlines()
        return Test(words)

    def _parse_function(self, name: Word) -> Node:
        self.take_match(r"[ \t]*\([ \t]*\)")
        self.skip_newlines()
        with self.limits:
            return Function(literal(name), self._parse_command())

    def _parse_simple(self) -> Node:
        command = Simple([], [], [])
        while True:
            if redirect := self._parse_redirect():
                command.redirects.append(redirect)
                continue
            takes_assignments = (
                not command.words or literal(command.words[0]) in DECLARATION_BUILTINS
            )
            assignment = self._parse_assignment() if takes_assignments else None
            if assignment:
                command.assignments.append(assignment)
                continue
            word = self.parse_word()
            if not word:
                break
            command.words.append(word)

        if not (command.assignments or command.words or command.redirects):
            raise BadSyntax
        if len(command.words) == 1 and self.is_at("(") and self.take_match(r"\([ \t]*\)"):
            return self._parse_function(command.words[0])
        self._simple_commands.append(command)
        return command

    def _parse_assignment(self) -> Assignment | None:
        match = self.take_match(_ASSIGNMENT) if self._may_assign else None
        if not match:
            return None
        name, index, plus = match.groups()
        if self.take("("):
            words = self._parse_words(across_lines=True)
            self.expect(")")
            return Assignment(name, words, is_array=True, appends=bool(plus))
        word = self.parse_word()
        if index:  # single elements are not tracked, so the whole value becomes unknown
            word = _UNKNOWN_WORD + word
        return Assignment(name, [word], is_array=False, appends=bool(plus))

    def _parse_redirect(self) -> Redirect | None:
        self.skip_blanks()
        match = self.take_match(_REDIRECT) if self._may_redirect else None
        if not match:
            return None
        self.skip_blanks()
        start = self.position
        redirect = Redirect(match[1], match[2], self.parse_required_word())
        if redirect.operator in ("<<", "<<-"):
            typed = self.text[start : self.position]
            is_plain = all(isinstance(part, Text) for part in redirect.target)
            delimiter = literal(redirect.target) if is_plain else typed.replace('"', "")
            is_quoted = any(quote in typed for quote in "'\"\\")
            self.here_documents.append((redirect, delimiter, is_quoted))
            redirect.target = ()
        return redirect

    def _parse_words(self, across_lines: bool) -> list[Word]:
        words: list[Word] = []
        while True:
            if across_lines:
                self.skip_newlines()
            self.skip_blanks()
            word = self.parse_word()
            if not word:
                return words
            words.append(word)

    def _parse_body_until(self, keyword: str) -> Node:
        body = self.parse_body()
        self._expect_keyword(keyword)
        return body

    def _is_at_closer(self) -> bool:
        return self._peek_keyword() in _CLOSERS or self.at_end or self.is_at(")", ";;", ";&")

    def _peek_keyword(self) -> str:
        """Return the next word as it was typed, since a quoted word is not a keyword."""
        self.skip_blanks()
        match = _BARE_WORD.match(self.text, self.position)
        return match[0] if match else ""

    def _take_keyword(self, keyword: str) -> bool:
        return self._peek_keyword() == keyword and self.take(keyword)

    def _expect_keyword(self, keyword: str) -> None:
        if not self._take_keyword(keyword):
            raise BadSyntax


def _make_sequence(statements: list[Node]) -> Node:
    if len(statements) == 1 and not isinstance(statements[0], Chain):
        return statements[0]
    return Chain([(";", statement) for statement in statements])
