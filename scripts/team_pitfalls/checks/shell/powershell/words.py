"""A command's arguments as words, with their quotes, escapes and variables."""

import re
from collections.abc import Callable, Iterator

from team_pitfalls.checks.shell.command import LIST_SEPARATOR, UNKNOWN
from team_pitfalls.checks.shell.syntax import Part, Text, Variable, Word

# Takes a byte offset. If a `$(…)`, a block or the like starts there, returns it and its end offset.
FindNested = Callable[[int], tuple[Part, int] | None]

_SPACE = re.compile(rb"(?:\s|`\r?\n|<#.*?#>|#[^\n]*)*", re.S)
_VERBATIM = re.compile(
    rb"@'[ \t]*\r?\n(?P<here>.*?)\r?\n?(?<=\n)'@|'(?P<plain>(?:[^']|'')*)'", re.S
)
_OPENS_A_STRING = re.compile(rb'@"[ \t]*\r?\n|"')
_VARIABLE = re.compile(rb"\$\{([^}]*)\}|\$((?:[A-Za-z]+:)?\w+|[?$^])")
_SPLAT = re.compile(rb"@\w+(?!\S)")  # The items of `@name` become arguments.
_MEMBERS = re.compile(rb"(?:\.\w+|\[[^\]]*\])+")
_PLAIN = re.compile(rb"""[^\s'"`$,(){}@]+|.""", re.S)
_PLAIN_IN_A_STRING = re.compile(rb'[^"`$\r\n]+|.', re.S)
_ESCAPES = {b"n": "\n", b"t": "\t", b"r": "\r", b"0": "", b"\n": ""}
_BASH_EQUIVALENTS = {"pwd": "PWD", "home": "HOME", "env:userprofile": "HOME"}


class WordReader:
    """Reads the words between two byte offsets of a line."""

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
            elif match := self._take(_VERBATIM):
                text = match["here"] or (match["plain"] or b"").replace(b"''", b"'")
                yield _decode_text(text)
            elif match := self._take(_OPENS_A_STRING):
                yield from self._read_string(is_a_here_string=match[0] != b'"')
            elif self._is_at(b"`"):
                yield self._read_escape()
            elif match := self._take(_VARIABLE):
                is_a_property = match.start() == start and self._take(_MEMBERS)
                yield Text(UNKNOWN, True) if is_a_property else _make_variable(match)
            elif self._is_at(b","):
                self._position += 1
                self._take(_SPACE)
                yield Text(LIST_SEPARATOR, True)
            elif self._position == start and (match := self._take(_SPLAT)):
                yield _make_variable(match)
            elif match := self._take(_PLAIN):
                # Everything but a redirection is marked as quoted, so bash's expansions skip it.
                is_redirection = b">" in match[0][:2]
                yield _decode_text(match[0])._replace(quoted=not is_redirection)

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
            elif match := self._take(_VARIABLE):
                yield _make_variable(match)
            elif match := self._take(_PLAIN_IN_A_STRING):
                yield _decode_text(match[0])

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
        match = pattern.match(self._source, self._position, self._end)
        if match:
            self._position = match.end()
        return match

    def _is_at(self, *texts: bytes) -> bool:
        return self._source.startswith(texts, self._position)

    def _is_at_a_space(self) -> bool:
        return self._is_at(b" ", b"\t", b"\r", b"\n", b"`\n", b"`\r\n")


def normalize_variable_name(typed: str) -> str:
    """Return a variable's canonical name. Only environment variables keep their letter case."""
    name = typed.strip("@${}")
    lowered = name.lower()
    if lowered in _BASH_EQUIVALENTS:
        return _BASH_EQUIVALENTS[lowered]
    if lowered.startswith("env:"):
        return name[4:]
    return lowered.rpartition(":")[2]  # without a scope such as `script:`


def _make_variable(match: re.Match[bytes]) -> Part:
    name = normalize_variable_name(match[0].decode(errors="replace"))
    if name in ("null", "true", "false"):
        return Text(f"${name}", True)
    return Variable(name, quoted=True, element="@")


def _decode_text(data: bytes) -> Text:
    return Text(data.decode(errors="replace").replace("\r\n", "\n"), True)
