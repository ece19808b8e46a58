"""Lessons that say the same under two keys, and which of the two to keep."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from team_pitfalls.knowledge.layers.words import fold_unicode
from team_pitfalls.lessons.lesson import Lesson


class Merge(NamedTuple):
    """Two lessons, of which `copy` should be merged into `original`."""

    original: Lesson
    copy: Lesson

    @property
    def command(self) -> str:
        """The command that merges them, from any folder."""
        layer = f"--repo {shlex.quote(self.copy.repo)}" if self.copy.repo else "--general"
        return f"pitfalls retire {self.copy.key} --into {self.original.key} {layer}"


def plan_merge(first: Lesson, second: Lesson) -> Merge:
    """Keep the lesson that was seen most, or else the older one."""
    original, copy = sorted([first, second], key=_rank_for_keeping)
    return Merge(original, copy)


def find_copies(lessons: Iterable[Lesson]) -> Iterator[Merge]:
    """Each lesson that is loaded beside another with the same words."""
    by_words = defaultdict(list)
    for lesson in lessons:
        if lesson.in_force and lesson.rule:
            by_words[_normalize_rule(lesson.rule)].append(lesson)

    for alike in by_words.values():
        alike.sort(key=_rank_for_keeping)
        for position, copy in enumerate(alike):
            for original in alike[:position]:
                if _are_loaded_together(original, copy):
                    yield Merge(original, copy)
                    break


def _rank_for_keeping(lesson: Lesson) -> tuple[bool, int, str, str]:
    """Sort the lesson to keep first. A general one is always kept, since other repos load it."""
    first_seen = lesson.seen[0].at if lesson.seen else ""
    return lesson.repo is not None, -len(lesson.seen), first_seen, lesson.key


def _are_loaded_together(original: Lesson, copy: Lesson) -> bool:
    if original.key == copy.key or original.repo not in (None, copy.repo):
        return False
    if original.paths and copy.paths:
        return not set(original.paths).isdisjoint(copy.paths)
    return True


def _normalize_rule(rule: str) -> str:
    """A rule without letter case, spaces, quotes or the punctuation of a sentence."""
    return re.sub(r"""[\s,;:!?'"`“”‘’。、]|\.(?!\w)""", "", fold_unicode(rule).casefold())
