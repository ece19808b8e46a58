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
from team_pitfalls.lessons.lesson import Entry, Id, in_order
from team_pitfalls.recall.precheck import over_budget
from team_pitfalls.store.finding import REFERENCES, peek
from team_pitfalls.store.settings import Settings, load_settings

_FIX = "run pitfalls lint --fix"


def lint(kb: Path) -> tuple[list[Fault], int]:
    """The faults, in file order, and the number of entries. The cache is not trusted."""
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
    return sorted(masked, key=lambda f: f[:4]), sum(len(d.entries) for d in documents)


def fix(kb: Path) -> list[str]:
    """Normalise, move and reindex what can be read whole. Gives the paths that changed."""
    with locked(kb):
        documents = {document.path: document for document in _read(kb)}
        whole = {path for path, document in documents.items() if not document.damage}
        placed: dict[str, list[Entry]] = {path: [] for path in whole}
        for path in sorted(whole):
            for entry in documents[path].entries:
                home = layers.home_of(entry)
                can_move = home in whole or home not in documents
                placed.setdefault(home if can_move else path, []).append(entry)
        files: dict[str, str | None] = {}
        for path, entries in sorted(placed.items(), key=lambda pair: not pair[1]):
            header = documents[path].header if path in documents else None
            documents[path] = Document(path, header, _without_copies(entries))
            files[path] = render_document(documents[path])
        left = [document for path, document in documents.items() if files.get(path, True)]
        return store(kb, files | _indexes(kb, left))


def _read(kb: Path) -> list[Document]:
    documents = []
    for path in layers.all_entry_files(kb):
        try:
            documents.append(parse_bytes(path, read_bytes(kb / path)))
        except OSError as error:
            documents.append(Document.unreadable(path, error))
    return documents


def _file_faults(kb: Path, document: Document) -> Iterator[Fault]:
    yield from document.faults
    yield from secrets_in(document.path, peek(str(kb / document.path)))
    for entry, line in zip(document.entries, document.lines, strict=True):
        for code, message in _entry_faults(entry, document.path):
            yield Fault(document.path, line, code, message, entry.key)


def secrets_in(path: str, text: str) -> Iterator[Fault]:
    """Each line of a file that holds a secret."""
    lines, start = text.split("\n"), 0
    while secret := find_secret("\n".join(lines[start:])):
        start += secret[1]
        yield Fault(path, start, "secret", f"this looks like {secret[0]}; remove and replace it")


def _entry_faults(entry: Entry, path: str) -> Iterator[tuple[str, str]]:
    if found := problem("entry", {name: value for name, value in entry.to_json().items() if value}):
        yield found.code, found.message
    if not entry.active and not entry.reason:
        yield "schema", f"{entry.key} is retired, so it needs a Reason"
    if (home := layers.home_of(entry)) != path:
        yield "wrong-file", f"{entry.key} belongs in {home}; {_FIX}"
    yield from (("bad-glob", said) for said in map(globs.why_invalid, entry.paths) if said)
    if entry.active:
        yield from (("bad-check", f"{entry.key}: {said}") for said in check_problems(entry))


def _duplicates(documents: Iterable[Document]) -> Iterator[Fault]:
    first: dict[Id, str] = {}
    for document in documents:
        for entry, line in zip(document.entries, document.lines, strict=True):
            if entry.id in first:
                said = f"{entry.key} is also at {first[entry.id]}; keep one"
                yield Fault(document.path, line, "duplicate-key", said, entry.key)
            first.setdefault(entry.id, f"{document.path}:{line}")


def _without_copies(entries: Iterable[Entry]) -> tuple[Entry, ...]:
    """Entries in order. Two that differ only in their sightings become one."""
    kept: dict[Entry, Entry] = {}
    for entry in sorted(entries, key=lambda e: e.key):
        same = kept.setdefault(entry._replace(seen=()), entry)
        more = [seen for seen in entry.seen if seen not in same.seen]
        kept[entry._replace(seen=())] = same._replace(seen=in_order([*same.seen, *more]))
    return tuple(kept.values())


def _indexes(kb: Path, documents: Iterable[Document]) -> dict[str, str | None]:
    orphans = (file.relative_to(kb) for file in kb.glob(f"{layers.REPOS}/*/{layers.INDEX}"))
    return dict.fromkeys(path.as_posix() for path in orphans) | render_indexes(documents)


def render_indexes(documents: Iterable[Document]) -> dict[str, str]:
    """Every index, from every file."""
    by_layer = _by_layer(documents)
    names = list(filter(None, by_layer))
    return {layers.index_of(r): render_index(r, entries, names) for r, entries in by_layer.items()}


def _by_layer(documents: Iterable[Document]) -> dict[str | None, list[Entry]]:
    by_layer: dict[str | None, list[Entry]] = defaultdict(list, {None: []})
    for document in documents:
        by_layer[layers.layer_of(document.path)] += document.entries
    return by_layer


def _stale(kb: Path, documents: list[Document]) -> Iterator[Fault]:
    damaged = {layers.index_of(layers.layer_of(d.path)) for d in documents if d.damage}
    for path, text in _indexes(kb, documents).items():
        found = peek(str(kb / path)).removeprefix("\ufeff").rstrip().split("\n")
        wanted = (text or "").rstrip().split("\n")
        if found != wanted and path not in damaged:
            pairs = enumerate(zip(found, wanted, strict=False), 1)
            line = next((n for n, (a, b) in pairs if a != b), min(len(found), len(wanted)))
            yield Fault(path, line, "stale-index", f"the index does not match the entries; {_FIX}")


def _unread(kb: Path) -> Iterator[Fault]:
    for file in (kb / REFERENCES).rglob("*.md"):
        path = file.relative_to(kb).as_posix()
        if not layers.is_entry_file(path) and file.name != layers.INDEX and file.name[0] != ".":
            said = f"no entry is read from here; move it to {REFERENCES}/ or {layers.REPOS}/NAME/"
            yield Fault(path, 1, "wrong-file", said, severity="warning")


def _budgets(documents: list[Document], budget: int) -> Iterator[Fault]:
    by_layer = _by_layer(documents)
    for repo, own in by_layer.items():
        entries = layers.shadow([*own, *by_layer[None]]).values()
        for level, severity in ("constraint", "error"), (None, "warning"):
            if said := over_budget(entries, repo, budget, level):
                yield Fault(layers.index_of(repo), 1, "budget", said, severity=severity)
                break
