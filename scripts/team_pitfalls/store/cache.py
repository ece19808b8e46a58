"""One layer, parsed and indexed in a disposable SQLite file.

A file is parsed again when its checksum changes. Reading it is as quick as asking for its mtime,
and the writer may then trust what the cache says of the bytes that it is about to replace.
"""

import os
import sqlite3
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from zlib import crc32

from team_pitfalls.base.disk import source_files, stamp
from team_pitfalls.base.fault import Fault
from team_pitfalls.base.progress import with_progress
from team_pitfalls.lessons.document import Document
from team_pitfalls.lessons.lesson import Lesson, Repo
from team_pitfalls.store import rows
from team_pitfalls.store.finding import TEAM, kind_of_kb, state_of
from team_pitfalls.store.listing import lesson_files, read_file, unread
from team_pitfalls.store.words import TOKENIZER, index_text, is_unspaced, searchable

_IN_MEMORY = ":memory:"
_UNUSED_SECONDS = 7 * 86400
_TABLES = f"""
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS files (path PRIMARY KEY, checksum, document);
    CREATE TABLE IF NOT EXISTS indexed (id INTEGER PRIMARY KEY, path, key, checksum, size);
    CREATE VIRTUAL TABLE IF NOT EXISTS words
        USING fts5(labels, rule, why, phrase, tokenize='{TOKENIZER}');
    CREATE INDEX IF NOT EXISTS by_path ON indexed (path);
    CREATE VIRTUAL TABLE IF NOT EXISTS uses USING fts5vocab(words, instance);
"""
_INSERT_WORDS = "INSERT INTO words (rowid, labels, rule, why, phrase) VALUES (?, ?, ?, ?, ?)"
_USES = """
    SELECT key, id, size, col FROM uses JOIN indexed ON id = doc WHERE term BETWEEN ? AND ?
"""

# A place where a stem stands: the lesson's key, the row, how many words that has beside its labels,
# and the column. A common word has thousands, so they stay as SQLite gives them.
Use = tuple[str, int, int, str]


class Layer:
    """A layer's files, and an index of the words in their lessons."""

    def __init__(self, repo: Repo, database: str = _IN_MEMORY) -> None:
        self.repo = repo
        self.stored_in = TEAM
        self.documents: dict[str, Document] = {}
        self._file = database

    @cached_property
    def _db(self) -> sqlite3.Connection:
        db = sqlite3.connect(self._file, timeout=1, isolation_level=None)
        db.executescript(_TABLES)
        return db

    def __del__(self) -> None:
        if "_db" in vars(self):
            self._db.close()

    @property
    def lessons(self) -> Iterator[Lesson]:
        """Every readable lesson."""
        for document in self.documents.values():
            yield from document.lessons

    @property
    def faults(self) -> Iterator[Fault]:
        """Whatever is wrong in its files."""
        for document in self.documents.values():
            yield from document.faults

    def uses(self, stem: str) -> list[Use]:
        """Each place in its lessons where a stem stands."""
        if not self.documents:
            return []
        # A lone Chinese character stands for the pairs that start with it.
        is_lone = len(stem) == 1 and is_unspaced(stem)
        last = stem + "\uffff" if is_lone else stem
        try:
            return self._db.execute(_USES, [stem, last]).fetchall()
        except sqlite3.Error as error:
            if self._file == _IN_MEMORY:
                raise
            _discard_if_corrupt(self._file, error)
            self._index_in_memory()
            return self.uses(stem)

    def wrote(self, document: Document, text: str | None) -> None:
        """Keep a file that the writer has just rendered, which saves parsing it."""
        # An unknown field is a fault with a line, which only parsing can tell.
        if text is not None and not any(lesson.unknown for lesson in document.lessons):
            with suppress(sqlite3.Error):
                self.keep(document, _checksum(text.encode()))

    def refresh(self, kb: Path, paths: Collection[str]) -> None:
        """Read the layer's files, from the cache where they have not changed."""
        cached = {}
        for path, checksum, dumped in self._db.execute("SELECT * FROM files") if paths else ():
            cached[path] = checksum, dumped
        for path in with_progress("Reading files", paths):
            checksum, dumped = cached.pop(path, ("", ""))
            try:
                data = read_file(kb, path)
            except OSError as error:
                self.documents[path] = unread(kb, path, error)
                continue
            if checksum == _checksum(data):
                self.documents[path] = rows.load(path, dumped)
            else:
                self.documents[path] = _parse(path, data)
                self.keep(self.documents[path], _checksum(data))
        for deleted in cached:
            self.keep(Document(deleted), None)
        self.stored_in = kind_of_kb(kb)
        if self.stored_in != TEAM:
            for document in list(self.documents.values()):
                self.put(document)

    def put(self, document: Document) -> None:
        """Hold a file, each of whose lessons then knows where it is stored."""
        lessons = tuple(Lesson(*lesson[:-1], self.stored_in) for lesson in document.lessons)
        self.documents[document.path] = document._replace(lessons=lessons)

    def keep(self, document: Document, checksum: str | None) -> None:
        """Index a document's words; with a checksum, keep the document too."""
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            self._db.execute("DELETE FROM files WHERE path = ?", [document.path])
            if checksum:
                row = [document.path, checksum, rows.dump(document)]
                self._db.execute("INSERT INTO files VALUES (?, ?, ?)", row)
            self._index(document)

    def _index_in_memory(self) -> None:
        """Go on without the file."""
        self._db.close()
        del self._db
        self._file = _IN_MEMORY
        for document in self.documents.values():
            self.keep(document, None)

    def _index(self, document: Document) -> None:
        """Index the lessons whose words have changed, and drop those that are gone."""
        run = self._db.execute
        stale = dict(run("SELECT checksum, id FROM indexed WHERE path = ?", [document.path]))
        by_key = {lesson.key: lesson for lesson in document.lessons}
        for lesson in by_key.values():
            for columns in searchable(lesson):
                checksum = _checksum("\0".join([lesson.key, *columns]).encode())
                if stale.pop(checksum, None):
                    continue
                labels, rule, why, phrase = map(index_text, columns)
                about = [
                    document.path,
                    lesson.key,
                    checksum,
                    len(f"{rule} {why} {phrase}".split()) or 1,
                ]
                id = run("INSERT INTO indexed VALUES (NULL, ?, ?, ?, ?)", about).lastrowid
                run(_INSERT_WORDS, [id, labels, rule, why, phrase])
        for id in stale.values():
            run("DELETE FROM indexed WHERE id = ?", [id])
            run("DELETE FROM words WHERE rowid = ?", [id])


def open_layer(kb: Path, repo: Repo) -> Layer:
    """A layer as it is on disk. Where the cache is busy or cannot be written, memory serves."""
    paths = lesson_files(kb, repo)
    state = state_of(kb)
    layer_name = f"repo-{repo}" if repo else "general"
    name = f"cache/{version()}-{layer_name}.db"
    if paths:
        try:
            if not os.path.exists(state.path(name)):
                _delete_old_versions(Path(state.path("cache")))
            layer = Layer(repo, state.prepare(name))
            layer.refresh(kb, paths)
            return layer
        except (OSError, ValueError, sqlite3.Error) as error:
            _discard_if_corrupt(state.path(name), error)
    layer = Layer(repo)
    layer.refresh(kb, paths)
    return layer


def layer_of_lessons(repo: Repo, lessons: Iterable[Lesson]) -> Layer:
    """A searchable layer of lessons that are not on disk."""
    layer = Layer(repo)
    layer.documents[""] = Document("", lessons=tuple(lessons))
    layer.keep(layer.documents[""], None)
    return layer


@cache
def version() -> str:
    """Follows the code that decides what a cache holds: the fields, the kinds and the parser."""
    files = source_files("base", "lessons", "checks/conditions", "checks/kinds", "formats", "store")
    return format(crc32(" ".join(map(stamp, files)).encode()), "08x")


def _delete_old_versions(folder: Path) -> None:
    """Recent ones stay, since two installations of the tool may share a knowledge base."""
    for file in folder.glob("*.db"):
        is_old = time.time() - file.stat().st_mtime > _UNUSED_SECONDS
        if is_old and not file.name.startswith(version()):
            file.unlink(missing_ok=True)


def _parse(path: str, data: bytes) -> Document:
    from team_pitfalls.formats.parse import parse_bytes  # the imports that the cache is here for

    return parse_bytes(path, data)


def _checksum(data: bytes) -> str:
    return f"{len(data)}:{crc32(data)}"


def _discard_if_corrupt(file: str, error: Exception) -> None:
    is_only_busy = isinstance(error, sqlite3.OperationalError)
    if not is_only_busy:
        with suppress(OSError):
            os.unlink(file)
