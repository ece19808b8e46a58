"""The knowledge base as one repo sees it."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from team_pitfalls.base.fault import Fault
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import did_you_mean
from team_pitfalls.lessons.key import parse_key
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.store.cache import open_layer
from team_pitfalls.store.listing import repos
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.stack import layers_for, seen_from


class View:
    """A repo's stack of layers. With `every_layer`, those of the other repos are read too."""

    def __init__(self, scope: Scope, every_layer: bool = False) -> None:
        self.scope = scope
        names = list(layers_for(scope.repo))
        if every_layer:
            names += [repo for repo in repos(scope.kb) if repo not in names]
        self.layers = [open_layer(scope.kb, name) for name in names]
        self.active = seen_from(scope.repo, self.stored)
        self.faults: list[Fault] = []
        for layer in self.layers:
            self.faults += layer.faults
        if scope.settings.fault:
            self.faults.append(scope.settings.fault)

    @property
    def stored(self) -> Iterator[Lesson]:
        """Every lesson of its layers, shadowed and retired ones too."""
        for layer in self.layers:
            yield from layer.lessons

    @property
    def in_force(self) -> list[Lesson]:
        """The lessons that can be loaded and enforced, the repo's first."""
        return [lesson for lesson in self.active.values() if lesson.in_force]

    def with_key(self, key: str) -> list[Lesson]:
        """Each stored lesson that has a key."""
        return [lesson for lesson in self.stored if lesson.key == key]

    def find(self, text: str) -> Lesson:
        """The lesson that a key means here: the active one, else any other."""
        key = parse_key(text)
        if key in self.active:
            return self.active[key]
        if others := self.with_key(key):
            return others[0]
        for fault in self.faults:
            if fault.key == key:
                raise Refusal("damaged", f"{key} cannot be read: {fault}")
        hint = key_hint(self.scope.kb, key, [lesson.key for lesson in self.stored])
        raise Refusal("unknown-key", f"There is no entry {key} here{hint}")


def key_hint(kb: Path, key: str, known: Iterable[str]) -> str:
    """How to end a message about a key that is not here: it is another repo's, or mistyped."""
    for repo in repos(kb):
        if any(lesson.key == key for lesson in open_layer(kb, repo).lessons):
            return f"; it is in repo {repo}, so add --repo {repo}"
    return did_you_mean(key, known) or "; look for it with: pitfalls search WORDS"
