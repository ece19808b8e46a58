"""One layer, parsed and indexed in a disposable SQLite file.

A file is parsed again when its checksum changes. Reading it is as quick as asking for its mtime,
and the writer may then trust what the cache says of the bytes that it is about to replace.
"""

import json
import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from team_pitfalls.base import globs, state
from team_pitfalls.base.text import read_bytes
from team_pitfalls.lessons.document import Document, Fault
from team_pitfalls.lessons.layout import lesson_files
from team_pitfalls.lessons.lesson import Lesson, from_row
from team_pitfalls.store.words import TOKENIZER, index_text, is_unspaced, searchable

VERSION = 1  # raise it when parsing, `Entry` or `words` change
_TABLES = f"""
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS files (path PRIMARY KEY, checksum, document);
    CREATE TABLE IF NOT EXISTS indexed (id INTEGER PRIMARY KEY, path, key, checksum, size);
    CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(labels, rule, why, tokenize='{TOKENIZER}');
    CREATE VIRTUAL TABLE IF NOT EXISTS uses USING fts5vocab(words, instance);
"""


class Layer:
    """A layer's files, and an index of the words in their lessons."""

    def __init__(self, repo: str | None, database: str = ":memory:") -> None:
        self.repo, self._file = repo, database
        self.documents: dict[str, Document] = {}
        self._db = sqlite3.connect(database, timeout=1, isolation_level=None)
        self._db.executescript(_TABLES)

    def __del__(self) -> None:
        with suppress(AttributeError):
            self._db.close()

    @property
    def lessons(self) -> Iterator[Lesson]:
        """Every readable lesson."""
        return (lesson for document in self.documents.values() for lesson in document.lessons)

    @property
    def faults(self) -> Iterator[Fault]:
        """Whatever is wrong in its files."""
        return (fault for document in self.documents.values() for fault in document.faults)

    def uses(self, stems: Collection[str]) -> list[tuple[str, str, int, str, int]]:
        """For each stem: the key and size of each lesson that has it, in which field, how often."""
        query = """SELECT :stem, key, size, col, count(*) FROM uses JOIN indexed ON id = doc
                   WHERE term BETWEEN :stem AND :last GROUP BY doc, col"""
        # A lone Chinese character stands for the pairs that start with it.
        ranges = (
            {"stem": s, "last": s + "\uffff" if len(s) == 1 and is_unspaced(s) else s}
            for s in stems
        )
        try:
            return [row for each in ranges for row in self._db.execute(query, each)]
        except sqlite3.Error as error:
            _discard_if_corrupt(self._file, error)
            return layer_of_lessons(self.repo, self.lessons).uses(stems)

    def wrote(self, document: Document, text: str | None) -> None:
        """Take in a file that the writer has just rendered, which saves parsing it."""
        self.documents[document.path] = document
        if text is not None and not any(lesson.unknown for lesson in document.lessons):
            with suppress(sqlite3.Error), self._db:
                self._store(document, _checksum(text.encode()))

    def _refresh(self, kb: Path) -> None:
        rows = self._db.execute("SELECT path, checksum, document FROM files")
        cached = {path: (checksum, document) for path, checksum, document in rows}
        for path in lesson_files(kb, self.repo):
            checksum, document = cached.pop(path, ("", ""))
            try:
                data = read_bytes(kb / path)
            except OSError as error:
                self.documents[path] = Document.unreadable(path, error)
                continue
            if checksum == _checksum(data):
                self.documents[path] = _load(path, document)
            else:
                self.documents[path] = _parse(path, data)
                with self._db:
                    self._store(self.documents[path], _checksum(data))
        for path in cached:
            with self._db:
                self._store(Document(path), None)

    def _store(self, document: Document, checksum: str | None) -> None:
        run, path = self._db.execute, document.path
        run("BEGIN IMMEDIATE")
        run("DELETE FROM files WHERE path = ?", [path])
        if checksum:
            run("INSERT INTO files VALUES (?, ?, ?)", [path, checksum, _dump(document)])
        stale = dict(run("SELECT checksum, id FROM indexed WHERE path = ?", [path]))
        for lesson in {lesson.key: lesson for lesson in document.lessons}.values():
            fields = searchable(lesson)
            own = _checksum("\0".join(fields).encode())
            if not stale.pop(own, None):
                words = list(map(index_text, fields))
                values = [path, lesson.key, own, words[1].count(" ") + 1]
                row = run("INSERT INTO indexed VALUES (NULL, ?, ?, ?, ?)", values).lastrowid
                run(
                    "INSERT INTO words (rowid, labels, rule, why) VALUES (?, ?, ?, ?)",
                    [row, *words],
                )
        for row in stale.values():
            run("DELETE FROM indexed WHERE id = ?", [row])
            run("DELETE FROM words WHERE rowid = ?", [row])


def open_layer(kb: Path, repo: str | None) -> Layer:
    """A layer as it is on disk. Where the cache is busy or cannot be written, memory serves."""
    name = f"cache/{VERSION}-{f'repo-{repo}' if repo else 'general'}.db"
    try:
        layer = Layer(repo, state.prepare(str(kb), name) if lesson_files(kb, repo) else ":memory:")
        layer._refresh(kb)
    except (OSError, ValueError, sqlite3.Error) as error:
        _discard_if_corrupt(state.path(str(kb), name), error)
        layer = Layer(repo)
        layer._refresh(kb)
    return layer


def layer_of_lessons(repo: str | None, lessons: Iterable[Lesson]) -> Layer:
    """A searchable layer of lessons that are not on disk."""
    layer = Layer(repo)
    layer.documents[""] = Document("", lessons=tuple(lessons))
    with layer._db:
        layer._store(layer.documents[""], None)
    return layer


def _parse(path: str, data: bytes) -> Document:
    from team_pitfalls.formats.parse import parse_bytes  # the imports that the cache is here for

    return parse_bytes(path, data)


def _dump(document: Document) -> str:
    sources = {}
    for lesson in document.lessons:
        own = lesson.check.patterns if lesson.check and lesson.check.kind == "path" else ()
        for glob in (*lesson.paths, *own):
            with suppress(ValueError):
                sources[glob] = globs.source(glob)
    value = [document.header, document.lessons, document.faults, sources]
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _load(path: str, dumped: str) -> Document:
    header, rows, faults, sources = json.loads(dumped)
    globs.SOURCES.update(sources)
    return Document(path, header, tuple(map(from_row, rows)), tuple(map(Fault._make, faults)))


def _checksum(data: bytes) -> str:
    return f"{len(data)}:{crc32(data)}"


def _discard_if_corrupt(file: str, error: Exception) -> None:
    if not isinstance(error, sqlite3.OperationalError):
        with suppress(OSError):
            os.unlink(file)
