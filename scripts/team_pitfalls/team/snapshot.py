"""A knowledge base's shared files at one moment, from the disk or from a commit."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from team_pitfalls.base.text import decode, read_bytes
from team_pitfalls.formats.parse import parse
from team_pitfalls.lessons import layout as layers
from team_pitfalls.lessons.document import Document
from team_pitfalls.lessons.lesson import Lesson, LessonId
from team_pitfalls.store.finding import REFERENCES, SETTINGS

Files = dict[str, str]  # text by path from the knowledge base
Lessons = dict[LessonId, Lesson]

parsed = cache(parse)


def is_index(path: str) -> bool:
    """Whether a path is a layer's index."""
    folder, _, name = path.rpartition("/")
    return name == layers.INDEX and layers.is_lesson_file(f"{folder}/any.md")


def is_shared(path: str) -> bool:
    """Whether `propose` and `sync` carry changes to this file."""
    return path == SETTINGS or is_index(path) or layers.is_lesson_file(path)


def on_disk(kb: Path) -> Files:
    """The working tree's files."""
    found = [kb / SETTINGS, *(kb / REFERENCES).rglob("*.md")]
    paths = filter(is_shared, (file.relative_to(kb).as_posix() for file in found if file.is_file()))
    return {path: decode(read_bytes(kb / path), path) for path in paths}


def documents(files: Files) -> Iterator[Document]:
    """The lesson files, parsed."""
    return (
        parsed(path, text) for path, text in sorted(files.items()) if layers.is_lesson_file(path)
    )


def lessons(files: Files) -> Lessons:
    """Every readable lesson."""
    return {lesson.id: lesson for document in documents(files) for lesson in document.lessons}


def in_layer_order(ids: Iterable[LessonId]) -> list[LessonId]:
    """Ids with the general layer's first, and by key."""
    return sorted(ids, key=lambda id: (id[0] or "", id[1]))
