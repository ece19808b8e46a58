"""A recursive-descent parser for bash: a method for each rule of this grammar.

    line       statement*  newline
    statement  pipeline  (("&&" | "||")  pipeline)*  [";" | "&"]
    pipeline   ["!" | "time"]  command  ("|"  command)*
    command    (if | case | for | while | "{" body "}" | "(" body ")" | test)  redirect*
               | function | simple
    simple     (assignment | redirect)*  (word | redirect)*

It takes a little more than bash does, such as an empty body, since a false alarm helps nobody.
"""

import re
from collections.abc import Iterator

from team_pitfalls.shell.limits import Limits
from team_pitfalls.shell.syntax import (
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
from team_pitfalls.shell.word_parser import BadSyntax, WordParser

DECLARERS = "export", "local", "declare", "typeset", "readonly"

_CLOSERS = "then", "elif", "else", "fi", "do", "done", "esac", "}"
_OPENERS = "if", "case", "for", "select", "while", "until", "{", "[["
_BARE_WORD = re.compile(r"[^ \t\n|&;()<>]{1,9}")  # no keyword is longer
# With a command in its index, an assignment is read as a word, so that the command is seen.
_ASSIGNMENT = re.compile(r"([A-Za-z_][A-Za-z0-9_]*)(\[(?:(?!\$\([^(])[^\n`;]){0,99}?\])?(\+?)=")
_REDIRECT = re.compile(r"([0-9]*|\{\w+\})(<<[<-]?|[<>]&|<>|>>?!(?=\s)|>[>|]|&>>?|[<>](?!\())")
_UNKNOWN_WORD: Word = (Variable("", False),)


class Parser(WordParser):
    """`bad_lines` gains the number of each line that could not be read."""

    def __init__(self, text: str, limits: Limits, bad_lines: list[int]) -> None:
        super().__init__(text, limits)
        self._bad_lines = bad_lines
        self._simple_commands: list[Node] = []  # of the line that is being read

    def nested(self, text: str) -> "Parser":
        return Parser(text, self.limits, self._bad_lines)

    def lines(self) -> Iterator[Node]:
        """Each line's commands. Of one that cannot be read, the simple commands that could."""
        while not self.at_end:
            self._simple_commands = []
            try:
                yield self._line()
            except BadSyntax:
                self.limits.spend(self.at // 1000)
                last = min(self.at, len(self.text) - 1)
                self._bad_lines.append(self.text.count("\n", 0, last) + 1)
                self.here_documents = []
                self.take_match(r".*\n?")
                yield _in_order(self._simple_commands)

    def whole(self) -> Node:
        with self.limits:
            return _in_order(list(self.lines()))

    def body(self) -> Node:
        statements = []
        with self.limits:
            self.skip_newlines()
            while not self._at_closer():
                statements.append(self._statement())
                self.skip_newlines()
        return _in_order(statements)

    def _line(self) -> Node:
        statements = []
        while not self.take_newline() and not self.at_end:
            statements.append(self._statement())
        return _in_order(statements)

    def _statement(self) -> Node:
        links = [(";", self._pipeline())]
        while self.sees("&&", "||"):
            operator = self.text[self.at : self.at + 2]
            self.at += 2
            self.skip_newlines()
            links.append((operator, self._pipeline()))
        statement = Chain(links) if len(links) > 1 else links[0][1]

        if self.take("&|") or self.take("&"):  # the first is zsh's
            return Subshell(statement, in_background=True)
        if not (self._at_closer() or self.sees("\n") or self.take(";")):
            raise BadSyntax
        return statement

    def _pipeline(self) -> Node:
        negated = False
        while self._keyword() in ("!", "time"):
            if self._take_keyword("!"):
                negated = not negated
            else:
                self._take_keyword("time")
                self._take_keyword("-p")
                self._take_keyword("--")
            self.skip_blanks()
            if self.at_end or self.sees("\n", ";"):
                return Pipeline([_in_order([])], negated)

        stages = [self._command()]
        while not self.sees("||") and (self.take("|&") or self.take("|")):
            self.skip_newlines()
            stages.append(self._command())
        return Pipeline(stages, negated) if negated or len(stages) > 1 else stages[0]

    def _command(self) -> Node:
        self.limits.spend()
        keyword = self._keyword()
        if keyword in _CLOSERS:
            raise BadSyntax
        if self._take_keyword("function"):
            return self._function(self.required_word())
        if self._take_keyword("coproc"):
            self.take_match(r"[ \t]+\w+(?=[ \t]+[{(])")  # its name
            with self.limits:
                return Subshell(self._command(), in_background=True)
        if keyword not in _OPENERS and not self.sees("("):
            return self._simple()

        compound = self._compound(keyword)
        redirects = []
        while redirect := self._redirect():
            redirects.append(redirect)
        return Redirected(compound, redirects) if redirects else compound

    def _compound(self, keyword: str) -> Node:
        if (inner := self.arithmetic()) is not None:
            return Test([inner])
        if self.take("("):
            body = self.body()
            self.expect(")")
            return Subshell(body)

        self.at += len(keyword)
        match keyword:
            case "if":
                return self._if()
            case "case":
                return self._case()
            case "for" | "select":
                return self._for()
            case "while":
                return While(self.body(), self._loop_body())
            case "until":
                return While(Pipeline([self.body()], negated=True), self._loop_body())
            case "[[":
                return self._test()
        return self._body_until("}")

    def _if(self) -> Node:
        branches: list[tuple[Node | None, Node]] = []
        while not branches or self._take_keyword("elif"):
            branches.append((self._body_until("then"), self.body()))
        if self._take_keyword("else"):
            branches.append((None, self.body()))
        self._expect_keyword("fi")
        return Branches(branches)

    def _case(self) -> Node:
        subject = Test([self.required_word()])
        self.skip_newlines()
        self._expect_keyword("in")
        self.skip_newlines()
        branches: list[tuple[Node | None, Node]] = []
        while not self._take_keyword("esac"):
            self.take("(")
            patterns = [self.required_word()]
            self.skip_blanks()
            while self.take("|"):
                patterns.append(self.required_word())
                self.skip_blanks()
            self.expect(")")
            branches.append((Test(patterns), self.body()))
            self.take_match(";;&?|;&")
            self.skip_newlines()
        # Under `if`, no part of it can end a script that has `set -e`.
        return _in_order([Branches([(subject, _in_order([]))]), Branches(branches)])

    def _for(self) -> Node:
        self.skip_blanks()
        if (inner := self.arithmetic()) is not None:
            return While(Test([inner]), self._loop_body())
        variable = literal(self.required_word())
        self.skip_newlines()
        words: list[Word] = [(Variable("@", True),)]
        if self._take_keyword("in"):
            words = self._words(across_lines=False)
        return For(variable, words, self._loop_body())

    def _loop_body(self) -> Node:
        self.skip_blanks()
        self.take(";")
        self.skip_newlines()
        if self._take_keyword("{"):
            return self._body_until("}")
        self._expect_keyword("do")
        return self._body_until("done")

    def _test(self) -> Node:
        words = []
        self.skip_newlines()
        while not self._take_keyword("]]"):
            if self.at_end:
                raise BadSyntax
            # Operators are passed over, and so are the same characters in a regex.
            self.take_match(r"(?:[()|&;]|[<>](?!\())*")
            words.append(self.word())
            self.skip_newlines()
        return Test(words)

    def _function(self, name: Word) -> Node:
        self.take_match(r"[ \t]*\([ \t]*\)")
        self.skip_newlines()
        with self.limits:
            return Function(literal(name), self._command())

    def _simple(self) -> Node:
        command = Simple([], [], [])
        while True:
            if redirect := self._redirect():
                command.redirects.append(redirect)
                continue
            takes_assignments = not command.words or literal(command.words[0]) in DECLARERS
            if takes_assignments and (assignment := self._assignment()):
                command.assignments.append(assignment)
                continue
            if not (word := self.word()):
                break
            command.words.append(word)

        if not (command.assignments or command.words or command.redirects):
            raise BadSyntax
        if len(command.words) == 1 and self.sees("(") and self.take_match(r"\([ \t]*\)"):
            return self._function(command.words[0])
        self._simple_commands.append(command)
        return command

    def _assignment(self) -> Assignment | None:
        found = self.take_match(_ASSIGNMENT)
        if not found:
            return None
        name, index, plus = found.groups()
        if self.take("("):
            words = self._words(across_lines=True)
            self.expect(")")
            return Assignment(name, words, is_array=True, appends=bool(plus))
        word = self.word()
        if index:  # we do not follow single elements
            word = _UNKNOWN_WORD + word
        return Assignment(name, [word], is_array=False, appends=bool(plus))

    def _redirect(self) -> Redirect | None:
        self.skip_blanks()
        found = self.take_match(_REDIRECT)
        if not found:
            return None
        self.skip_blanks()
        start = self.at
        redirect = Redirect(found[1], found[2], self.required_word())
        if redirect.operator in ("<<", "<<-"):
            typed = self.text[start : self.at]
            is_plain = all(isinstance(part, Text) for part in redirect.target)
            delimiter = literal(redirect.target) if is_plain else typed.replace('"', "")
            is_quoted = any(quote in typed for quote in "'\"\\")
            self.here_documents.append((redirect, delimiter, is_quoted))
            redirect.target = ()
        return redirect

    def _words(self, across_lines: bool) -> list[Word]:
        words: list[Word] = []
        while True:
            if across_lines:
                self.skip_newlines()
            self.skip_blanks()
            if not (word := self.word()):
                return words
            words.append(word)

    def _body_until(self, keyword: str) -> Node:
        body = self.body()
        self._expect_keyword(keyword)
        return body

    def _at_closer(self) -> bool:
        return self._keyword() in _CLOSERS or self.at_end or self.sees(")", ";;", ";&")

    def _keyword(self) -> str:
        """The next word as it was typed, since a keyword that is quoted is none."""
        self.skip_blanks()
        found = _BARE_WORD.match(self.text, self.at)
        return found[0] if found else ""

    def _take_keyword(self, keyword: str) -> bool:
        return self._keyword() == keyword and self.take(keyword)

    def _expect_keyword(self, keyword: str) -> None:
        if not self._take_keyword(keyword):
            raise BadSyntax


def _in_order(statements: list[Node]) -> Node:
    if len(statements) == 1 and not isinstance(statements[0], Chain):
        return statements[0]
    return Chain([(";", statement) for statement in statements])
