"""The line with which an agent closes the review in its final answer.

Lessons: checked, nothing recorded
Lessons: recorded deps.use-pnpm
**Lessons：** 已记录 deps.use-pnpm
"""

import re
from typing import NamedTuple

from team_pitfalls.base.markup import prose_lines
from team_pitfalls.lessons.key import keys_in
from team_pitfalls.store import journal
from team_pitfalls.store.finding import state_of
from team_pitfalls.store.scope import Scope

_EMPHASIS = r"[*`]|\b_+|_+\b"
_LINE = r"(?:^[-+#\s]*|[.!。！]\s*)lessons\s*[:：]\s*(\S.*)"
_KEY = r"[a-z0-9][a-z0-9_-]*\.\w[\w-]*"
_KEYS = rf"(?:{_KEY}(?:[\s,，、]|and\s|和)*)+"
_RECORDED = r"(?:recorded|saved|added|updated|记录|保存|更新)"
_NOTHING = r"\b(?:nothing|none|no|not)\b|[无没未不]"


class Claim(NamedTuple):
    """Whether the agent says that it recorded something, and the keys that it names."""

    recorded: bool
    keys: set[str]

    def is_true(self, written: set[str]) -> bool:
        """Chinese has no spaces, so other words may follow a key at once."""
        if not self.keys:
            return bool(written) or not self.recorded
        return all(any(_starts(named, key) for key in written) for named in self.keys)


def read_closing_line(answer: str) -> Claim | None:
    """What an answer's last such line says. Words that we do not know claim only their keys."""
    lines = (re.sub(_EMPHASIS, "", line) for line in prose_lines(answer.lower()))
    said = [found[1] for line in lines if (found := re.search(_LINE, line))]
    if not said:
        return None
    words = said[-1]
    if named := re.search(rf"{_RECORDED}了?[:：\s]*({_KEYS})", words):
        return Claim(True, _keys_in(named[1]))
    if re.search(_NOTHING, re.sub(_KEY, "", words)):
        return Claim(False, set())
    keys = _keys_in(words)
    return Claim(bool(keys or re.search(_RECORDED, words)), keys)


def keys_written(scope: Scope, since: float) -> set[str]:
    """The lessons that were written on this machine since a time."""
    states = [state_of(base.folder) for base in scope.bases]
    return {key for state in states for key in journal.noted(state, "changed", since)}


def _keys_in(words: str) -> set[str]:
    return keys_in(" ".join(re.findall(_KEY, words)))


def _starts(named: str, key: str) -> bool:
    return named == key or (named.startswith(key) and not named[len(key)].isascii())
