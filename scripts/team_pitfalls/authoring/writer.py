"""The writer: every change to a lesson is validated, made and indexed here."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from team_pitfalls.authoring.edits import Draft, Outcome
from team_pitfalls.authoring.plan import Op
from team_pitfalls.authoring.saving import Saver, locked
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import MAX_FILE_BYTES
from team_pitfalls.formats.index import render_index
from team_pitfalls.formats.render import default_header, render_document
from team_pitfalls.lessons.document import LEFT_OUT, Document
from team_pitfalls.lessons.layout import folder_of, home_of, index_of
from team_pitfalls.lessons.lesson import Lesson, LessonId, Lessons, Repo
from team_pitfalls.lessons.sighting import format_time
from team_pitfalls.store import journal
from team_pitfalls.store.cache import Layer, open_layer
from team_pitfalls.store.ledger import note_written
from team_pitfalls.store.listing import folders, repos
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.stack import layers_for
from team_pitfalls.store.view import key_hint

_Changed = dict[LessonId, Lesson | None]  # None for a lesson that is deleted


class Written(NamedTuple):
    """What each write did, and the layers that were read, as they now are."""

    outcomes: list[Outcome]
    layers: dict[Repo, Layer]


class Rehearsal(NamedTuple):
    """Every lesson as it is, and as some writes would leave it."""

    before: Lessons
    after: Lessons


def write(scope: Scope, ops: Sequence[Op], now: datetime) -> Written:
    """Make all of the writes, or none."""
    with locked(scope.kb) as saver:
        opened = _OpenLayers(scope)
        outcomes, changed = opened.draft(ops, now)
        note_written(scope.kb, [key for _, key in changed])
        opened.save(changed, saver)

    # An add leaves its sighting as proof. Other writes are noted, for `review --recorded`.
    unproved = []
    for op, outcome in zip(ops, outcomes, strict=True):
        if op.verb != "add" or op.key != outcome.lesson.key:
            unproved.append(op.key)
    journal.note(scope.state, "changed", unproved)
    return Written(outcomes, opened.layers)


def rehearse(scope: Scope, ops: Sequence[Op], now: datetime) -> Rehearsal:
    """Go through the writes, with the same refusals, and change nothing."""
    opened = _OpenLayers(scope)
    _, changed = opened.draft(ops, now)
    opened.documents(changed)
    before: Lessons = {}
    for repo in None, *repos(scope.kb):
        before |= {lesson.id: lesson for lesson in opened.layer(repo).lessons}
    after = {id: lesson for id, lesson in (before | changed).items() if lesson}
    return Rehearsal(before, after)


class _Place(NamedTuple):
    path: str
    lesson: Lesson


class _OpenLayers:
    """The layers that a write reads, with the file of each lesson."""

    def __init__(self, scope: Scope) -> None:
        self.kb = scope.kb
        self.layers: dict[Repo, Layer] = {}
        self._places: dict[LessonId, list[_Place]] = defaultdict(list)
        for repo in layers_for(scope.repo):
            self.layer(repo)

    def layer(self, repo: Repo) -> Layer:
        if repo not in self.layers:
            self.layers[repo] = open_layer(self.kb, repo)
            for path, document in self.layers[repo].documents.items():
                for lesson in document.lessons:
                    self._places[lesson.id].append(_Place(path, lesson))
        return self.layers[repo]

    def draft(self, ops: Iterable[Op], now: datetime) -> tuple[list[Outcome], _Changed]:
        draft = Draft(self._find, self._hint, format_time(now))
        outcomes = []
        for op in ops:
            try:
                outcomes.append(draft.apply(op))
            except Refusal as refusal:
                raise refusal.at(*op.place) from None
        return outcomes, draft.changed()

    def documents(self, changed: _Changed) -> list[tuple[Layer, Document]]:
        """The files as they will be. One that gains a lesson comes before one that loses it."""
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

    def save(self, changed: _Changed, saver: Saver) -> None:
        documents = self.documents(changed)
        files: dict[str, str | None] = {}
        for layer, document in documents:
            text = render_document(document)
            if text and len(text.encode()) > MAX_FILE_BYTES:
                said = f"{document.path} would pass the limit of 10 MB; delete retired entries"
                raise Refusal("too-large", said)
            files[document.path] = text
            layer.documents[document.path] = document
        deleted = {path for path, text in files.items() if text is None}
        saver.save(files | self._indexes(deleted))
        for layer, document in documents:
            layer.wrote(document, files[document.path])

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
