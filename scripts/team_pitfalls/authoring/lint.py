"""Finding every fault in a knowledge base, and mending those that need no judgement."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from team_pitfalls.authoring.saving import locked, store
from team_pitfalls.authoring.writer import render_document
from team_pitfalls.base import globs
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.secrets import find_secret, mask
from team_pitfalls.base.text import read_bytes
from team_pitfalls.base.validation import problem
from team_pitfalls.checks.judge import check_problems
from team_pitfalls.formats.index import render_index
from team_pitfalls.formats.parse import parse_bytes
from team_pitfalls.lessons import layout as layers
from team_pitfalls.lessons.document import Document, Fault
from team_pitfalls.lessons.lesson import Lesson, LessonId, in_order
from team_pitfalls.recall.precheck import over_budget
from team_pitfalls.store.finding import REFERENCES, read_or_empty
from team_pitfalls.store.settings import Settings, load_settings

_FIX = "run pitfalls lint --fix"


def lint(kb: Path) -> tuple[list[Fault], int]:
    """The faults, in file order, and the number of lessons. The cache is not trusted."""
    documents = _read(kb)
    faults = [fault for document in documents for fault in _file_faults(kb, document)]
    try:
        settings = load_settings(kb)
    except Refusal as refusal:
        faults.append(Fault.of(refusal))
        settings = Settings()
    faults += [*_duplicates(documents), *_stale(kb, documents), *_unread(kb)]
    faults += _budgets(documents, settings.budget)
    masked = {fault._replace(message=mask(fault.message)) for fault in faults}
    return sorted(masked, key=lambda f: f[:4]), sum(len(d.lessons) for d in documents)


def fix(kb: Path) -> list[str]:
    """Normalise, move and reindex what can be read whole. Gives the paths that changed."""
    with locked(kb):
        documents = {document.path: document for document in _read(kb)}
        whole = {path for path, document in documents.items() if not document.damage}
        placed: dict[str, list[Lesson]] = {path: [] for path in whole}
        for path in sorted(whole):
            for lesson in documents[path].lessons:
                home = layers.home_of(lesson)
                can_move = home in whole or home not in documents
                placed.setdefault(home if can_move else path, []).append(lesson)
        files: dict[str, str | None] = {}
        for path, lessons in sorted(placed.items(), key=lambda pair: not pair[1]):
            header = documents[path].header if path in documents else None
            documents[path] = Document(path, header, _without_copies(lessons))
            files[path] = render_document(documents[path])
        left = [document for path, document in documents.items() if files.get(path, True)]
        return store(kb, files | _indexes(kb, left))


def _read(kb: Path) -> list[Document]:
    documents = []
    for path in layers.all_lesson_files(kb):
        try:
            documents.append(parse_bytes(path, read_bytes(kb / path)))
        except OSError as error:
            documents.append(Document.unreadable(path, error))
    return documents


def _file_faults(kb: Path, document: Document) -> Iterator[Fault]:
    yield from document.faults
    yield from secrets_in(document.path, read_or_empty(str(kb / document.path)))
    for lesson, line in zip(document.lessons, document.lines, strict=True):
        for code, message in _entry_faults(lesson, document.path):
            yield Fault(document.path, line, code, message, lesson.key)


def secrets_in(path: str, text: str) -> Iterator[Fault]:
    """Each line of a file that holds a secret."""
    lines, start = text.split("\n"), 0
    while secret := find_secret("\n".join(lines[start:])):
        start += secret[1]
        yield Fault(path, start, "secret", f"this looks like {secret[0]}; remove and replace it")


def _entry_faults(lesson: Lesson, path: str) -> Iterator[tuple[str, str]]:
    if found := problem(
        "entry", {name: value for name, value in lesson.to_json().items() if value}
    ):
        yield found.code, found.message
    if not lesson.active and not lesson.reason:
        yield "schema", f"{lesson.key} is retired, so it needs a Reason"
    if (home := layers.home_of(lesson)) != path:
        yield "wrong-file", f"{lesson.key} belongs in {home}; {_FIX}"
    yield from (("bad-glob", said) for said in map(globs.why_invalid, lesson.paths) if said)
    if lesson.active:
        yield from (("bad-check", f"{lesson.key}: {said}") for said in check_problems(lesson))


def _duplicates(documents: Iterable[Document]) -> Iterator[Fault]:
    first: dict[LessonId, str] = {}
    for document in documents:
        for lesson, line in zip(document.lessons, document.lines, strict=True):
            if lesson.id in first:
                said = f"{lesson.key} is also at {first[lesson.id]}; keep one"
                yield Fault(document.path, line, "duplicate-key", said, lesson.key)
            first.setdefault(lesson.id, f"{document.path}:{line}")


def _without_copies(lessons: Iterable[Lesson]) -> tuple[Lesson, ...]:
    """Lessons in order. Two that differ only in their sightings become one."""
    kept: dict[Lesson, Lesson] = {}
    for lesson in sorted(lessons, key=lambda e: e.key):
        same = kept.setdefault(lesson._replace(seen=()), lesson)
        more = [seen for seen in lesson.seen if seen not in same.seen]
        kept[lesson._replace(seen=())] = same._replace(seen=in_order([*same.seen, *more]))
    return tuple(kept.values())


def _indexes(kb: Path, documents: Iterable[Document]) -> dict[str, str | None]:
    orphans = (file.relative_to(kb) for file in kb.glob(f"{layers.REPOS}/*/{layers.INDEX}"))
    return dict.fromkeys(path.as_posix() for path in orphans) | render_indexes(documents)


def render_indexes(documents: Iterable[Document]) -> dict[str, str]:
    """Every index, from every file."""
    by_layer = _by_layer(documents)
    names = list(filter(None, by_layer))
    return {layers.index_of(r): render_index(r, lessons, names) for r, lessons in by_layer.items()}


def _by_layer(documents: Iterable[Document]) -> dict[str | None, list[Lesson]]:
    by_layer: dict[str | None, list[Lesson]] = defaultdict(list, {None: []})
    for document in documents:
        by_layer[layers.layer_of(document.path)] += document.lessons
    return by_layer


def _stale(kb: Path, documents: list[Document]) -> Iterator[Fault]:
    damaged = {layers.index_of(layers.layer_of(d.path)) for d in documents if d.damage}
    for path, text in _indexes(kb, documents).items():
        found = read_or_empty(str(kb / path)).removeprefix("\ufeff").rstrip().split("\n")
        wanted = (text or "").rstrip().split("\n")
        if found != wanted and path not in damaged:
            pairs = enumerate(zip(found, wanted, strict=False), 1)
            line = next((n for n, (a, b) in pairs if a != b), min(len(found), len(wanted)))
            yield Fault(path, line, "stale-index", f"the index does not match the entries; {_FIX}")


def _unread(kb: Path) -> Iterator[Fault]:
    for file in (kb / REFERENCES).rglob("*.md"):
        path = file.relative_to(kb).as_posix()
        if not layers.is_lesson_file(path) and file.name != layers.INDEX and file.name[0] != ".":
            said = f"no entry is read from here; move it to {REFERENCES}/ or {layers.REPOS}/NAME/"
            yield Fault(path, 1, "wrong-file", said, severity="warning")


def _budgets(documents: list[Document], budget: int) -> Iterator[Fault]:
    by_layer = _by_layer(documents)
    for repo, own in by_layer.items():
        lessons = layers.shadow([*own, *by_layer[None]]).values()
        for level, severity in ("constraint", "error"), (None, "warning"):
            if said := over_budget(lessons, repo, budget, level):
                yield Fault(layers.index_of(repo), 1, "budget", said, severity=severity)
                break
