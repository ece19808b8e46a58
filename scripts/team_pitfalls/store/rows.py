"""A document as the cache keeps it: JSON, with each lesson as the list of its values."""

import json
from contextlib import suppress
from typing import Any

from team_pitfalls.base import globs
from team_pitfalls.base.fault import Fault
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.document import Document
from team_pitfalls.lessons.lesson import FIELDS, Lesson
from team_pitfalls.lessons.sighting import Sighting

_LISTS = [Lesson._fields.index(field.name) for field in FIELDS if field.many]
_CHECKS = Lesson._fields.index("checks")
_SEEN = Lesson._fields.index("seen")


def dump(document: Document) -> str:
    """A document as text, with the regex of each glob in it."""
    regexes = {}
    for lesson in document.lessons:
        for glob in _globs_in(lesson):
            with suppress(ValueError):
                regexes[glob] = globs.regex_of(glob)
    value = [document.header, document.lessons, document.faults, regexes]
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def load(path: str, dumped: str) -> Document:
    """The reverse of `dump`."""
    header, lessons, faults, regexes = json.loads(dumped)
    globs.KNOWN_REGEXES.update(regexes)
    return Document(path, header, tuple(map(lesson_from, lessons)), tuple(map(Fault._make, faults)))


def lesson_from(row: list[Any]) -> Lesson:
    """A lesson back from JSON, which has made lists of its tuples."""
    row[_SEEN] = map(Sighting._make, row[_SEEN])
    for at in _LISTS:
        row[at] = tuple(row[at])
    if row[_CHECKS]:
        row[_CHECKS] = tuple(Check._make(map(_frozen, check)) for check in row[_CHECKS])
    return Lesson._make(row)


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _globs_in(lesson: Lesson) -> list[str]:
    if not lesson.checks:
        return list(lesson.paths)
    # A prompt, which reads the cache, runs no check.
    from team_pitfalls.checks.kinds import globs_in

    return [*lesson.paths, *(glob for check in lesson.checks for glob in globs_in(check))]
