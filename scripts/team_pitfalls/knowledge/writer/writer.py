"""The writer: every change to a lesson is validated, made and indexed here."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from datetime import datetime
from typing import NamedTuple

from team_pitfalls.base.progress_bar import with_progress
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import MAX_FILE_BYTES
from team_pitfalls.base.times import format_time
from team_pitfalls.knowledge.layers.cache import Layer
from team_pitfalls.knowledge.layers.listing import folders, repos
from team_pitfalls.knowledge.layers.merge_driver import register_in_fresh_clones
from team_pitfalls.knowledge.layers.naming import note_owner
from team_pitfalls.knowledge.layers.scope import KnowledgeBase, Scope
from team_pitfalls.knowledge.layers.stack import list_layers_for_repo
from team_pitfalls.knowledge.layers.team_record import note_edits
from team_pitfalls.knowledge.layers.view import (
    OpenedLayers,
    build_unknown_key_hint,
    get_or_open_layer,
)
from team_pitfalls.knowledge.markdown.index import render_index
from team_pitfalls.knowledge.markdown.render import default_header, render_document
from team_pitfalls.knowledge.stale.update_command import format_update_prefix
from team_pitfalls.knowledge.writer.duplicates import find_terms_defined_twice
from team_pitfalls.knowledge.writer.edits import Draft, Outcome
from team_pitfalls.knowledge.writer.plan import Op
from team_pitfalls.knowledge.writer.routing import Router
from team_pitfalls.knowledge.writer.saving import Saver, locked
from team_pitfalls.lessons.document import LEFT_OUT, Document
from team_pitfalls.lessons.layout import get_index_path, get_layer_folder, get_lesson_path
from team_pitfalls.lessons.lesson import Lesson, LessonId, Lessons, Repo
from team_pitfalls.state import journal
from team_pitfalls.state.ledger import note_written

_Changed = dict[LessonId, Lesson | None]  # None for a lesson that is deleted


class Written(NamedTuple):
    """What each write did, and the layers that were read, as they now are."""

    outcomes: list[Outcome]
    layers: OpenedLayers


class Rehearsal(NamedTuple):
    """The lessons of the knowledge bases concerned, as they are and as some writes leave them."""

    before: Lessons
    after: Lessons


def write(scope: Scope, ops: Sequence[Op], now: datetime) -> Written:
    """Make all of the writes, or none."""
    with ExitStack() as locks:
        # Every writer takes the locks in the same order, so that two writers cannot deadlock.
        savers = {base.kind: locks.enter_context(locked(base.folder)) for base in scope.bases}
        opened: OpenedLayers = {}
        outcomes, open_bases = _apply_to_drafts(scope, ops, now, opened)
        # Render everything before saving anything, because rendering can still refuse.
        rendered = [(open_base, open_base.render()) for open_base in open_bases]
        for open_base, files in rendered:
            open_base.save(files, savers[open_base.base.kind])

    register_in_fresh_clones(open_base.base for open_base in open_bases)
    keys = []
    for op, outcome in zip(ops, outcomes, strict=True):
        if not op.is_imported:
            keys += [op.key, outcome.lesson.key]
    journal.log_changes(scope.state, dict.fromkeys(keys))
    if scope.project and scope.repo and not scope.named:
        for open_base in open_bases:
            if any(repo == scope.repo for repo, _ in open_base.draft.changed()):
                note_owner(scope.project, scope.repo, open_base.base.folder)
    return Written(outcomes, opened)


def rehearse(scope: Scope, ops: Sequence[Op], now: datetime) -> Rehearsal:
    """Go through the writes, with the same refusals, and change nothing."""
    _, open_bases = _apply_to_drafts(scope, ops, now, {})
    before: Lessons = {}
    changed: _Changed = {}
    for open_base in open_bases:
        open_base.build_documents()  # Called only for the refusals that it raises.
        for id, lesson in open_base.draft.changed().items():
            changed[id] = lesson and lesson._replace(stored_in=open_base.base.kind)
        for repo in None, *repos(open_base.kb):
            before |= {lesson.id: lesson for lesson in open_base.load_layer(repo).lessons}
    after = {id: lesson for id, lesson in (before | changed).items() if lesson}
    return Rehearsal(before, after)


def _apply_to_drafts(
    scope: Scope, ops: Iterable[Op], now: datetime, opened: OpenedLayers
) -> tuple[list[Outcome], list["_OpenKnowledgeBase"]]:
    router = Router(scope, opened)
    open_bases: dict[str, _OpenKnowledgeBase] = {}
    outcomes = []
    refusals = []
    refused_keys = set()
    for op in with_progress("Writing lessons", ops):
        try:
            if op.refusal:
                raise op.refusal
            base, op = router.route(op)
            if base.kind not in open_bases:
                open_bases[base.kind] = _OpenKnowledgeBase(base, opened, now)
            result, lesson, times_seen = open_bases[base.kind].draft.apply(op)
        except Refusal as refusal:
            follows_from_another = refusal.code == "unknown-key" and op.key in refused_keys
            if not follows_from_another:
                refusals.append(refusal.with_location(*op.place))
            refused_keys.add(op.key)
            continue
        outcomes.append(Outcome(result, lesson._replace(stored_in=base.kind), times_seen))
    if refusals:
        raise Refusal.combine_refusals(refusals)
    return outcomes, list(open_bases.values())


class _StoredLesson(NamedTuple):
    path: str
    lesson: Lesson


class _OpenKnowledgeBase:
    """The layers of one knowledge base that some writes read, with the file of each lesson."""

    def __init__(self, base: KnowledgeBase, opened: OpenedLayers, now: datetime) -> None:
        self.base = base
        self.kb = base.folder
        self.layers: dict[Repo, Layer] = {}
        self.draft = Draft(self._find_lesson, self._make_key_hint, format_time(now))
        self._opened = opened
        self._stored_by_id: dict[LessonId, list[_StoredLesson]] = defaultdict(list)
        for repo in base.stack:
            self.load_layer(repo)

    def load_layer(self, repo: Repo) -> Layer:
        if repo not in self.layers:
            self.layers[repo] = get_or_open_layer(self._opened, self.base, repo)
            for path, document in self.layers[repo].documents.items():
                for lesson in document.lessons:
                    self._stored_by_id[lesson.id].append(_StoredLesson(path, lesson))
        return self.layers[repo]

    def build_documents(self) -> list[tuple[Layer, Document]]:
        """The files as they will be. One that gains a lesson comes before one that loses it."""
        changed = self.draft.changed()
        self._refuse_second_meanings(changed)
        arriving: dict[tuple[Repo, str], list[Lesson]] = defaultdict(list)
        for lesson in filter(None, changed.values()):
            path = self._match_folder_case(lesson.repo, get_lesson_path(lesson))
            arriving[lesson.repo, path].append(lesson)
        leaving = []
        for repo, key in changed:
            for stored in self._stored_by_id[repo, key]:
                leaving.append((repo, stored.path))

        documents = []
        for repo, path in dict.fromkeys([*arriving, *leaving]):
            old = self._get_rewritable_document(repo, path)
            staying = [lesson for lesson in old.lessons if lesson.id not in changed]
            lessons = sorted(staying + arriving[repo, path], key=lambda lesson: lesson.key)
            documents.append(
                (self.load_layer(repo), old._replace(lessons=tuple(lessons), lines=()))
            )
        return documents

    def render(self) -> dict[str, str | None]:
        """Return the text of each changed file, and update the open layers to match."""
        files: dict[str, str | None] = {}
        for layer, document in self.build_documents():
            text = render_document(document)
            if text and len(text.encode()) > MAX_FILE_BYTES:
                message = f"{document.path} would pass the limit of 10 MB; delete retired lessons"
                raise Refusal("too-large", message)
            files[document.path] = text
            layer.put(document)
        return files

    def save(self, files: dict[str, str | None], saver: Saver) -> None:
        note_written(self.kb, [key for _, key in self.draft.changed()])
        deleted = {path for path, text in files.items() if text is None}
        record = {}
        if self.base.follows_a_team:
            record = note_edits(self.kb, filter(None, self.draft.changed().values()))
        saver.save(files | self._render_indexes(deleted) | record)
        for layer in self.layers.values():
            for path in files.keys() & layer.documents.keys():
                layer.wrote(layer.documents[path], files[path])

    def _render_indexes(self, deleted: set[str]) -> dict[str, str | None]:
        """The index of each open layer. A repo that is left with no file has none."""
        emptied = {repo for repo, layer in self.layers.items() if layer.documents.keys() <= deleted}
        listed = [repo for repo in {*repos(self.kb), *self.layers} if repo and repo not in emptied]
        indexes: dict[str, str | None] = {}
        for repo, layer in self.layers.items():
            if any(fault.code == LEFT_OUT for fault in layer.faults):
                continue
            path = self._match_folder_case(repo, get_index_path(repo))
            is_gone = repo is not None and repo in emptied
            indexes[path] = None if is_gone else render_index(repo, layer.lessons, listed)
        return indexes

    def _refuse_second_meanings(self, changed: _Changed) -> None:
        """Refuse a term that another lesson of its layer defines, unless that was so before."""
        written = [lesson for lesson in changed.values() if lesson and lesson.terms]
        if not written:
            return
        stored = [copy.lesson for copies in self._stored_by_id.values() for copy in copies]
        known = set()
        for _, first, second in find_terms_defined_twice(stored):
            known |= {first.id, second.id}
        unchanged = [lesson for lesson in stored if lesson.id not in changed]
        # A lesson that was on file is the term's first meaning, even if it is being changed.
        written.sort(key=lambda lesson: not self._stored_by_id[lesson.id])
        for term, first, second in find_terms_defined_twice(unchanged + written):
            if not known.issuperset([first.id, second.id]):
                command = f"{format_update_prefix(first)} --rule {shlex.quote(second.rule)}"
                cause = f"{term} has a meaning already, in {first.key}: {first.rule}"
                raise Refusal("term-taken", f"{cause}\nIf that has changed: {command}")

    def _find_lesson(self, id: LessonId) -> Lesson | None:
        repo, key = id
        for fault in self.load_layer(repo).faults:
            if fault.is_damage and fault.key == key:
                raise fault.refusal()
        copies = self._stored_by_id[id]
        if len(copies) > 1:
            where = " and ".join(dict.fromkeys(copy.path for copy in copies))
            raise Refusal("damaged", f"{key} is on file twice, in {where}. Run: pitfalls lint")
        return copies[0].lesson if copies else None

    def _make_key_hint(self, op: Op) -> str:
        for repo in list_layers_for_repo(op.repo):
            for fault in self.load_layer(repo).faults:
                if fault.is_damage and fault.key is None:
                    raise fault.refusal()  # the lesson may be in the part that could not be read
        known = [key for (_, key), copies in self._stored_by_id.items() if copies]
        return build_unknown_key_hint(self.kb, op.key, known)

    def _get_rewritable_document(self, repo: Repo, path: str) -> Document:
        """Return a file's current document, or refuse if rewriting it would lose something."""
        layer = self.load_layer(repo)
        if repo:  # a repo's key may be in either of its files
            for fault in layer.faults:
                if fault.code == "newer-format":
                    raise fault.refusal()
        document = layer.documents.get(path, Document(path, default_header(path)))
        if document.damage:
            raise document.damage.refusal()
        return document

    def _match_folder_case(self, repo: Repo, path: str) -> str:
        """A path in the layer's folder, in the letter case that the folder already has."""
        existing = folders(self.kb, repo)
        return path.replace(get_layer_folder(repo), existing[0], 1) if existing else path
