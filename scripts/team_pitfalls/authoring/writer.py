"""The writer: every change to a lesson is validated, made and indexed here."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from datetime import datetime
from typing import NamedTuple

from team_pitfalls.authoring.edits import Draft, Outcome
from team_pitfalls.authoring.formatters import list_missing_guards
from team_pitfalls.authoring.plan import Op
from team_pitfalls.authoring.routing import Router
from team_pitfalls.authoring.saving import Saver, locked
from team_pitfalls.base.files import replace_files
from team_pitfalls.base.progress import with_progress
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import MAX_FILE_BYTES
from team_pitfalls.base.times import format_time
from team_pitfalls.formats.index import render_index
from team_pitfalls.formats.render import default_header, render_document
from team_pitfalls.lessons.document import LEFT_OUT, Document
from team_pitfalls.lessons.layout import folder_of, home_of, index_of
from team_pitfalls.lessons.lesson import Lesson, LessonId, Lessons, Repo
from team_pitfalls.store import journal
from team_pitfalls.store.cache import Layer
from team_pitfalls.store.finding import PROJECT
from team_pitfalls.store.ledger import note_written
from team_pitfalls.store.listing import folders, repos
from team_pitfalls.store.merge_driver import register_in_fresh_clones
from team_pitfalls.store.naming import note_owner
from team_pitfalls.store.scope import Base, Scope
from team_pitfalls.store.stack import layers_for
from team_pitfalls.store.view import Opened, key_hint, layer_in

_Changed = dict[LessonId, Lesson | None]  # None for a lesson that is deleted


class Written(NamedTuple):
    """What each write did, and the layers that were read, as they now are."""

    outcomes: list[Outcome]
    layers: Opened


class Rehearsal(NamedTuple):
    """The lessons of the knowledge bases concerned, as they are and as some writes leave them."""

    before: Lessons
    after: Lessons


def write(scope: Scope, ops: Sequence[Op], now: datetime) -> Written:
    """Make all of the writes, or none."""
    with ExitStack() as held:
        # All take these in one order, so no two writers can wait for each other.
        savers = {base.kind: held.enter_context(locked(base.folder)) for base in scope.bases}
        opened: Opened = {}
        outcomes, drafts = _draft(scope, ops, now, opened)
        rendered = [(each, each.render()) for each in drafts]
        for each, files in rendered:
            each.save(files, savers[each.base.kind])

    register_in_fresh_clones(each.base for each in drafts)
    keys = []
    for op, outcome in zip(ops, outcomes, strict=True):
        if not op.is_a_firing and not op.is_imported:
            keys += [op.key, outcome.lesson.key]
    journal.note(scope.state, "changed", dict.fromkeys(keys))
    if scope.project and scope.repo and not scope.named:
        for each in drafts:
            if any(repo == scope.repo for repo, _ in each.draft.changed()):
                note_owner(scope.project, scope.repo, each.base.folder)
    return Written(outcomes, opened)


def rehearse(scope: Scope, ops: Sequence[Op], now: datetime) -> Rehearsal:
    """Go through the writes, with the same refusals, and change nothing."""
    _, drafts = _draft(scope, ops, now, {})
    before: Lessons = {}
    changed: _Changed = {}
    for each in drafts:
        each.documents()
        for id, lesson in each.draft.changed().items():
            changed[id] = lesson and lesson._replace(stored_in=each.base.kind)
        for repo in None, *repos(each.kb):
            before |= {lesson.id: lesson for lesson in each.layer(repo).lessons}
    after = {id: lesson for id, lesson in (before | changed).items() if lesson}
    return Rehearsal(before, after)


def _draft(
    scope: Scope, ops: Iterable[Op], now: datetime, opened: Opened
) -> tuple[list[Outcome], list["_OpenBase"]]:
    router = Router(scope, opened)
    drafts: dict[str, _OpenBase] = {}
    outcomes = []
    refusals = []
    refused_keys = set()
    for op in with_progress("Writing lessons", ops):
        try:
            if op.refusal:
                raise op.refusal
            base, op = router.route(op)
            if base.kind not in drafts:
                drafts[base.kind] = _OpenBase(base, opened, now)
            result, lesson, times_seen = drafts[base.kind].draft.apply(op)
        except Refusal as refusal:
            follows_from_another = refusal.code == "unknown-key" and op.key in refused_keys
            if not follows_from_another:
                refusals.append(refusal.at(*op.place))
            refused_keys.add(op.key)
            continue
        outcomes.append(Outcome(result, lesson._replace(stored_in=base.kind), times_seen))
    if refusals:
        raise Refusal.of_all(refusals)
    return outcomes, list(drafts.values())


class _Place(NamedTuple):
    path: str
    lesson: Lesson


class _OpenBase:
    """The layers of one knowledge base that some writes read, with the file of each lesson."""

    def __init__(self, base: Base, opened: Opened, now: datetime) -> None:
        self.base = base
        self.kb = base.folder
        self.layers: dict[Repo, Layer] = {}
        self.draft = Draft(self._find, self._hint, format_time(now))
        self._opened = opened
        self._places: dict[LessonId, list[_Place]] = defaultdict(list)
        for repo in base.stack:
            self.layer(repo)

    def layer(self, repo: Repo) -> Layer:
        if repo not in self.layers:
            self.layers[repo] = layer_in(self._opened, self.base, repo)
            for path, document in self.layers[repo].documents.items():
                for lesson in document.lessons:
                    self._places[lesson.id].append(_Place(path, lesson))
        return self.layers[repo]

    def documents(self) -> list[tuple[Layer, Document]]:
        """The files as they will be. One that gains a lesson comes before one that loses it."""
        changed = self.draft.changed()
        arriving: dict[tuple[Repo, str], list[Lesson]] = defaultdict(list)
        for lesson in filter(None, changed.values()):
            arriving[lesson.repo, self._spelled(lesson.repo, home_of(lesson))].append(lesson)
        leaving = [(id[0], place.path) for id in changed for place in self._places[id]]

        documents = []
        for repo, path in dict.fromkeys([*arriving, *leaving]):
            old = self._rewritable(repo, path)
            staying = [lesson for lesson in old.lessons if lesson.id not in changed]
            lessons = sorted(staying + arriving[repo, path], key=lambda lesson: lesson.key)
            documents.append((self.layer(repo), old._replace(lessons=tuple(lessons), lines=())))
        return documents

    def render(self) -> dict[str, str | None]:
        """The text of each file that changes, which the layers hold from now on."""
        files: dict[str, str | None] = {}
        for layer, document in self.documents():
            text = render_document(document)
            if text and len(text.encode()) > MAX_FILE_BYTES:
                said = f"{document.path} would pass the limit of 10 MB; delete retired lessons"
                raise Refusal("too-large", said)
            files[document.path] = text
            layer.put(document)
        return files

    def save(self, files: dict[str, str | None], saver: Saver) -> None:
        note_written(self.kb, [key for _, key in self.draft.changed()])
        deleted = {path for path, text in files.items() if text is None}
        saver.save(files | self._indexes(deleted))
        if self.base.kind == PROJECT:  # an earlier release may have made it
            replace_files(list_missing_guards(self.kb))
        for layer in self.layers.values():
            for path in files.keys() & layer.documents.keys():
                layer.wrote(layer.documents[path], files[path])

    def _indexes(self, deleted: set[str]) -> dict[str, str | None]:
        """The index of each open layer. A repo that is left with no file has none."""
        emptied = {repo for repo, layer in self.layers.items() if layer.documents.keys() <= deleted}
        listed = [repo for repo in {*repos(self.kb), *self.layers} if repo and repo not in emptied]
        indexes: dict[str, str | None] = {}
        for repo, layer in self.layers.items():
            if any(fault.code == LEFT_OUT for fault in layer.faults):
                continue
            path = self._spelled(repo, index_of(repo))
            is_gone = repo is not None and repo in emptied
            indexes[path] = None if is_gone else render_index(repo, layer.lessons, listed)
        return indexes

    def _find(self, id: LessonId) -> Lesson | None:
        repo, key = id
        for fault in self.layer(repo).faults:
            if fault.is_damage and fault.key == key:
                raise fault.refusal()
        places = self._places[id]
        if len(places) > 1:
            where = " and ".join(dict.fromkeys(place.path for place in places))
            raise Refusal("damaged", f"{key} is on file twice, in {where}. Run: pitfalls lint")
        return places[0].lesson if places else None

    def _hint(self, op: Op) -> str:
        for repo in layers_for(op.repo):
            for fault in self.layer(repo).faults:
                if fault.is_damage and fault.key is None:
                    raise fault.refusal()  # the lesson may be in the part that could not be read
        known = [key for (_, key), places in self._places.items() if places]
        return key_hint(self.kb, op.key, known)

    def _rewritable(self, repo: Repo, path: str) -> Document:
        """A file as it is, if rewriting it would lose nothing."""
        layer = self.layer(repo)
        if repo:  # a repo's key may be in either of its files
            for fault in layer.faults:
                if fault.code == "newer-format":
                    raise fault.refusal()
        document = layer.documents.get(path, Document(path, default_header(path)))
        if document.damage:
            raise document.damage.refusal()
        return document

    def _spelled(self, repo: Repo, path: str) -> str:
        """A path in the layer's folder, in the letter case that the folder already has."""
        existing = folders(self.kb, repo)
        return path.replace(folder_of(repo), existing[0], 1) if existing else path
