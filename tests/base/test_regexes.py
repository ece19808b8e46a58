"""`may_match_a_line` looks at a whole text at once, to save searching it line by line."""

import random
import re

from team_pitfalls.base import regexes

PATTERN_PIECES = [
    *"aab.^$|?*+()",
    r"\.",
    r"\b",
    r"\x61",
    "[ab]",
    "[^a]",
    "{0,1}",
    "{2}",
    "(?i)",
    r"\A",
]


def join_at_random(generator, pieces, at_least, at_most):
    count = generator.randint(at_least, at_most)
    return "".join(generator.choices(pieces, k=count))


def test_a_text_with_a_matching_line_is_never_ruled_out():
    generator = random.Random(0)
    for _ in range(5000):
        pattern = join_at_random(generator, PATTERN_PIECES, 1, 5)
        lines = [join_at_random(generator, "abA. ", 0, 4) for _ in range(3)]
        try:
            has_matching_line = any(regexes.search(pattern, line) for line in lines)
        except (ValueError, re.error):
            continue  # The pieces did not make a valid regex.

        if has_matching_line:
            assert regexes.may_match_a_line(pattern, "\n".join(lines)), pattern
