"""Command patterns: a program, its subcommands, then options that may stand anywhere."""

import re
import shlex
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from team_pitfalls.shell.arguments import Arguments, Operand, read_arguments
from team_pitfalls.shell.command import Words, plain_name
from team_pitfalls.shell.spellings import may_be_left_out, without_slashes

Either = tuple[str, ...]

_SIGNS_OF_ANOTHER_SYNTAX = "&&", ";", "$(", ".*", "\\s", "\\b"


class Pattern(NamedTuple):
    """Each part lists its alternatives."""

    program: Either
    subcommands: tuple[Either, ...]
    rest: tuple[Either, ...]

    def matches(self, words: Words) -> bool:
        """Whether a command is one that the pattern describes."""
        if words[0] not in self.program:
            return False
        arguments = read_arguments(words)
        named = {word.partition("=")[0] for either in self.rest for word in either}
        if arguments.previews and not arguments.previews & named:
            return False

        # What a runner runs is part of its line too, as in the pattern `uv run pytest -x`.
        both = [arguments]
        if arguments.rest:
            both.append(read_arguments(("", *arguments.rest)))
        operands = [each for part in both for each in part.operands]
        if arguments.name == "make":  # its operands are targets, of which any may be the one
            operands = [Operand(each.text, may_be_a_value=True) for each in operands]
        if not self._has_subcommands(operands):
            return False
        for either in self.rest:
            if not any(_has(part, word) for part in both for word in either):
                return False
        return True

    def without_slashes(self) -> "Pattern":
        """The pattern with `tests` for `tests/`."""
        subcommands = tuple(map(without_slashes, self.subcommands))
        return Pattern(self.program, subcommands, tuple(map(without_slashes, self.rest)))

    def needles(self) -> list[Either]:
        """Text that a matching line must contain. Options hide in clusters and abbreviations."""
        needles = []
        parts = self.program, *self.subcommands
        words = tuple(word for either in parts for word in either)
        for either in parts:
            if any(may_be_left_out(word, words) for word in either):
                continue
            # A variable may stand for what is on either side of a slash.
            needles.append(
                tuple(max(re.split(r"""[/=\s'"\\]""", word), key=len) for word in either)
            )
        return needles

    def _has_subcommands(self, operands: list[Operand]) -> bool:
        wanted = list(self.subcommands)
        for text, may_be_a_value in operands:
            if not wanted:
                break
            if text in wanted[0]:
                del wanted[0]
            elif not may_be_a_value:
                return False
        return not wanted


@cache
def parse_pattern(text: str) -> Pattern:
    """Raises ValueError for what is not a pattern."""
    has_quotes = any(quote in text for quote in "'\"\\")
    parts = [tuple(word.split("|")) for word in (shlex.split(text) if has_quotes else text.split())]
    is_foreign = text.startswith("^") or any(sign in text for sign in _SIGNS_OF_ANOTHER_SYNTAX)
    if not parts or not all(map(all, parts)) or is_foreign:
        raise ValueError("write a program, subcommands and options, as in: git push --force|-f")
    program, *others = parts
    if len(program) == 1 and re.fullmatch(r"[A-Za-z]+-[A-Za-z]+", program[0]):
        program, others = _spell_out_cmdlet(program[0], others)
    if _has_an_option(program):
        raise ValueError("it must start with the program's name")
    subcommands = tuple(takewhile(lambda either: not _has_an_option(either), others))
    return Pattern(tuple(map(plain_name, program)), subcommands, tuple(others[len(subcommands) :]))


def _spell_out_cmdlet(name: str, others: list[Either]) -> tuple[Either, list[Either]]:
    """`remove-item -r` is `Remove-Item -Recurse`. The pattern's own spelling matches too."""
    from team_pitfalls.shell.powershell.cmdlets import spell_out_cmdlet  # few patterns need it

    def with_full_names(either: Either) -> Either:
        return tuple(
            dict.fromkeys([*either, *(spell_out_cmdlet((name, word))[-1] for word in either)])
        )

    program = tuple(dict.fromkeys([name, *spell_out_cmdlet((name,))]))
    return program, list(map(with_full_names, others))


def _has_an_option(either: Either) -> bool:
    return any(word.startswith("-") for word in either)


def _has(arguments: Arguments, word: str) -> bool:
    if not word.startswith("-") or word == "-":
        is_operand = any(word == operand.text for operand in arguments.operands)
        return is_operand or any(word == option.value for option in arguments.options)
    name, equals, value = word.partition("=")
    if equals:
        return value in arguments.values(name)
    if arguments.has(word):
        return True
    # `-rf` is also `-r -f`, and `-Xours` is `-X ours`. A longer word, as `-delete`, is one option.
    is_cluster = len(word) in (3, 4) and word[1:].isalpha()
    if is_cluster and all(arguments.has(f"-{letter}") for letter in word[1:]):
        return True
    return word in arguments.words and word[2:] in arguments.values(word[:2])
