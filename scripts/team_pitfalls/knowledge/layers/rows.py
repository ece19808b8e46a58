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

_LIST_INDEXES = [Lesson._fields.index(field.name) for field in FIELDS if field.many]
_CHECKS_INDEX = Lesson._fields.index("checks")
_SEEN_INDEX = Lesson._fields.index("seen")


def dump(document: Document) -> str:
    """Serialise a document, together with the regex of each of its globs."""
    regexes = {}
    for lesson in document.lessons:
        for glob in _collect_globs(lesson):
            with suppress(ValueError):
                regexes[glob] = globs.get_glob_regex(glob)
    value = [document.header, document.lessons, document.faults, regexes]
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def load(path: str, dumped: str) -> Document:
    """Deserialise a document, and register the regexes of its globs."""
    header, lesson_rows, fault_rows, regexes = json.loads(dumped)
    globs.KNOWN_REGEXES.update(regexes)
    lessons = tuple(map(_load_lesson, lesson_rows))
    faults = tuple(map(Fault._make, fault_rows))
    return Document(path, header, lessons, faults)


def _load_lesson(row: list[Any]) -> Lesson:
    """Rebuild a lesson from its JSON row, in which its tuples have become lists."""
    row[_SEEN_INDEX] = map(Sighting._make, row[_SEEN_INDEX])
    for index in _LIST_INDEXES:
        row[index] = tuple(row[index])
    if row[_CHECKS_INDEX]:
        row[_CHECKS_INDEX] = tuple(map(_load_check, row[_CHECKS_INDEX]))
    return Lesson._make(row)


def _load_check(row: list[Any]) -> Check:
    return Check._make(map(_convert_lists_to_tuples, row))


def _convert_lists_to_tuples(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_convert_lists_to_tuples, value))
    return value


def _collect_globs(lesson: Lesson) -> list[str]:
    if not lesson.checks:
        return list(lesson.paths)
    # Imported here because the hook for a prompt reads the cache, but runs no check.
    from team_pitfalls.checks.kinds import list_globs

    patterns = list(lesson.paths)
    for check in lesson.checks:
        patterns.extend(list_globs(check))
    return patterns
