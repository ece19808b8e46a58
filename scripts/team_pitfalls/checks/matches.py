"""Which matches of a text or code check are new, and which are gone.

A match is new if the changed files, taken together, have its text more often than before:

    a.py before    a.py after        b.py after    new
    print('a')     print("a",)                     none: it was reformatted
    print('a')                       print('a')    none: it has moved
    print('a')     print('a')        print('a')    the one in b.py

Matches are compared by their "wording": their text without what a formatter may change.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property, lru_cache

from team_pitfalls.base.text import checksum
from team_pitfalls.checks.action import Hit
from team_pitfalls.git.content import are_same
from team_pitfalls.git.file_change import FileChange

FindMatches = Callable[[str, str], list[Hit]]  # takes a file's path and its text

_WAIVED = "waived "  # starts the wording of a waived match, so that it is counted separately


class FileMatches:
    """A changed file's matches, before and after."""

    def __init__(self, change: FileChange, find: FindMatches) -> None:
        self.change = change
        self._find = find

    @cached_property
    def after(self) -> dict[str, list[Hit]]:
        """The matches that it has now, by their wording."""
        groups = defaultdict(list)
        for hit in self._find_matches(self.change.text):
            groups[_get_wording(hit)].append(hit)
        return dict(groups)

    @cached_property
    def expected(self) -> Counter[str]:
        """How many matches of each wording it may have, with none of them being new."""
        return self.change.count_expected(self._count_wordings)

    @cached_property
    def gained(self) -> Counter[str]:
        """How many more matches of each wording it has than expected."""
        if not self.after:
            return Counter()
        return self._count_wordings(self.change.text) - self.expected

    @cached_property
    def lost(self) -> Counter[str]:
        """How many fewer matches of each wording it has than expected."""
        return self.expected - self._count_wordings(self.change.text)

    @cached_property
    def shortfall(self) -> int:
        """How many fewer matches it has than before. Below zero, it has more."""
        change = self.change
        if change.is_unchanged or change.is_unreadable or (change.after and change.after.is_guess):
            return 0
        return change.count_minimum(self._count_wordings) - len(self._find_matches(change.text))

    def pick_removed(self) -> Iterator[Hit]:
        """Yield a hit for each of the `shortfall` matches that the file has lost."""
        old_hits = self._find_matches(self.change.before.text if self.change.before else "")
        unpaired = self._count_wordings(self.change.text)
        removed = []
        for hit in old_hits:
            unpaired[_get_wording(hit)] -= 1
            if unpaired[_get_wording(hit)] < 0:
                removed.append(hit)
        remaining = len(self._find_matches(self.change.text))
        for number, hit in enumerate(removed[: self.shortfall], remaining + 1):
            what = f"removes{hit.what.removeprefix('adds')}, which was on line {hit.line}"
            yield Hit(what, hit.path, subject=hit.subject, change=self.change, identity=f"{number}")

    def has_changed_counts(self, wordings: Collection[str]) -> bool:
        """Whether any of the wordings now occurs more or less often. This needs no parsing."""
        if are_same(self.change.before, self.change.after):
            return False
        old, new = (_without_parentheses(text) for text in self._texts_without_layout)
        needles = (wording.removeprefix(_WAIVED) for wording in wordings)
        return any(new.count(wording) != old.count(wording) for wording in needles)

    def pick_new(self, wording: str, count: int) -> Iterator[Hit]:
        """Choose `count` matches with one wording as the new ones, preferring changed lines."""
        hits = self.after[wording]
        chosen = hits
        if count < len(hits):
            latest_first = hits[::-1]
            chosen = sorted(latest_first, key=self._is_on_kept_lines)[:count]
        # The identity numbers the copies of a match, not their lines, so it survives moved lines.
        for position, hit in enumerate(chosen):
            identity = f"{checksum(wording)}#{len(hits) - position}"
            yield hit._replace(change=self.change, identity=identity)

    def was_rewrapped(self, wording: str) -> bool:
        """Whether a line's text was there before, and only broken into lines in another way."""
        is_waived = wording.startswith(_WAIVED)
        if not any(lost.startswith(_WAIVED) == is_waived for lost in self.lost):
            return False
        line = strip_layout(_get_matched_text(self.after[wording][0]))
        old_text, new_text = self._texts_without_layout
        return new_text.count(line) <= old_text.count(line)

    @cached_property
    def _texts_without_layout(self) -> tuple[str, str]:
        old_text = self.change.before.text if self.change.before else ""
        return strip_layout(old_text), strip_layout(self.change.text)

    def _is_on_kept_lines(self, hit: Hit) -> bool:
        first = hit.line or 0
        return self.change.kept_lines.issuperset(range(first, (hit.last_line or first) + 1))

    def _count_wordings(self, text: str) -> Counter[str]:
        return Counter(map(_get_wording, self._find_matches(text)))

    def _find_matches(self, text: str) -> list[Hit]:
        return self._find(self.change.path, text)


def find_new_matches(
    suspects: Sequence[FileMatches], files: Sequence[FileMatches], are_lines: bool
) -> list[Hit]:
    """The new matches in `suspects`. One may have moved there from any of `files`."""
    gaining = [file for file in suspects if file.gained]
    if not gaining:
        return []
    wordings: set[str] = set()
    for file in gaining:
        wordings.update(file.gained)

    # Each match that disappeared from a file accounts for one that appeared elsewhere.
    moved: Counter[str] = Counter()
    for file in files:
        if file.has_changed_counts(wordings):
            moved.update(file.lost)
            if file not in gaining:
                moved.subtract(file.gained)

    new_hits: list[Hit] = []
    for file in gaining:
        hits: list[Hit] = []
        for wording, gained_count in file.gained.items():
            moved_count = min(gained_count, max(moved[wording], 0))
            moved[wording] -= moved_count
            if gained_count <= moved_count:
                continue
            if are_lines and file.was_rewrapped(wording):
                continue
            hits += file.pick_new(wording, gained_count - moved_count)
        new_hits += sorted(hits, key=lambda hit: hit.line or 0)
    return new_hits


def find_removed_matches(files: Sequence[FileMatches]) -> list[Hit]:
    """The removed matches. Only the total counts, since a match may be renamed or moved."""
    if sum(file.shortfall for file in files) <= 0:
        return []
    removed: list[Hit] = []
    for file in files:
        if file.shortfall > 0:
            removed += file.pick_removed()
    return removed


@lru_cache(maxsize=1024)  # each check asks about the same files and matches
def strip_layout(text: str) -> str:
    """Text without what a formatter changes: spaces, kinds of quote, semicolons, final commas."""
    squeezed = "".join(text.split()).replace(";", "").replace("\\", "")
    squeezed = squeezed.replace("'", '"').replace("`", '"')
    return re.sub(r",(?=[)\]}>]|$)", "", squeezed)


def _get_wording(hit: Hit) -> str:
    """The key by which matches are compared. It omits parentheses, which formatters change too."""
    wording = _without_parentheses(strip_layout(_get_matched_text(hit)))
    return _WAIVED + wording if hit.is_waived else wording


@lru_cache(maxsize=1024)
def _without_parentheses(text: str) -> str:
    return text.replace("(", "").replace(")", "")


def _get_matched_text(hit: Hit) -> str:
    return hit.subject[0] if hit.subject else ""
