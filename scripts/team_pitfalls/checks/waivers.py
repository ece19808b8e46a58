"""`pitfalls: allow KEY` in a file, which waives a check on that line and the next."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from team_pitfalls.checks.action import Hit
from team_pitfalls.git.file_change import FileChange, split_lines
from team_pitfalls.lessons.key import parse_leading_keys

WAIVER_PREFIX = "waiver#"  # starts the identity of the hit for a waiver itself
_WAIVER_START = r"(?i)pitfalls: *allow +"


def find_waived_lines(key: str, text: str) -> set[int]:
    """The numbers of the lines on which a key is waived."""
    numbers: set[int] = set()
    if _may_waive(key, text):
        for number, line in enumerate(split_lines(text), 1):
            if key in _parse_waived_keys(line):
                numbers.update((number, number + 1))
    return numbers


def find_new_waivers(key: str, change: FileChange) -> Iterator[Hit]:
    """Each new waiver of a key. One that a formatter has rewritten is not new."""
    if not _may_waive(key, change.added_text):
        return

    def count_waivers(text: str) -> Counter[str]:
        return Counter(key for line in split_lines(text) if key in _parse_waived_keys(line))

    total = count_waivers(change.text)[key]
    new_count = total - change.count_expected(count_waivers)[key]
    lines = [number for number, line in change.added if key in _parse_waived_keys(line)]
    for position, number in enumerate(lines[: max(new_count, 0)]):
        yield Hit(
            "adds a waiver of this constraint",
            change.path,
            number,
            change=change,
            identity=f"{WAIVER_PREFIX}{total - position}",
        )


def _may_waive(key: str, text: str) -> bool:
    return _may_have_waiver(text) and key in text.lower().replace("_", "-")


@lru_cache(maxsize=64)  # each check asks about the same files
def _may_have_waiver(text: str) -> bool:
    return "itfalls:" in text or "ITFALLS:" in text  # far quicker than lowering the text


def _parse_waived_keys(line: str) -> set[str]:
    keys: set[str] = set()
    for listed in re.split(_WAIVER_START, line)[1:]:
        keys |= parse_leading_keys(listed)
    return keys
