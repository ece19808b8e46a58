"""Lessons that say the same under two keys, or that give one term two meanings."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from team_pitfalls.knowledge.layers.words import normalise_term, strip_to_words
from team_pitfalls.lessons.lesson import Lesson, Repo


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
            by_words[strip_to_words(lesson.rule)].append(lesson)

    for alike in by_words.values():
        alike.sort(key=_rank_for_keeping)
        for position, copy in enumerate(alike):
            for original in alike[:position]:
                if _are_loaded_together(original, copy):
                    yield Merge(original, copy)
                    break


def find_terms_defined_twice(lessons: Iterable[Lesson]) -> Iterator[tuple[str, Lesson, Lesson]]:
    """Each term that two lessons of one layer define, with the earlier lesson and the later."""
    first_by_term: dict[tuple[Repo, str], Lesson] = {}
    for lesson in lessons:
        for term in lesson.terms if lesson.in_force else ():
            first = first_by_term.setdefault((lesson.repo, normalise_term(term)), lesson)
            if first.key != lesson.key:
                yield term, first, lesson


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
