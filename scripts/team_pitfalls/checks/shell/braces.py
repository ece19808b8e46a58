"""Brace lists: `a/{b,c}.{1..2}` is the four words a/b.1, a/b.2, a/c.1 and a/c.2."""

import re
from collections.abc import Iterator

from team_pitfalls.checks.shell.limits import Limits
from team_pitfalls.checks.shell.syntax import Part, Text, Variable, Word

MAX_RANGE = 200  # a longer range becomes a single unknown word

_OPEN = Text("{", False)
_COMMA = Text(",", False)
_CLOSE = Text("}", False)


def expand_braces(word: Word, limits: Limits) -> list[Word]:
    """Return the words that a word expands to.

    For `a{b,c}d`: at `{`, the words so far, [a], go on a stack. The comma ends the choice [b], and
    `}` ends [c]. The saved words are then combined with all choices into [ab, ac], and `d` is
    appended to each.
    """
    if not any(isinstance(part, Text) and not part.quoted and "{" in part.text for part in word):
        return [word]

    def combine(starts: list[Word], ends: list[Word]) -> list[Word]:
        limits.spend(len(starts) * len(ends) * (1 + len(starts[0] + ends[0]) // 10))
        return [start + end for start in starts for end in ends]

    words: list[Word] = [()]
    # For each brace that is open: the words before it, and those of each choice so far.
    open_lists: list[tuple[list[Word], list[list[Word]]]] = []
    for part in _split_at_braces(word):
        if part == _OPEN:
            open_lists.append((words, []))
            words = [()]
        elif part == _COMMA and open_lists:
            open_lists[-1][1].append(words)
            words = [()]
        elif part == _CLOSE and open_lists:
            before, choices = open_lists.pop()
            if choices:
                inside = []
                for choice in [*choices, words]:
                    inside += choice
            else:
                # Without a comma, the braces hold a range or are ordinary text.
                inside = _expand_range(words[0]) or [(_OPEN, *content, _CLOSE) for content in words]
            words = combine(before, inside)
        else:
            words = combine(words, [(part,)])

    for before, choices in reversed(open_lists):  # never closed, so they are only text
        for choice in reversed(choices):
            words = combine(combine(choice, [(_COMMA,)]), words)
        words = combine(combine(before, [(_OPEN,)]), words)
    return words


def _split_at_braces(word: Word) -> Iterator[Part]:
    for part in word:
        if isinstance(part, Text) and not part.quoted:
            yield from (Text(piece, False) for piece in re.findall("[{,}]|[^{,}]+", part.text))
        else:
            yield part


def _expand_range(inside: Word) -> list[Word] | None:
    """Expand `1..3` or `a..c`. Return None if the text between the braces is not a range."""
    match inside:
        case (Text(text, False),):
            bounds = re.fullmatch(r"([0-9]{1,9})\.\.([0-9]{1,9})|([a-z])\.\.([a-z])", text)
        case _:
            return None
    if not bounds:
        return None
    is_letters = bool(bounds[3])
    if is_letters:
        first, last = ord(bounds[3]), ord(bounds[4])
    else:
        first, last = int(bounds[1]), int(bounds[2])
    if abs(last - first) > MAX_RANGE:
        return [(Variable("", False),)]
    step = 1 if last >= first else -1
    width = len(bounds[1]) if bounds[0].startswith("0") else 1
    words: list[Word] = []
    for value in range(first, last + step, step):
        item = chr(value) if is_letters else str(value).zfill(width)
        words.append((Text(item, False),))
    return words
