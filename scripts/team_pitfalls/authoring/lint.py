"""Finding every fault in a knowledge base."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from team_pitfalls.authoring.copies import find_copies
from team_pitfalls.base import globs
from team_pitfalls.base.fault import Fault
from team_pitfalls.base.names import REFERENCES
from team_pitfalls.base.progress import with_progress
from team_pitfalls.base.secrets import find_secrets, mask
from team_pitfalls.base.text import with_lf
from team_pitfalls.base.validation import Problem, Validator
from team_pitfalls.checks.proof import check_problems, idle_parts, why_unreadable
from team_pitfalls.formats.index import render_indexes
from team_pitfalls.formats.parse import parse_bytes
from team_pitfalls.formats.schemas import lesson_schema
from team_pitfalls.lessons.document import LEFT_OUT, Document
from team_pitfalls.lessons.layout import INDEX, REPOS, home_of, index_of, is_lesson_file, layer_of
from team_pitfalls.lessons.lesson import Lesson, LessonId, Repo
from team_pitfalls.recall.briefing import over_budget
from team_pitfalls.store.finding import PROJECT, kind_of_kb
from team_pitfalls.store.listing import all_lesson_files, read_file, unread
from team_pitfalls.store.settings import settings_or_defaults
from team_pitfalls.store.stack import end_of, seen_from, successor

_FIX = "run pitfalls lint --fix"
# The parser reads only valid values for these, or they follow from the others.
_SURE = "key", "type", "level", "status", "load", "check", "count", "stored_in"
# One for each other field, or for its items. A lesson as a whole takes three times as long.
_VALIDATORS = {
    name: Validator(schema.get("items", schema), name)
    for name, schema in lesson_schema()["properties"].items()
    if name not in _SURE
}


def lint(kb: Path) -> tuple[list[Fault], int]:
    """The faults, in file order, and the number of lessons."""
    documents = read_all(kb)
    settings = settings_or_defaults(kb)
    faults = [settings.fault] if settings.fault else []
    for document in with_progress("Checking files", documents):
        faults += _file_faults(kb, document)
    faults += _duplicates(documents)
    faults += _same_words(documents)
    faults += _circles(documents)
    faults += _stale_indexes(kb, documents)
    faults += _unread_files(kb)
    faults += _budgets(documents, settings.budget)

    masked = {fault._replace(message=mask(fault.message)) for fault in faults}
    ordered = sorted(masked, key=lambda fault: (fault.path, fault.line, fault.code, fault.message))
    return ordered, sum(len(document.lessons) for document in documents)


def read_all(kb: Path) -> list[Document]:
    """Every file of lessons. The cache is not trusted."""
    documents = []
    for path in with_progress("Reading files", all_lesson_files(kb)):
        try:
            documents.append(parse_bytes(path, read_file(kb, path)))
        except OSError as error:
            documents.append(unread(kb, path, error))
    return documents


def wanted_indexes(kb: Path, documents: Collection[Document]) -> dict[str, str | None]:
    """What each index should hold; None for that of a repo with no lessons."""
    on_disk = (file.relative_to(kb).as_posix() for file in kb.glob(f"{REPOS}/*/{INDEX}"))
    wanted = dict.fromkeys(on_disk) | render_indexes(documents)
    for document in documents:
        if document.damage and document.damage.code == LEFT_OUT:
            wanted.pop(index_of(layer_of(document.path)), None)
    return wanted


def secrets_in(path: str, text: str) -> Iterator[Fault]:
    """Each line of a file that holds a secret."""
    for shape, line in find_secrets(text):
        yield Fault(path, line, "secret", f"this looks like {shape}; remove and replace it")


def _file_faults(kb: Path, document: Document) -> Iterator[Fault]:
    yield from document.faults
    yield from secrets_in(document.path, _text_of(kb, document.path))
    is_a_projects = kind_of_kb(kb) == PROJECT
    for lesson, line in zip(document.lessons, document.lines, strict=True):
        for code, message in _lesson_faults(lesson, document.path):
            yield Fault(document.path, line, code, message, lesson.key)
        idle = list(idle_parts(lesson))
        if is_a_projects:
            idle += why_unreadable(lesson, kb.parent)
        for said in idle if lesson.active else ():
            message = f"{lesson.key}: {said}"
            yield Fault(document.path, line, "never-fires", message, lesson.key, "warning")


def _lesson_faults(lesson: Lesson, path: str) -> Iterator[tuple[str, str]]:
    if not lesson.rule:
        yield "schema", f"{lesson.key} has no rule; put one paragraph under its heading"
    if problem := _first_problem(lesson):
        yield problem.code, problem.message
    if home_of(lesson) != path:
        yield "wrong-file", f"{lesson.key} belongs in {home_of(lesson)}; {_FIX}"
    for glob in lesson.paths:
        if said := globs.why_invalid(glob):
            yield "bad-glob", said
    if lesson.active:
        for said in check_problems(lesson):
            yield "bad-check", f"{lesson.key}: {said}"
    elif not lesson.reason:
        yield "schema", f"{lesson.key} is retired, so it needs a Reason"


def _first_problem(lesson: Lesson) -> Problem | None:
    values = lesson.to_json()
    for name, validator in _VALIDATORS.items():
        items = values[name] if isinstance(values[name], list) else [values[name]]
        for item in filter(None, items):
            if problem := validator.first_problem(item):
                return problem
    return None


def _duplicates(documents: Iterable[Document]) -> Iterator[Fault]:
    first: dict[LessonId, str] = {}
    for document in documents:
        for lesson, line in zip(document.lessons, document.lines, strict=True):
            if lesson.id in first:
                said = f"{lesson.key} is also at {first[lesson.id]}; keep one"
                yield Fault(document.path, line, "duplicate-key", said, lesson.key)
            else:
                first[lesson.id] = f"{document.path}:{line}"


def _same_words(documents: list[Document]) -> Iterator[Fault]:
    places: dict[LessonId, tuple[str, int]] = {}
    lessons = []
    for document in documents:
        for lesson, line in zip(document.lessons, document.lines, strict=True):
            places[lesson.id] = document.path, line
            lessons.append(lesson)

    for merge in find_copies(lessons):
        path, line = places[merge.copy.id]
        cause = f"{merge.copy.key} has the words of {merge.original.key}, so they load twice"
        message = f"{cause}; run {merge.command}"
        yield Fault(path, line, "same-words", message, merge.copy.key, "warning")


def _circles(documents: list[Document]) -> Iterator[Fault]:
    """Lessons that are merged into each other, so that neither is in force."""
    lessons = {lesson.id: lesson for document in documents for lesson in document.lessons}
    for document in documents:
        for lesson, line in zip(document.lessons, document.lines, strict=True):
            end = end_of(lesson, lessons.get)
            if not end.active and end.into and successor(end, end.into, lessons.get) == lesson:
                said = f"{lesson.key} and {end.key} are merged into each other; restore one"
                yield Fault(document.path, line, "merged-in-a-circle", said, lesson.key)


def _stale_indexes(kb: Path, documents: list[Document]) -> Iterator[Fault]:
    unknowable = {index_of(layer_of(document.path)) for document in documents if document.damage}
    for path, text in wanted_indexes(kb, documents).items():
        found = _text_of(kb, path).removeprefix("\ufeff").rstrip().split("\n")
        wanted = (text or "").rstrip().split("\n")
        if found != wanted and path not in unknowable:
            line = _first_difference(found, wanted)
            yield Fault(path, line, "stale-index", f"the index does not match the lessons; {_FIX}")


def _text_of(kb: Path, path: str) -> str:
    try:
        return with_lf(read_file(kb, path).decode(errors="replace"))
    except OSError:
        return ""


def _first_difference(one: list[str], other: list[str]) -> int:
    for number, (left, right) in enumerate(zip(one, other, strict=False), 1):
        if left != right:
            return number
    return min(len(one), len(other))


def _unread_files(kb: Path) -> Iterator[Fault]:
    for file in (kb / REFERENCES).rglob("*.md"):
        path = file.relative_to(kb).as_posix()
        if not is_lesson_file(path) and file.name != INDEX and not file.name.startswith("."):
            said = f"no lesson is read from here; move it to {REFERENCES}/ or {REPOS}/NAME/"
            yield Fault(path, 1, "wrong-file", said, severity="warning")


def _budgets(documents: list[Document], budget: int) -> Iterator[Fault]:
    by_layer: dict[Repo, list[Lesson]] = defaultdict(list, {None: []})
    for document in documents:
        by_layer[layer_of(document.path)] += document.lessons
    for repo, own in by_layer.items():
        lessons = seen_from(repo, own + by_layer[None]).values()
        if said := over_budget(lessons, repo, budget, "constraint"):
            yield Fault(index_of(repo), 1, "budget", said)
        elif said := over_budget(lessons, repo, budget):
            yield Fault(index_of(repo), 1, "budget", said, severity="warning")
