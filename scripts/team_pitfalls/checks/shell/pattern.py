"""Command patterns: a program, its subcommands, then options that may stand anywhere."""

import re
import shlex
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from team_pitfalls.checks.shell.arguments import Arguments, Operand, read_arguments
from team_pitfalls.checks.shell.command import Words, normalize_program_name
from team_pitfalls.checks.shell.spellings import may_be_left_out, strip_trailing_slashes

Alternatives = tuple[str, ...]

_SIGNS_OF_ANOTHER_SYNTAX = "&&", ";", "$(", ".*", "\\s", "\\b"


class Pattern(NamedTuple):
    """A parsed pattern such as `git push --force|-f`. Each part is a tuple of alternatives."""

    program: Alternatives
    subcommands: tuple[Alternatives, ...]
    rest: tuple[Alternatives, ...]

    def matches(self, words: Words) -> bool:
        """Whether a command is one that the pattern describes."""
        if words[0] not in self.program:
            return False
        arguments = read_arguments(words)
        # A dry run or a call for help matches only if the pattern names that option.
        option_names: set[str] = set()
        for alternatives in self.rest:
            option_names.update(word.partition("=")[0] for word in alternatives)
        if arguments.previews and not arguments.previews & option_names:
            return False

        # What a runner runs is part of its line too, as in the pattern `uv run pytest -x`.
        argument_sets = [arguments]
        if arguments.rest:
            argument_sets.append(read_arguments(("", *arguments.rest)))
        operands = []
        for argument_set in argument_sets:
            operands += argument_set.operands
        if arguments.name == "make":  # its operands are targets, and any of them may match
            operands = [Operand(operand.text, may_be_a_value=True) for operand in operands]
        if not self._has_subcommands(operands):
            return False
        return all(_has_any_word(argument_sets, alternatives) for alternatives in self.rest)

    def strip_trailing_slashes(self) -> "Pattern":
        """The pattern with `tests` for `tests/`."""
        subcommands = tuple(map(strip_trailing_slashes, self.subcommands))
        return Pattern(self.program, subcommands, tuple(map(strip_trailing_slashes, self.rest)))

    def list_needed_substrings(self) -> list[Alternatives]:
        """Return groups of substrings. A matching line contains one from every group.

        Options are left out, because they can be abbreviated or be part of a cluster.
        """
        parts = self.program, *self.subcommands
        all_words: Words = ()
        for alternatives in parts:
            all_words += alternatives
        needles = []
        for alternatives in parts:
            if any(may_be_left_out(word, all_words) for word in alternatives):
                continue
            needles.append(tuple(map(_find_longest_piece, alternatives)))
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
    """Parse a pattern, or raise ValueError if the text is not one."""
    has_quotes = any(quote in text for quote in "'\"\\")
    words = shlex.split(text) if has_quotes else text.split()
    parts = [tuple(word.split("|")) for word in words]
    has_empty_alternative = any("" in alternatives for alternatives in parts)
    is_other_syntax = text.startswith("^") or any(sign in text for sign in _SIGNS_OF_ANOTHER_SYNTAX)
    if not parts or has_empty_alternative or is_other_syntax:
        raise ValueError("write a program, subcommands and options, as in: git push --force|-f")
    program, *arguments = parts
    if len(program) == 1 and _looks_like_a_cmdlet(program[0]):
        program, arguments = _spell_out_cmdlet(program[0], arguments)
    if _has_an_option(program):
        raise ValueError("it must start with the program's name")
    subcommands = tuple(takewhile(lambda part: not _has_an_option(part), arguments))
    rest = tuple(arguments[len(subcommands) :])
    return Pattern(tuple(map(normalize_program_name, program)), subcommands, rest)


def _spell_out_cmdlet(
    name: str, arguments: list[Alternatives]
) -> tuple[Alternatives, list[Alternatives]]:
    """`remove-item -r` is `Remove-Item -Recurse`. The pattern's own spelling matches too."""
    from team_pitfalls.checks.shell.powershell.cmdlets import (
        spell_out_cmdlet,  # few patterns need it
    )

    def add_full_names(alternatives: Alternatives) -> Alternatives:
        full_names = [spell_out_cmdlet((name, word))[-1] for word in alternatives]
        return tuple(dict.fromkeys([*alternatives, *full_names]))

    program = tuple(dict.fromkeys([name, *spell_out_cmdlet((name,))]))
    return program, list(map(add_full_names, arguments))


def _has_an_option(alternatives: Alternatives) -> bool:
    return any(word.startswith("-") for word in alternatives)


def _find_longest_piece(word: str) -> str:
    """Only a piece is searched for, since a variable may stand for either side of a slash."""
    pieces = re.split(r"""[/=\s'"\\]""", word)
    return max(pieces, key=len)


def _has_any_word(argument_sets: list[Arguments], alternatives: Alternatives) -> bool:
    for arguments in argument_sets:
        if any(_has_word(arguments, word) for word in alternatives):
            return True
    return False


def _has_word(arguments: Arguments, word: str) -> bool:
    """Whether the arguments contain one word of a pattern, which is an operand or an option."""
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


def _looks_like_a_cmdlet(name: str) -> bool:
    verb, _, noun = name.partition("-")
    return name.isascii() and verb.isalpha() and noun.isalpha()
