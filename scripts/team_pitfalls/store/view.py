"""The knowledge base as one repo sees it."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import did_you_mean
from team_pitfalls.lessons.document import Fault
from team_pitfalls.lessons.key import parse_key
from team_pitfalls.lessons.layout import repos, shadow
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.store.cache import Layer, open_layer
from team_pitfalls.store.finding import HANDOFF
from team_pitfalls.store.scope import Scope

if TYPE_CHECKING:
    from team_pitfalls.handoff.read import Handoff


class View:
    """A repo's layer over the general one; or, with `every_layer`, all of them."""

    def __init__(self, scope: Scope, every_layer: bool = False) -> None:
        self.scope = scope
        names = dict.fromkeys([scope.repo, None, *(repos(scope.kb) if every_layer else ())])
        self.layers: list[Layer] = [open_layer(scope.kb, name) for name in names]
        self.active = shadow(e for e in self.stored if e.repo in (scope.repo, None))
        self.faults: list[Fault] = [fault for layer in self.layers for fault in layer.faults]
        self.faults += filter(None, [scope.settings.fault])
        self.handoff: Handoff | None = None
        if scope.project and (scope.project / HANDOFF).is_file():
            from team_pitfalls.handoff.read import load_handoff  # most projects have none

            try:
                self.handoff = load_handoff(scope.project)
            except Refusal as refusal:
                self.faults.append(Fault.of(refusal))

    @property
    def stored(self) -> Iterator[Lesson]:
        """Every lesson of its layers, shadowed and retired ones too."""
        return (lesson for layer in self.layers for lesson in layer.lessons)

    @property
    def in_force(self) -> list[Lesson]:
        """The lessons that can be loaded and enforced, the repo's first."""
        return [lesson for lesson in self.active.values() if lesson.in_force]

    @property
    def enforced(self) -> list[Lesson]:
        """The lessons in force, after the handoff's constraints."""
        return [*(self.handoff.guards(self.scope.repo) if self.handoff else ()), *self.in_force]

    def handoff_lead(self) -> str:
        """What the pre-check starts with while a task is under way."""
        project = self.scope.project
        return self.handoff.lead_in(project) if self.handoff and project else ""

    def find(self, text: str) -> Lesson:
        """The lesson that a key means here: the active one, else a retired one."""
        key = parse_key(text)
        found = self.active.get(key) or next((e for e in self.stored if e.key == key), None)
        if found:
            return found
        for fault in self.faults:
            if fault.key == key:
                raise Refusal("damaged", f"{key} cannot be read: {fault}")
        hint = key_hint(self.scope.kb, key, [lesson.key for lesson in self.stored])
        raise Refusal("unknown-key", f"There is no entry {key} here{hint}")


def key_hint(kb: Path, key: str, known: list[str]) -> str:
    """How to end a message about a key that is not here: it is another repo's, or mistyped."""
    holders = [r for r in repos(kb) if any(e.key == key for e in open_layer(kb, r).lessons)]
    hint = f"; it is in repo {holders[0]}, so add --repo {holders[0]}" if holders else ""
    return hint or did_you_mean(key, known) or "; look for it with: pitfalls search WORDS"
