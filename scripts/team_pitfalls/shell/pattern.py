"""Command patterns: a program, its subcommands, then options that may stand anywhere."""

import re
import shlex
from functools import cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from team_pitfalls.shell.command import Words

Either = tuple[str, ...]

# Options whose value is prose, which could be taken for an option: `git commit -m '-n is bad'`.
_TAKES_TEXT = {
    ("git", "commit"): ("-m", "-F", "-c", "-C", "-u", "-S", "--message", "--author"),
    ("git", "tag"): ("-m", "-F", "--message"),
    ("git", "merge"): ("-m", "-F", "--message"),
    ("git", "push"): ("-o", "--push-option"),
    ("git", "log"): ("-S", "-G", "--grep"),
}
_GLUED_ONLY = "-u", "-S"
# Before a subcommand, an option is assumed to take the next word, unless it is listed here.
_TAKES_ONE = {"git": ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")}
_SWITCHES = "--silent", "--quiet", "--verbose", "--global", "--yes", "--force", "-q", "-y"


class Pattern(NamedTuple):
    """Each part lists its alternatives."""

    program: Either
    subcommands: tuple[Either, ...]
    rest: tuple[Either, ...]

    def matches(self, words: Words) -> bool:
        """Whether a command is one that the pattern describes."""
        if words[0] not in self.program or not self._has_subcommands(words):
            return False
        options, operands = split_options(words)
        return all(any(_present(word, options, operands) for word in e) for e in self.rest)

    def needles(self) -> list[Either]:
        """Text that a matching line must contain. Short options hide in clusters."""
        plain = (e for e in self.rest if all(word.startswith("--") for word in e))
        return [
            self.program,
            *self.subcommands,
            *(tuple(w.split("=")[0] for w in e) for e in plain),
        ]

    def _has_subcommands(self, words: Words) -> bool:
        wanted = list(self.subcommands)
        known = _TAKES_ONE.get(words[0])
        for before, word in pairwise(words):
            if not wanted or word.startswith(("-", "+")):
                continue
            top = known if len(wanted) == len(self.subcommands) else None
            if top and before in top:
                continue
            if word in wanted[0]:
                del wanted[0]
            elif top or not _may_take_next(before):
                return False
        return not wanted


@cache
def parse_pattern(text: str) -> Pattern:
    """Raises ValueError for what is not a pattern."""
    parts = [tuple(word.split("|")) for word in shlex.split(text)]
    if not parts or not all(map(all, parts)) or re.search(r"&&|;|\$\(|\.\*|^\^|\\[sb]", text):
        raise ValueError("write a program, subcommands and options, as in: git push --force|-f")
    if any(word.startswith("-") for word in parts[0]):
        raise ValueError("it must start with the program's name")
    subcommands = tuple(takewhile(lambda either: not either[0].startswith("-"), parts[1:]))
    program = tuple(word.rpartition("/")[2] for word in parts[0])
    return Pattern(program, subcommands, tuple(parts[1 + len(subcommands) :]))


def split_options(words: Words) -> tuple[list[tuple[str, str]], list[str]]:
    """A command's options, each with what may be its value, and its other arguments."""
    takes = next((v for (p, sub), v in _TAKES_TEXT.items() if p == words[0] and sub in words), ())
    options: list[tuple[str, str]] = []
    operands: list[str] = []
    rest = list(reversed(words[1:]))
    while rest:
        word = rest.pop()
        if word == "--":
            options.append((word, ""))
            return options, operands + rest[::-1]
        if not word.startswith("-") or word == "-":
            operands.append(word)
            continue
        name, equals, value = word.partition("=")
        if not word.startswith("--") and re.match(r"-[A-Za-z0-9]", word):
            end = next((at + 1 for at, c in enumerate(word) if f"-{c}" in takes), None)
            letters = name[1:] if end is None else word[1:end]
            if letters.isalnum():
                options += [(f"-{letter}", "") for letter in letters]
            if end:
                name, equals, value = f"-{word[end - 1]}", word[end:], word[end:]
                del options[-1:]
        if not equals and rest and name not in _GLUED_ONLY:
            value = rest.pop() if name in takes else rest[-1]
        options.append((name, value))
    return options, operands


def _may_take_next(word: str) -> bool:
    is_whole = "=" in word or word.startswith("--no-") or word in _SWITCHES
    return word.startswith("-") and not is_whole


def _present(word: str, options: list[tuple[str, str]], operands: list[str]) -> bool:
    if not word.startswith("-"):
        return word in operands or any(word == value for _, value in options)
    name, equals, value = word.partition("=")
    if equals:
        return (name, value) in options
    names = {name for name, _ in options}
    # `-rf` is also `-r -f`; a longer word, such as find's `-delete`, is one option.
    cluster = re.fullmatch(r"-[A-Za-z]{2,3}", word) and {f"-{c}" for c in word[1:]} <= names
    return word in names or bool(cluster)
