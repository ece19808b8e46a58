"""Brace lists: `a/{b,c}.{1..2}` is the four words a/b.1, a/b.2, a/c.1 and a/c.2."""

import re
from collections.abc import Iterator

from team_pitfalls.shell.limits import Limits
from team_pitfalls.shell.syntax import Part, Text, Variable, Word

MAX_RANGE = 200  # a longer one is a word that is not known

_OPEN = Text("{", False)
_COMMA = Text(",", False)
_CLOSE = Text("}", False)


def expand_braces(word: Word, limits: Limits) -> list[Word]:
    """The words that one stands for."""
    if not any(isinstance(part, Text) and not part.quoted and "{" in part.text for part in word):
        return [word]

    def joined(starts: list[Word], ends: list[Word]) -> list[Word]:
        limits.spend(len(starts) * len(ends) * (1 + len(starts[0] + ends[0]) // 10))
        return [start + end for start in starts for end in ends]

    words: list[Word] = [()]
    # For each brace that is open: the words before it, and those of each choice so far.
    open_lists: list[tuple[list[Word], list[list[Word]]]] = []
    for part in _split(word):
        if part == _OPEN:
            open_lists.append((words, []))
            words = [()]
        elif part == _COMMA and open_lists:
            open_lists[-1][1].append(words)
            words = [()]
        elif part == _CLOSE and open_lists:
            before, choices = open_lists.pop()
            if choices:
                inside = [each for choice in [*choices, words] for each in choice]
            else:
                inside = _range(words[0]) or [(_OPEN, *each, _CLOSE) for each in words]
            words = joined(before, inside)
        else:
            words = joined(words, [(part,)])

    for before, choices in reversed(open_lists):  # never closed, so they are only text
        for choice in reversed(choices):
            words = joined(joined(choice, [(_COMMA,)]), words)
        words = joined(joined(before, [(_OPEN,)]), words)
    return words


def _split(word: Word) -> Iterator[Part]:
    for part in word:
        if isinstance(part, Text) and not part.quoted:
            yield from (Text(piece, False) for piece in re.findall("[{,}]|[^{,}]+", part.text))
        else:
            yield part


def _range(inside: Word) -> list[Word] | None:
    match inside:
        case (Text(text, False),):
            found = re.fullmatch(r"([0-9]{1,9})\.\.([0-9]{1,9})|([a-z])\.\.([a-z])", text)
        case _:
            return None
    if not found:
        return None
    first, last = map(ord, found.group(3, 4)) if found[3] else map(int, found.group(1, 2))
    if abs(last - first) > MAX_RANGE:
        return [(Variable("", False),)]
    step = 1 if last >= first else -1
    width = len(found[1]) if found[0].startswith("0") else 1
    values = range(first, last + step, step)
    return [(Text(chr(value) if found[3] else str(value).zfill(width), False),) for value in values]
