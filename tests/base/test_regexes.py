"""The shortcut that rules out a whole text."""

import random
import re

from team_pitfalls.base import regexes


def test_the_quick_look_at_all_lines_never_misses_one():
    chance = random.Random(0)
    pieces = [*"aab.^$|?*+()", r"\.", r"\b", r"\x61", "[ab]", "[^a]", "{0,1}", "{2}", "(?i)", r"\A"]
    for _ in range(5000):
        pattern = "".join(chance.choices(pieces, k=chance.randint(1, 5)))
        lines = ["".join(chance.choices("abA. ", k=chance.randint(0, 4))) for _ in range(3)]
        try:
            matches = any(regexes.search(pattern, line) for line in lines)
        except (ValueError, re.error):
            continue
        assert not matches or regexes.may_match_a_line(pattern, "\n".join(lines)), pattern
