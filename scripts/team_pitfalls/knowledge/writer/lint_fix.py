"""`lint --fix`: mending the faults that need no judgement."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from team_pitfalls.base.literals import count_marks
from team_pitfalls.base.text import read
from team_pitfalls.knowledge.markdown.items import NEEDS_RELEASE
from team_pitfalls.knowledge.markdown.render import render_document
from team_pitfalls.knowledge.writer.lint import compute_expected_indexes, read_all_documents
from team_pitfalls.knowledge.writer.saving import locked
from team_pitfalls.lessons.document import Document
from team_pitfalls.lessons.layout import get_lesson_path
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.lessons.sighting import sort_sightings


def mend(kb: Path) -> list[str]:
    """Normalise, move and reindex the lessons of undamaged files. Return the changed paths."""
    with locked(kb) as saver:
        documents = {document.path: document for document in read_all_documents(kb)}
        lessons_by_path = _assign_lessons_to_files(documents)
        files: dict[str, str | None] = {}
        # Emptied files are written last, so that a moved lesson is always in at least one file.
        for path in sorted(lessons_by_path, key=lambda path: not lessons_by_path[path]):
            header = documents[path].header if path in documents else None
            lessons = _sort_and_deduplicate(lessons_by_path[path])
            is_in_order = path in documents and lessons == documents[path].lessons
            if is_in_order and _is_in_an_earlier_form(kb, documents[path]):
                continue  # That is a change for `init` to make, and for people to review.
            documents[path] = Document(path, header, lessons)
            files[path] = render_document(documents[path])
            if files[path] is None:
                del documents[path]
        return saver.save(files | compute_expected_indexes(kb, documents.values()))


def convert_lesson_files(kb: Path) -> list[str]:
    """Rewrite the files whose text is in an earlier form. Return the changed paths."""
    with locked(kb) as saver:
        files = {}
        for document in read_all_documents(kb):
            if not document.damage and _is_in_an_earlier_form(kb, document):
                files[document.path] = render_document(document)
        return saver.save(files)


def _is_in_an_earlier_form(kb: Path, document: Document) -> bool:
    stored = read(kb / document.path)
    lacks_marks = count_marks(render_document(document) or "") > count_marks(stored)
    return lacks_marks or f"- **{NEEDS_RELEASE}:**" in stored


def _assign_lessons_to_files(documents: Mapping[str, Document]) -> dict[str, list[Lesson]]:
    """Group the lessons of undamaged files by the file that each belongs in.

    A lesson stays where it is if the file that it belongs in is damaged.
    """
    undamaged_paths = sorted(path for path, document in documents.items() if not document.damage)
    lessons_by_path: dict[str, list[Lesson]] = {path: [] for path in undamaged_paths}
    for path in undamaged_paths:
        for lesson in documents[path].lessons:
            home = get_lesson_path(lesson)
            if home in documents and documents[home].damage:
                home = path
            lessons_by_path.setdefault(home, []).append(lesson)
    return lessons_by_path


def _sort_and_deduplicate(lessons: Iterable[Lesson]) -> tuple[Lesson, ...]:
    """Lessons in order. Two that differ only in their sightings become one."""
    kept: dict[Lesson, Lesson] = {}
    for lesson in sorted(lessons, key=lambda lesson: lesson.key):
        content = lesson.without_sightings()
        first = kept.get(content, lesson)
        extra_sightings = set(lesson.seen) - set(first.seen)
        kept[content] = first._replace(seen=sort_sightings([*first.seen, *extra_sightings]))
    return tuple(kept.values())
