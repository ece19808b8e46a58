"""`lint --fix`: mending the faults that need no judgement."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from team_pitfalls.authoring.lint import read_all, wanted_indexes
from team_pitfalls.authoring.saving import locked
from team_pitfalls.formats.render import render_document
from team_pitfalls.lessons.document import Document
from team_pitfalls.lessons.layout import home_of
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.lessons.sighting import in_order


def mend(kb: Path) -> list[str]:
    """Normalise, move and reindex what can be read whole. Gives the paths that changed."""
    with locked(kb) as saver:
        documents = {document.path: document for document in read_all(kb)}
        placed = _placed(documents)
        files: dict[str, str | None] = {}
        # A file that is emptied goes last, so that a lesson on the move is never in no file.
        for path in sorted(placed, key=lambda path: not placed[path]):
            header = documents[path].header if path in documents else None
            documents[path] = Document(path, header, _without_copies(placed[path]))
            files[path] = render_document(documents[path])
            if files[path] is None:
                del documents[path]
        return saver.save(files | wanted_indexes(kb, documents.values()))


def _placed(documents: Mapping[str, Document]) -> dict[str, list[Lesson]]:
    """The lessons of each file that may be rewritten, each moved home unless that is damaged."""
    whole = sorted(path for path, document in documents.items() if not document.damage)
    placed: dict[str, list[Lesson]] = {path: [] for path in whole}
    for path in whole:
        for lesson in documents[path].lessons:
            home = home_of(lesson)
            if home in documents and documents[home].damage:
                home = path
            placed.setdefault(home, []).append(lesson)
    return placed


def _without_copies(lessons: Iterable[Lesson]) -> tuple[Lesson, ...]:
    """Lessons in order. Two that differ only in their sightings become one."""
    kept: dict[Lesson, Lesson] = {}
    for lesson in sorted(lessons, key=lambda lesson: lesson.key):
        words = lesson.without_sightings()
        first = kept.get(words, lesson)
        more = set(lesson.seen) - set(first.seen)
        kept[words] = first._replace(seen=in_order([*first.seen, *more]))
    return tuple(kept.values())
