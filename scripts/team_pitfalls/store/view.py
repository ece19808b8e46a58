"""The lessons as one repo sees them, from every knowledge base.

A shadow works only within one knowledge base. So a key may be in force several times over, and
neither a cloned project nor a personal lesson can lift a constraint of the team's.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

from team_pitfalls.base.fault import Fault
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import did_you_mean
from team_pitfalls.lessons.key import parse_key
from team_pitfalls.lessons.lesson import Lesson, Repo
from team_pitfalls.store.cache import Layer, open_layer
from team_pitfalls.store.finding import TEAM
from team_pitfalls.store.listing import repos
from team_pitfalls.store.naming import doubt_about
from team_pitfalls.store.scope import Base, Scope
from team_pitfalls.store.stack import winners

Opened = dict[tuple[Path, Repo], Layer]  # by the folder of its knowledge base


class View:
    """Each knowledge base's stack of layers. With `every_layer`, the other repos' are read too."""

    def __init__(
        self, scope: Scope, every_layer: bool = False, opened: Opened | None = None
    ) -> None:
        self.scope = scope
        self.layers: list[Layer] = []
        self.faults: list[Fault] = []
        self.seen: list[Lesson] = []  # the active lessons that the repo sees, the team's first
        self.active: dict[str, Lesson] = {}  # a key that is in several means the project's
        for base in scope.bases:
            names = list(base.stack)
            if every_layer:
                names += [repo for repo in repos(base.folder) if repo not in names]
            layers = [layer_in({} if opened is None else opened, base, name) for name in names]
            self._take(base, layers)

    def _take(self, base: Base, layers: list[Layer]) -> None:
        self.layers += layers
        stack = layers[: len(base.stack)]
        own = winners(lesson for layer in stack for lesson in layer.lessons)
        self.active = own | self.active if self.active else own
        at = 0 if base.kind == TEAM else len(self.seen)
        self.seen[at:at] = own.values()

        faults = [fault for layer in layers for fault in layer.faults]
        for fault in *faults, *filter(None, [base.settings.fault]):
            is_clear = len(self.scope.bases) == 1
            self.faults.append(
                fault if is_clear else fault._replace(path=f"{base.folder}/{fault.path}")
            )

    @property
    def stored(self) -> Iterator[Lesson]:
        """Every lesson of its layers, shadowed and retired ones too."""
        for layer in self.layers:
            yield from layer.lessons

    @property
    def in_force(self) -> list[Lesson]:
        """The lessons that can be loaded and enforced."""
        return [lesson for lesson in self.seen if lesson.in_force]

    @property
    def doubt(self) -> str | None:
        """Why the repo's name may be getting it no lessons of the team's, or the wrong ones."""
        scope, team = self.scope, self.scope.base(TEAM)
        if not team or scope.named or not scope.repo or not scope.project:
            return None
        return doubt_about(scope.project, scope.repo, team.settings.repos, team.folder)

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
        raise Refusal("unknown-key", f"There is no lesson {key} here{hint}")


def layer_in(opened: Opened, base: Base, repo: Repo) -> Layer:
    """A layer, which is read only once for all who share `opened`."""
    if (base.folder, repo) not in opened:
        opened[base.folder, repo] = open_layer(base.folder, repo)
    return opened[base.folder, repo]


def key_hint(kb: Path, key: str, known: Iterable[str]) -> str:
    """How to end a message about a key that is not here: it is another repo's, or mistyped."""
    for repo in repos(kb):
        if any(lesson.key == key for lesson in open_layer(kb, repo).lessons):
            return f"; it is in repo {repo}, so add --repo {repo}"
    return did_you_mean(key, known) or "; look for it with: pitfalls search WORDS"
