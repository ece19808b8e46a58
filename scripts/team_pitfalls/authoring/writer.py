"""The writer: every change to a lesson is validated, made and indexed here."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from team_pitfalls.authoring.edits import Draft, Outcome
from team_pitfalls.authoring.plan import Op
from team_pitfalls.authoring.saving import interrupted, locked, store
from team_pitfalls.base import state
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import MAX_FILE_BYTES
from team_pitfalls.formats.index import render_index
from team_pitfalls.formats.render import default_header, render_file, render_lesson
from team_pitfalls.lessons.document import Document, Fault
from team_pitfalls.lessons.layout import folder_of, folders, home_of, index_of, repos, shadow
from team_pitfalls.lessons.lesson import Lesson, LessonId, format_time
from team_pitfalls.recall.ranking import look_alikes
from team_pitfalls.store.cache import Layer, open_layer
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.view import key_hint


class Written(NamedTuple):
    """What each write did, and the layers as they now are."""

    outcomes: list[Outcome]
    layers: dict[str | None, Layer]

    @property
    def faults(self) -> list[Fault]:
        """What is wrong in the files that were read."""
        return [fault for layer in self.layers.values() for fault in layer.faults]

    def seen_from(self, repo: str | None) -> list[Lesson]:
        """The active lessons of a repo whose layer was read."""
        return list(shadow([*self.layers[repo].lessons, *self.layers[None].lessons]).values())

    def similar(self, lesson: Lesson, repo: str | None) -> list[Lesson]:
        """The lessons of a repo that look like one."""
        layers = [self.layers[name] for name in {repo, None}]
        return look_alikes(layers, self.seen_from(repo), lesson)


def write(scope: Scope, ops: Sequence[Op], now: datetime) -> Written:
    """Make all of the writes, or none."""
    with locked(scope.kb):
        opened = _OpenLayers(scope)
        outcomes, changed = opened.draft(ops, now)
        opened.save(changed)
    # An add leaves its sighting as proof. Other writes are noted, for `review --recorded`.
    others = zip(ops, outcomes, strict=True)
    keys = [op.key for op, (_, lesson) in others if op.verb != "add" or op.key != lesson.key]
    state.note(str(scope.kb), "changed", keys)
    return Written(outcomes, opened.layers)


def rehearse(scope: Scope, ops: Sequence[Op], now: datetime) -> tuple[dict[LessonId, Lesson], ...]:
    """Every lesson as it is, and as the writes would leave it."""
    opened = _OpenLayers(scope)
    changed = opened.draft(ops, now)[1]
    opened.documents(changed)
    layers = map(opened.layer, [None, *repos(scope.kb)])
    before = {lesson.id: lesson for layer in layers for lesson in layer.lessons}
    return before, {id: lesson for id, lesson in (before | changed).items() if lesson}


def render_document(document: Document) -> str | None:
    """A file's text; None when nothing is left in it that a person wrote."""
    if not document.lessons and document.header in (None, default_header(document.path)):
        return None
    return render_file(document.path, document.header, map(render_lesson, document.lessons))


class _OpenLayers:
    """The layers that a write reads, with the file of each lesson."""

    def __init__(self, scope: Scope) -> None:
        self.kb = scope.kb
        self.layers: dict[str | None, Layer] = {}
        self._places: dict[LessonId, list[tuple[str, Lesson]]] = defaultdict(list)
        for repo in {None, scope.repo, *interrupted(scope.kb)}:
            self.layer(repo)

    def layer(self, repo: str | None) -> Layer:
        if repo not in self.layers:
            self.layers[repo] = open_layer(self.kb, repo)
            for path, document in self.layers[repo].documents.items():
                for lesson in document.lessons:
                    self._places[lesson.id].append((path, lesson))
        return self.layers[repo]

    def find(self, id: LessonId) -> Lesson | None:
        for fault in self.layer(id[0]).faults:
            if fault.is_damage and fault.key == id[1]:
                raise fault.refusal()
        places = self._places[id]
        if len(places) > 1:
            where = " and ".join(dict.fromkeys(path for path, _ in places))
            raise Refusal("damaged", f"{id[1]} is on file twice, in {where}. Run: pitfalls lint")
        return places[0][1] if places else None

    def draft(
        self, ops: Iterable[Op], now: datetime
    ) -> tuple[list[Outcome], dict[LessonId, Lesson | None]]:
        draft, outcomes = Draft(self.find, self._hint, format_time(now)), []
        for op in ops:
            try:
                outcomes.append(draft.apply(op))
            except Refusal as refusal:
                raise Refusal(refusal.code, refusal.message, *op.place) from None
        return outcomes, draft.changed

    def _hint(self, op: Op) -> str:
        for fault in (*self.layer(op.repo).faults, *self.layer(None).faults):
            if fault.is_damage and fault.key is None:
                raise fault.refusal()  # the lesson may be in the part that could not be read
        return key_hint(self.kb, op.key, [key for (_, key), at in self._places.items() if at])

    def documents(self, changed: dict[LessonId, Lesson | None]) -> list[tuple[Layer, Document]]:
        """The files as they will be. One that gains a lesson comes before one that loses it."""
        arriving: dict[tuple[str | None, str], list[Lesson]] = defaultdict(list)
        for lesson in filter(None, changed.values()):
            arriving[lesson.repo, self._spelled(lesson.repo, home_of(lesson))].append(lesson)
        leaving = [(id[0], path) for id in changed for path, _ in self._places[id]]
        found = []
        for repo, path in dict.fromkeys([*arriving, *leaving]):
            if repo:  # a repo's key may be in either of its files
                for fault in self.layer(repo).faults:
                    if fault.code == "newer-format":
                        raise fault.refusal()
            old = self.layer(repo).documents.get(path, Document(path, default_header(path)))
            if old.damage:
                raise old.damage.refusal()
            lessons = [*(e for e in old.lessons if e.id not in changed), *arriving[repo, path]]
            new = old._replace(lessons=tuple(sorted(lessons, key=lambda e: e.key)), lines=())
            found.append((self.layer(repo), new))
        return found

    def save(self, changed: dict[LessonId, Lesson | None]) -> None:
        documents = self.documents(changed)
        files = {document.path: render_document(document) for _, document in documents}
        for layer, document in documents:
            if len((files[document.path] or "").encode()) > MAX_FILE_BYTES:
                said = f"{document.path} would pass the limit of 10 MB; delete retired entries"
                raise Refusal("too-large", said)
            layer.documents[document.path] = document
        names = set(repos(self.kb))
        for repo, layer in self.layers.items():
            if repo and not any(files.get(path, True) for path in layer.documents):
                names.discard(repo)
                files[self._spelled(repo, index_of(repo))] = None
            elif repo:
                names.add(repo)
        for repo, layer in self.layers.items():
            if repo is None or repo in names:
                files[self._spelled(repo, index_of(repo))] = render_index(
                    repo, layer.lessons, names
                )
        store(self.kb, files)
        for layer, document in documents:
            layer.wrote(document, files[document.path])

    def _spelled(self, repo: str | None, path: str) -> str:
        """A path in the layer's folder, in the letter case that the folder already has."""
        return path.replace(folder_of(repo), [*folders(self.kb, repo), folder_of(repo)][0], 1)
