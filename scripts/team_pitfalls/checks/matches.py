"""Which matches of a text or code check are new, and which are gone.

A match is new if the changed files, taken together, have its text more often than before:

    a.py before    a.py after        b.py after    new
    print('a')     print("a",)                     none: it was reformatted
    print('a')                       print('a')    none: it has moved
    print('a')     print('a')        print('a')    the one in b.py
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property, lru_cache

from team_pitfalls.base.text import checksum
from team_pitfalls.checks.action import Hit
from team_pitfalls.git.content import are_same
from team_pitfalls.git.file_change import FileChange

FindMatches = Callable[[str, str], list[Hit]]  # from a path and a text

_WAIVED = "waived "


class FileMatches:
    """A changed file's matches, before and after."""

    def __init__(self, change: FileChange, find: FindMatches) -> None:
        self.change = change
        self._find = find

    @cached_property
    def after(self) -> dict[str, list[Hit]]:
        """The matches that it has now, by their wording."""
        groups = defaultdict(list)
        for hit in self._matches_in(self.change.text):
            groups[_wording(hit)].append(hit)
        return dict(groups)

    @cached_property
    def expected(self) -> Counter[str]:
        """How many matches of each wording it may have, with none of them being new."""
        return self.change.count_expected(self._count)

    @cached_property
    def gained(self) -> Counter[str]:
        return self._count(self.change.text) - self.expected if self.after else Counter()

    @cached_property
    def lost(self) -> Counter[str]:
        return self.expected - self._count(self.change.text)

    @cached_property
    def shortfall(self) -> int:
        """How many fewer matches it has than before. Below zero, it has more."""
        change = self.change
        if change.is_unchanged or change.is_unreadable or (change.after and change.after.is_guess):
            return 0
        return change.count_least(self._count) - len(self._matches_in(change.text))

    def pick_removed(self) -> Iterator[Hit]:
        """As many of its old matches as it is short of, at their old lines."""
        old = self._matches_in(self.change.before.text if self.change.before else "")
        left = self._count(self.change.text)
        gone = []
        for hit in old:
            left[_wording(hit)] -= 1
            if left[_wording(hit)] < 0:
                gone.append(hit)
        remaining = len(self._matches_in(self.change.text))
        for number, hit in enumerate(gone[: self.shortfall], remaining + 1):
            what = f"removes{hit.what.removeprefix('adds')}, which was on line {hit.line}"
            yield Hit(what, hit.path, subject=hit.subject, change=self.change, identity=f"{number}")

    def differs_in(self, wordings: Collection[str]) -> bool:
        """Whether its text has one of some wordings more or less often. This needs no parsing."""
        if are_same(self.change.before, self.change.after):
            return False
        old, new = (_without_parentheses(text) for text in self._texts_without_layout)
        plain = (wording.removeprefix(_WAIVED) for wording in wordings)
        return any(new.count(wording) != old.count(wording) for wording in plain)

    def pick_new(self, wording: str, number: int) -> Iterator[Hit]:
        """Some of the matches with one wording: first those on lines that have changed."""
        hits = self.after[wording]
        chosen = hits
        if number < len(hits):
            latest_first = hits[::-1]
            chosen = sorted(latest_first, key=self._is_on_kept_lines)[:number]
        # A file's third copy of a match stays its third, wherever the others stand.
        for position, hit in enumerate(chosen):
            identity = f"{checksum(wording)}#{len(hits) - position}"
            yield hit._replace(change=self.change, identity=identity)

    def was_rewrapped(self, wording: str) -> bool:
        """Whether a line's text was there before, and only broken into lines in another way."""
        if not any(lost.startswith(_WAIVED) == wording.startswith(_WAIVED) for lost in self.lost):
            return False
        line = without_layout(_text(self.after[wording][0]))
        old_text, new_text = self._texts_without_layout
        return new_text.count(line) <= old_text.count(line)

    @cached_property
    def _texts_without_layout(self) -> tuple[str, str]:
        old_text = self.change.before.text if self.change.before else ""
        return without_layout(old_text), without_layout(self.change.text)

    def _is_on_kept_lines(self, hit: Hit) -> bool:
        first = hit.line or 0
        return self.change.kept_lines.issuperset(range(first, (hit.last_line or first) + 1))

    def _count(self, text: str) -> Counter[str]:
        return Counter(map(_wording, self._matches_in(text)))

    def _matches_in(self, text: str) -> list[Hit]:
        return self._find(self.change.path, text)


def find_new_matches(
    suspects: Sequence[FileMatches], files: Sequence[FileMatches], are_lines: bool
) -> list[Hit]:
    """The new matches in `suspects`. One may have moved there from any of `files`."""
    gaining = [file for file in suspects if file.gained]
    wordings = {wording for file in gaining for wording in file.gained}
    moved: Counter[str] = Counter()
    for file in files if gaining else ():
        if file.differs_in(wordings):
            moved.update(file.lost)
            if file not in gaining:
                moved.subtract(file.gained)

    new: list[Hit] = []
    for file in gaining:
        hits: list[Hit] = []
        for wording, number in file.gained.items():
            explained = min(number, max(moved[wording], 0))
            moved[wording] -= explained
            if number > explained and not (are_lines and file.was_rewrapped(wording)):
                hits += file.pick_new(wording, number - explained)
        new += sorted(hits, key=lambda hit: hit.line or 0)
    return new


def find_removed_matches(files: Sequence[FileMatches]) -> list[Hit]:
    """The matches that are gone, if the files have fewer in all. One may be renamed or moved."""
    if sum(file.shortfall for file in files) <= 0:
        return []
    return [hit for file in files if file.shortfall > 0 for hit in file.pick_removed()]


@lru_cache(maxsize=1024)  # each check asks about the same files and matches
def without_layout(text: str) -> str:
    """Text without what a formatter changes: spaces, kinds of quote, semicolons, final commas."""
    squeezed = "".join(text.split()).replace(";", "").replace("\\", "")
    squeezed = squeezed.replace("'", '"').replace("`", '"')
    return re.sub(r",(?=[)\]}>]|$)", "", squeezed)


def _wording(hit: Hit) -> str:
    """What makes two matches the same. Formatters also add and drop parentheses."""
    wording = _without_parentheses(without_layout(_text(hit)))
    return _WAIVED + wording if hit.is_waived else wording


@lru_cache(maxsize=1024)
def _without_parentheses(text: str) -> str:
    return text.replace("(", "").replace(")", "")


def _text(hit: Hit) -> str:
    return hit.subject[0] if hit.subject else ""
