"""Finding every fault in a knowledge base."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from team_pitfalls.base import globs
from team_pitfalls.base.fault import Fault
from team_pitfalls.base.names import REFERENCES, TEAM_RECORD
from team_pitfalls.base.progress_bar import with_progress
from team_pitfalls.base.secrets import find_secrets, mask
from team_pitfalls.base.text import normalize_newlines
from team_pitfalls.base.validation import Problem, Validator
from team_pitfalls.checks.proof import (
    explain_ineffective_level,
    explain_missing_files,
    find_check_problems,
    find_ineffective_parts,
)
from team_pitfalls.knowledge.layers.listing import list_all_lesson_files, read_file, unread
from team_pitfalls.knowledge.layers.settings import load_settings_or_defaults
from team_pitfalls.knowledge.layers.stack import (
    find_lessons_seen_from,
    find_merge_chain_end,
    find_merge_target,
)
from team_pitfalls.knowledge.layers.team_record import load_record
from team_pitfalls.knowledge.markdown.index import render_indexes
from team_pitfalls.knowledge.markdown.parse import parse_bytes
from team_pitfalls.knowledge.markdown.schemas import lesson_schema
from team_pitfalls.knowledge.precheck.budget import describe_budget_overrun
from team_pitfalls.knowledge.writer.duplicates import find_copies, find_terms_defined_twice
from team_pitfalls.lessons.document import LEFT_OUT, Document
from team_pitfalls.lessons.layout import (
    INDEX,
    REPOS,
    get_index_path,
    get_layer_for_path,
    get_lesson_path,
    is_lesson_file,
)
from team_pitfalls.lessons.lesson import Lesson, LessonId, Repo
from team_pitfalls.state.places import PROJECT, classify_kb

_FIX_HINT = "run pitfalls lint --fix"
# The parser reads only valid values for these, or they follow from the others.
_ALWAYS_VALID_FIELDS = "key", "type", "level", "status", "load", "check", "count", "stored_in"
# Each other field has a validator for its value or its items, because validating a whole lesson
# takes three times as long.
_VALIDATORS = {
    name: Validator(schema.get("items", schema), name)
    for name, schema in lesson_schema()["properties"].items()
    if name not in _ALWAYS_VALID_FIELDS
}


def lint(kb: Path) -> tuple[list[Fault], int]:
    """The faults, in file order, and the number of lessons."""
    documents = read_all_documents(kb)
    settings = load_settings_or_defaults(kb)
    faults = [settings.fault] if settings.fault else []
    for document in with_progress("Checking files", documents):
        faults += _find_file_faults(kb, document)
    faults += _find_duplicate_keys(documents)
    faults += _find_duplicate_rules(documents)
    faults += _find_merge_cycles(documents)
    faults += _find_stale_indexes(kb, documents)
    faults += _find_misplaced_files(kb)
    if settings.team_url and classify_kb(kb) == PROJECT:
        faults += _find_team_faults(kb, documents)
    faults += _find_exceeded_budgets(documents, settings.budget)

    masked = {fault._replace(message=mask(fault.message)) for fault in faults}
    ordered = sorted(masked, key=lambda fault: (fault.path, fault.line, fault.code, fault.message))
    return ordered, sum(len(document.lessons) for document in documents)


def read_all_documents(kb: Path) -> list[Document]:
    """Parse every file of lessons from disk, without relying on the cache."""
    documents = []
    for path in with_progress("Reading files", list_all_lesson_files(kb)):
        try:
            documents.append(parse_bytes(path, read_file(kb, path)))
        except OSError as error:
            documents.append(unread(kb, path, error))
    return documents


def compute_expected_indexes(kb: Path, documents: Collection[Document]) -> dict[str, str | None]:
    """What each index should hold; None for that of a repo with no lessons."""
    on_disk = (file.relative_to(kb).as_posix() for file in kb.glob(f"{REPOS}/*/{INDEX}"))
    wanted = dict.fromkeys(on_disk) | render_indexes(documents)
    for document in documents:
        if document.damage and document.damage.code == LEFT_OUT:
            wanted.pop(get_index_path(get_layer_for_path(document.path)), None)
    return wanted


def find_secret_faults(path: str, text: str) -> Iterator[Fault]:
    """Each line of a file that holds a secret."""
    for shape, line in find_secrets(text):
        yield Fault(path, line, "secret", f"this looks like {shape}; remove and replace it")


def _find_file_faults(kb: Path, document: Document) -> Iterator[Fault]:
    yield from document.faults
    yield from find_secret_faults(document.path, _read_text(kb, document.path))
    is_project_kb = classify_kb(kb) == PROJECT
    for lesson, line in zip(document.lessons, document.lines, strict=True):
        for code, message in _find_lesson_faults(lesson, document.path):
            yield Fault(document.path, line, code, message, lesson.key)
        idle_reasons = list(find_ineffective_parts(lesson))
        if level_problem := explain_ineffective_level(lesson):
            idle_reasons.append(level_problem)
        if is_project_kb:
            idle_reasons += explain_missing_files(lesson, kb.parent)
        if not lesson.active:
            continue
        for reason in idle_reasons:
            message = f"{lesson.key}: {reason}"
            yield Fault(document.path, line, "never-fires", message, lesson.key, "warning")


def _find_lesson_faults(lesson: Lesson, path: str) -> Iterator[tuple[str, str]]:
    """Yield the code and the message of each fault in one lesson."""
    if not lesson.rule:
        yield "schema", f"{lesson.key} has no rule; put one paragraph under its heading"
    if problem := _find_schema_problem(lesson):
        yield problem.code, problem.message
    if get_lesson_path(lesson) != path:
        yield "wrong-file", f"{lesson.key} belongs in {get_lesson_path(lesson)}; {_FIX_HINT}"
    for glob in lesson.paths:
        if message := globs.explain_invalid_glob(glob):
            yield "bad-glob", message
    if lesson.active:
        for message in find_check_problems(lesson):
            yield "bad-check", f"{lesson.key}: {message}"
    elif not lesson.reason:
        yield "schema", f"{lesson.key} is retired, so it needs a Reason"


def _find_schema_problem(lesson: Lesson) -> Problem | None:
    values = lesson.to_json()
    for name, validator in _VALIDATORS.items():
        items = values[name] if isinstance(values[name], list) else [values[name]]
        for item in filter(None, items):
            if problem := validator.find_first_problem(item):
                return problem
    return None


def _find_duplicate_keys(documents: Iterable[Document]) -> Iterator[Fault]:
    first_places: dict[LessonId, str] = {}
    for document in documents:
        for lesson, line in zip(document.lessons, document.lines, strict=True):
            if lesson.id in first_places:
                message = f"{lesson.key} is also at {first_places[lesson.id]}; keep one"
                yield Fault(document.path, line, "duplicate-key", message, lesson.key)
            else:
                first_places[lesson.id] = f"{document.path}:{line}"


def _find_duplicate_rules(documents: list[Document]) -> Iterator[Fault]:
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
    for term, first, second in find_terms_defined_twice(lessons):
        path, line = places[second.id]
        message = f"{second.key} and {first.key} both define {term}; retire one, or merge them"
        yield Fault(path, line, "same-term", message, second.key, "warning")


def _find_merge_cycles(documents: list[Document]) -> Iterator[Fault]:
    """Lessons that are merged into each other, so that neither is in force."""
    lessons: dict[LessonId, Lesson] = {}
    for document in documents:
        for lesson in document.lessons:
            lessons[lesson.id] = lesson
    for document in documents:
        for lesson, line in zip(document.lessons, document.lines, strict=True):
            end = find_merge_chain_end(lesson, lessons.get)
            if (
                not end.active
                and end.into
                and find_merge_target(end, end.into, lessons.get) == lesson
            ):
                message = f"{lesson.key} and {end.key} are merged into each other; restore one"
                yield Fault(document.path, line, "merged-in-a-circle", message, lesson.key)


def _find_stale_indexes(kb: Path, documents: list[Document]) -> Iterator[Fault]:
    damaged_layer_indexes = {
        get_index_path(get_layer_for_path(document.path))
        for document in documents
        if document.damage
    }
    for path, text in compute_expected_indexes(kb, documents).items():
        actual = _list_index_lines(_read_text(kb, path))
        expected = _list_index_lines(text or "")
        if actual != expected and path not in damaged_layer_indexes:
            line = _find_first_differing_line(actual, expected)
            yield Fault(
                path, line, "stale-index", f"the index does not match the lessons; {_FIX_HINT}"
            )


def _list_index_lines(text: str) -> list[str]:
    """An index's lines, without the escapes, brackets, marks and spaces that formatters change."""
    lines = text.removeprefix("\ufeff").rstrip().split("\n")
    return [re.sub(r"&(?:amp|lt|gt);|[\\<>&`*_()\[\]\s\ufeff]", "", line) for line in lines]


def _read_text(kb: Path, path: str) -> str:
    try:
        return normalize_newlines(read_file(kb, path).decode(errors="replace"))
    except OSError:
        return ""


def _find_first_differing_line(actual: list[str], expected: list[str]) -> int:
    for number, (actual_line, expected_line) in enumerate(zip(actual, expected, strict=False), 1):
        if actual_line != expected_line:
            return number
    return min(len(actual), len(expected))


def _find_team_faults(kb: Path, documents: list[Document]) -> Iterator[Fault]:
    """Find what a sync that was merged, committed or reverted in part has left behind."""
    record = load_record(kb)
    if len(record.commits) != 1:
        cause = "two branches have each synced" if record.commits else "it names no commit"
        yield Fault(TEAM_RECORD, 1, "team-record", f"{cause}; run pitfalls sync")
        return
    general = {
        lesson.key for document in documents for lesson in document.lessons if not lesson.repo
    }
    unreadable = {fault.key for document in documents for fault in document.faults}
    for key in sorted(record.digests.keys() - general - unreadable):
        message = f"the team's lesson {key} is missing; run pitfalls sync, which restores it"
        yield Fault(TEAM_RECORD, 1, "team-lesson", message, key)


def _find_misplaced_files(kb: Path) -> Iterator[Fault]:
    for file in (kb / REFERENCES).rglob("*.md"):
        path = file.relative_to(kb).as_posix()
        if not is_lesson_file(path) and file.name != INDEX and not file.name.startswith("."):
            message = f"no lesson is read from here; move it to {REFERENCES}/ or {REPOS}/NAME/"
            yield Fault(path, 1, "wrong-file", message, severity="warning")


def _find_exceeded_budgets(documents: list[Document], budget: int) -> Iterator[Fault]:
    by_layer: dict[Repo, list[Lesson]] = defaultdict(list, {None: []})
    for document in documents:
        by_layer[get_layer_for_path(document.path)] += document.lessons
    for repo, layer_lessons in by_layer.items():
        lessons = find_lessons_seen_from(repo, layer_lessons + by_layer[None]).values()
        if message := describe_budget_overrun(lessons, repo, budget, "constraint"):
            yield Fault(get_index_path(repo), 1, "budget", message)
        elif message := describe_budget_overrun(lessons, repo, budget):
            yield Fault(get_index_path(repo), 1, "budget", message, severity="warning")
