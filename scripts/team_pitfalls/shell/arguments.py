"""Telling a command's options from their values and its operands, by the table of programs."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from team_pitfalls.shell.command import Words
from team_pitfalls.shell.environment import join
from team_pitfalls.shell.programs import PROGRAMS, Program

_NO_ROW = Program()
_SWITCHES = "--silent", "--quiet", "--verbose", "--global", "--yes", "--force", "-q", "-y"
# Each starts a longer option too, and is never short for it.
_WHOLE_WORDS = "--all", "--stat", "--merge", "--sign", "--file", "--branch", "--remote", "--include"
# GNU's programs, as macOS users install them.
_GNU = "env", "find", "sed", "xargs", "timeout", "rm", "cp", "mv", "ln", "make", "nice", "stdbuf"
_FIND_RUNS = "-exec", "-execdir", "-ok", "-okdir"
_FIND_VALUED = (
    r"-(?:i?(?:l?name|path|wholename|regex)|x?type|[acm](?:time|min)|[ac]?newer\w*|size|perm"
    r"|user|group|[ug]id|m..depth|f?printf?|fls|samefile|inum|links|fstype|regextype)"
)


class Option(NamedTuple):
    """If the table does not know that it takes a value, `value` is only the word after it."""

    name: str
    value: str = ""


class Operand(NamedTuple):
    text: str
    may_be_a_value: bool = False  # it follows an option that the table does not know


class Arguments:
    """A command line, taken apart. `name` and `row` are from the last row that it matches."""

    def __init__(self, words: Words) -> None:
        self.words = words
        self.name = _row_name(words[0])
        self.row = PROGRAMS.get(self.name, _NO_ROW)
        self.options: list[Option] = []
        self.operands: list[Operand] = []  # subcommands among them
        self.own: list[str] = []  # the operands after the subcommands
        self.after_dashes: list[str] | None = None  # the operands after `--`
        self.rest: Words = ()  # the command or script that it runs, with its arguments
        self.folder = ""  # that it moves to
        self.executed: list[Words] = []  # by find
        self._has_own_operand = False

    def has(self, names: str) -> bool:
        """Whether it has one of some options."""
        return bool(self.values(names))

    def values(self, names: str) -> list[str]:
        """The value of each of some options, which are given with spaces between."""
        return [value for name, value in self.options if self.among(name, names)]

    def among(self, given: str, names: str) -> bool:
        """Whether an option is one of some, in full or cut short."""
        if given in _listed(names):
            return True
        if not self.row.abbreviates or len(given) < 3 or given in _WHOLE_WORDS:
            return False
        for name in _listed(names):
            # `--force` is an option of its own, and not short for `--force-with-lease`.
            if name.startswith(given) and given.startswith("--") and name[len(given)] != "-":
                return True
        return False

    @property
    def previews(self) -> set[str]:
        """The options by which it only prints help, or what it would do."""
        known = _listed(f"--help --dry-run {self.row.previews}")
        undone = self.has("--no-dry-run") or Option("--dry-run", "none") in self.options
        if undone or Option("--dry-run", "false") in self.options:
            known = _listed("--help")
        return {name for name, _ in self.options if name in known}

    def read(self) -> None:
        left = list(reversed(self.words[1:]))
        is_doubtful = False
        while left:
            word = left.pop()
            if self._starts_its_command(word):
                self.rest = tuple(reversed(left if word.startswith("-") else [*left, word]))
                return
            if word == "--":
                self.options.append(Option(word))
                self.after_dashes = left[::-1]
                for operand in self.after_dashes:
                    self._add_operand(operand, False)
                return
            if self.name == "find" and word.startswith("-"):
                self._read_find_test(word, left)
            elif word.startswith("-") and word != "-":
                is_doubtful = self._read_option(word, left)
                if self.row.runs == "script" and self.has("-m -c") and self.name != "perl":
                    self.rest = tuple(reversed(left))
                    return
            elif not word.startswith("+") or self.operands:  # as in `cargo +nightly build`
                self._add_operand(word, is_doubtful)
                is_doubtful = False

    def _starts_its_command(self, word: str) -> bool:
        if self.row.runs == "--":
            return word in ("--", "-c", "--command") if "nix" in self.name else word == "--"
        if not self.row.runs or len(self.own) < self.row.operands:
            return False
        is_subcommand = f"{self.name} {word}" in PROGRAMS
        return word == "--" or not (word.startswith("-") or is_subcommand)

    def _add_operand(self, word: str, may_be_a_value: bool) -> None:
        self.operands.append(Operand(word, may_be_a_value))
        name = f"{self.name} {word}"
        row = PROGRAMS.get(name)
        if not row and not may_be_a_value:
            row = PROGRAMS.get(f"{self.name} *")
        if row is not None and not self._has_own_operand:
            self.name, self.row = name, row
            self.own = []
        else:
            self.own.append(word)
            self._has_own_operand |= not may_be_a_value

    def _read_option(self, word: str, left: list[str]) -> bool:
        """Take in an option, or a cluster. Says whether the next word may be a value of it."""
        row = self.row
        valued = f"{row.valued} {row.chdir} {row.source}"
        name, equals, value = word.partition("=")
        if not word.startswith("--") and name not in _listed(valued):
            cluster = self._read_cluster(word, valued)
            if cluster:
                name, value = cluster
                equals = "=" if value or name in _listed(row.glued) else ""

        takes_next = not equals and self.among(name, valued)
        if takes_next and left:
            value = left.pop()
        elif not equals and left:
            value = left[-1]
        self.options.append(Option(name, value))
        if name in _listed(row.chdir):
            self.folder = join(self.folder, value)
        is_switch = name in _SWITCHES or name.startswith("--no-") or self.name == "git"
        return not (equals or takes_next or is_switch)

    def _read_cluster(self, word: str, valued: str) -> Option | None:
        """Take in the switches of `-abc`. Gives the option that ends it, if that has a value."""
        with_value = _listed(f"{valued} {self.row.glued}")
        switches: list[Option] = []
        for at, letter in enumerate(word.partition("=")[0][1:50], 2):
            if f"-{letter}" in with_value:
                self.options += switches
                return Option(f"-{letter}", word[at:])
            if not letter.isalnum():
                return None
            switches.append(Option(f"-{letter}"))
        # `-chdir=x` is one option. So is `-refresh`, for a program that knows `-help`.
        is_one_option = "=" in word or "-help" in _listed(self.row.previews)
        if len(switches) > 1 and not is_one_option:
            self.options += switches
        return None

    def _read_find_test(self, word: str, left: list[str]) -> None:
        value = left.pop() if left and re.fullmatch(_FIND_VALUED, word) else ""
        self.options.append(Option(word, value))
        if word in _FIND_RUNS:
            command: list[str] = []
            while left and left[-1] != ";" and (left[-1] != "+" or command[-1:] != ["{}"]):
                command.append(left.pop())
            del left[-1:]
            self.executed.append(tuple(command))


@lru_cache(maxsize=1024)
def read_arguments(words: Words) -> Arguments:
    """A command's arguments. The result is shared, and must not be changed."""
    arguments = Arguments(words)
    arguments.read()
    return arguments


def _row_name(program: str) -> str:
    if program.startswith("g") and program[1:] in _GNU:
        return program[1:]
    if program.rstrip("t").rstrip("0123456789.") in ("python", "pypy", "py"):
        return "python"
    return program


@cache
def _listed(names: str) -> frozenset[str]:
    return frozenset(names.split())
