"""A command's arguments as words, with their quotes, escapes and variables."""

import re
from collections.abc import Callable, Iterator

from team_pitfalls.shell.command import COMMA, UNKNOWN
from team_pitfalls.shell.syntax import Part, Text, Variable, Word

# Gives what the tree has at a place, such as `$(…)` or a block, and where that ends.
FindNested = Callable[[int], tuple[Part, int] | None]

_SPACE = re.compile(rb"(?:\s|`\r?\n|<#.*?#>|#[^\n]*)*", re.S)
_VERBATIM = re.compile(
    rb"@'[ \t]*\r?\n(?P<here>.*?)\r?\n?(?<=\n)'@|'(?P<plain>(?:[^']|'')*)'", re.S
)
_OPENS_A_STRING = re.compile(rb'@"[ \t]*\r?\n|"')
_VARIABLE = re.compile(rb"\$\{([^}]*)\}|\$((?:[A-Za-z]+:)?\w+|[?$^])")
_MEMBERS = re.compile(rb"(?:\.\w+|\[[^\]]*\])+")
_PLAIN = re.compile(rb"""[^\s'"`$,(){}@]+|.""", re.S)
_PLAIN_IN_A_STRING = re.compile(rb'[^"`$\r\n]+|.', re.S)
_ESCAPES = {b"n": "\n", b"t": "\t", b"r": "\r", b"0": "", b"\n": ""}
_SAME_IN_BASH = {"pwd": "PWD", "home": "HOME", "env:userprofile": "HOME"}


class WordReader:
    """Reads the words between two places in a line."""

    def __init__(self, source: bytes, start: int, end: int, find_nested: FindNested) -> None:
        self._source = source
        self._position = start
        self._end = end
        self._find_nested = find_nested

    def read_words(self) -> Iterator[Word]:
        while self._take(_SPACE) and self._position < self._end:
            if self._is_at(b"--%"):  # the rest of the line is passed on as it is
                rest = self._source[self._position + 3 : self._end].decode(errors="replace")
                yield from ((Text(word.strip('"'), True),) for word in rest.split())
                return
            yield tuple(self._read_word())

    def _read_word(self) -> Iterator[Part]:
        start = self._position
        while self._position < self._end and not self._is_at_a_space():
            if nested := self._take_nested():
                yield nested
            elif found := self._take(_VERBATIM):
                text = found["here"] or (found["plain"] or b"").replace(b"''", b"'")
                yield _text(text)
            elif found := self._take(_OPENS_A_STRING):
                yield from self._read_string(is_a_here_string=found[0] != b'"')
            elif self._is_at(b"`"):
                yield self._read_escape()
            elif found := self._take(_VARIABLE):
                is_a_property = found.start() == start and self._take(_MEMBERS)
                yield Text(UNKNOWN, True) if is_a_property else _variable(found)
            elif self._is_at(b","):
                self._position += 1
                self._take(_SPACE)
                yield Text(COMMA, True)
            elif self._position == start and (found := self._take(re.compile(rb"@\w+(?!\S)"))):
                yield Text(UNKNOWN, True)  # its items become arguments
            elif found := self._take(_PLAIN):
                # Only a redirection is left unquoted, so that bash's expansions pass all else by.
                yield _text(found[0])._replace(quoted=b">" not in found[0][:2])

    def _read_string(self, is_a_here_string: bool) -> Iterator[Part]:
        yield Text("", True)
        closing = re.compile(rb'\r?\n?(?<=\n)"@' if is_a_here_string else rb'"(?!")')
        while self._position < self._end and not self._take(closing):
            if self._is_at(b"$(") and (nested := self._take_nested()):
                yield nested
            elif self._is_at(b"`"):
                yield self._read_escape()
            elif self._is_at(b'""') and not is_a_here_string:
                self._position += 2
                yield Text('"', True)
            elif found := self._take(_VARIABLE):
                yield _variable(found)
            elif found := self._take(_PLAIN_IN_A_STRING):
                yield _text(found[0])

    def _read_escape(self) -> Text:
        escaped = self._source[self._position + 1 : self._position + 2]
        if not escaped.isascii():
            self._position += 1
            return Text("", True)
        self._position += 2
        return Text(_ESCAPES.get(escaped, escaped.decode()), True)

    def _take_nested(self) -> Part | None:
        nested = self._find_nested(self._position)
        if nested is None:
            return None
        part, self._position = nested
        return part

    def _take(self, pattern: re.Pattern[bytes]) -> re.Match[bytes] | None:
        found = pattern.match(self._source, self._position, self._end)
        if found:
            self._position = found.end()
        return found

    def _is_at(self, *texts: bytes) -> bool:
        return self._source.startswith(texts, self._position)

    def _is_at_a_space(self) -> bool:
        return self._is_at(b" ", b"\t", b"\r", b"\n", b"`\n", b"`\r\n")


def name_variable(typed: str) -> str:
    """A variable's one name. Only one of the environment keeps its letter case."""
    name = typed.strip("${}")
    if name.lower() in _SAME_IN_BASH:
        return _SAME_IN_BASH[name.lower()]
    return name[4:] if name.lower().startswith("env:") else name.lower().rpartition(":")[2]


def _variable(found: re.Match[bytes]) -> Part:
    name = name_variable(found[0].decode(errors="replace"))
    if name in ("null", "true", "false"):
        return Text(f"${name}", True)
    return Variable(name, quoted=True, element="@")


def _text(data: bytes) -> Text:
    return Text(data.decode(errors="replace").replace("\r\n", "\n"), True)
