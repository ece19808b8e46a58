"""The lessons as one repo sees them, from every knowledge base.

A lesson shadows another only within one knowledge base. So several lessons with one key may be in
force, and neither a cloned project nor a personal lesson can lift a constraint of the team's. The
exception is a project that follows that team: its copy stands in for the installed one, key by key.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

from team_pitfalls.base.fault import Fault
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import did_you_mean
from team_pitfalls.knowledge.handoff.read import load_handoff
from team_pitfalls.knowledge.layers.cache import Layer, open_layer
from team_pitfalls.knowledge.layers.listing import repos
from team_pitfalls.knowledge.layers.naming import check_repo_name
from team_pitfalls.knowledge.layers.scope import KnowledgeBase, Scope
from team_pitfalls.knowledge.layers.stack import pick_winning_lessons
from team_pitfalls.lessons.key import parse_key
from team_pitfalls.lessons.lesson import CONTENT, Lesson, Repo
from team_pitfalls.state.places import PROJECT, TEAM

# The layers that have been read, by the folder of their knowledge base and their repo.
OpenedLayers = dict[tuple[Path, Repo], Layer]


class View:
    """Each knowledge base's stack of layers. With `every_layer`, the other repos' are read too."""

    def __init__(
        self, scope: Scope, every_layer: bool = False, opened: OpenedLayers | None = None
    ) -> None:
        self.scope = scope
        self.layers: list[Layer] = []
        self.faults: list[Fault] = []
        # The active lessons that the repo sees, the team's first.
        self.visible: list[Lesson] = []
        # Those lessons by key. If several knowledge bases have a key, the project's lesson wins.
        self.active: dict[str, Lesson] = {}
        for base in scope.bases:
            names = list(base.stack)
            if every_layer:
                names += [repo for repo in repos(base.folder) if repo not in names]
            layer_cache = {} if opened is None else opened
            layers = [get_or_open_layer(layer_cache, base, name) for name in names]
            self._add_base(base, layers)

        self.handoff = None  # This is the task that is under way in the project.
        try:
            self.handoff = load_handoff(scope)
        except Refusal as refusal:
            self.faults.append(Fault.from_refusal(refusal))

    def _add_base(self, base: KnowledgeBase, layers: list[Layer]) -> None:
        self.layers += layers
        stack_lessons: list[Lesson] = []
        for layer in layers[: len(base.stack)]:
            stack_lessons.extend(layer.lessons)
        if base.kind == TEAM and self.scope.follows_installed_team:
            stack_lessons = self._drop_replaced_by_project(stack_lessons)
        by_key = pick_winning_lessons(stack_lessons)
        # A knowledge base that was added earlier keeps its keys.
        self.active = (by_key | self.active) if self.active else by_key
        if base.kind == TEAM:
            # `promote --to general` leaves a lesson in both, and it need not be shown twice.
            own = [
                lesson for lesson in self.visible if not _is_copy(lesson, by_key.get(lesson.key))
            ]
            self.visible = [*by_key.values(), *own]
        else:
            self.visible.extend(by_key.values())

        faults: list[Fault] = []
        for layer in layers:
            faults.extend(layer.faults)
        if base.settings.fault:
            faults.append(base.settings.fault)
        if len(self.scope.bases) > 1:
            # A relative path would not show which knowledge base the file is in.
            faults = [fault._replace(path=f"{base.folder}/{fault.path}") for fault in faults]
        self.faults += faults

    def _drop_replaced_by_project(self, team_lessons: list[Lesson]) -> list[Lesson]:
        """A key that the project has retired in its repo layer replaces only the repo's lesson."""
        own = [lesson for lesson in self.stored if lesson.stored_in == PROJECT]
        all_keys = {lesson.key for lesson in own}
        general_keys = {lesson.key for lesson in own if lesson.active or lesson.repo is None}
        return [
            lesson
            for lesson in team_lessons
            if lesson.key not in (all_keys if lesson.repo else general_keys)
        ]

    @property
    def stored(self) -> Iterator[Lesson]:
        """Every lesson of its layers, shadowed and retired ones too."""
        for layer in self.layers:
            yield from layer.lessons

    @property
    def in_force(self) -> list[Lesson]:
        """The lessons that can be loaded and enforced."""
        return [lesson for lesson in self.visible if lesson.in_force]

    @property
    def enforced(self) -> list[Lesson]:
        """The handoff's constraints, then the lessons in force."""
        guards = self.handoff.guards(self.scope.repo) if self.handoff else []
        return guards + self.in_force

    def format_handoff_intro(self) -> str:
        """What the pre-check starts with while a task is under way."""
        if not self.handoff:
            return ""
        return self.handoff.format_precheck_intro(self.scope.require_project())

    @property
    def doubt(self) -> str | None:
        """A warning, if the repo's name may select none of the team's lessons or the wrong ones."""
        scope = self.scope
        team = scope.base(TEAM)
        if not team or scope.named or not scope.repo or not scope.project:
            return None
        return check_repo_name(scope.project, scope.repo, team.settings.repos, team.folder)

    def find_all_with_key(self, key: str) -> list[Lesson]:
        """List the stored lessons that have this key."""
        return [lesson for lesson in self.stored if lesson.key == key]

    def find(self, text: str) -> Lesson:
        """Find the lesson that a key means here: the active one, else any other."""
        key = parse_key(text)
        if key in self.active:
            return self.active[key]
        stored_lessons = self.find_all_with_key(key)
        if stored_lessons:
            return stored_lessons[0]
        for fault in self.faults:
            if fault.key == key:
                raise Refusal("damaged", f"{key} cannot be read: {fault}")
        hint = build_unknown_key_hint(self.scope.kb, key, [lesson.key for lesson in self.stored])
        raise Refusal("unknown-key", f"There is no lesson {key} here{hint}")


def _is_copy(lesson: Lesson, other: Lesson | None) -> bool:
    return other is not None and all(
        getattr(lesson, name) == getattr(other, name) for name in CONTENT
    )


def get_or_open_layer(opened: OpenedLayers, base: KnowledgeBase, repo: Repo) -> Layer:
    """Return a layer from `opened`, after reading it if it is not there yet."""
    if (base.folder, repo) not in opened:
        opened[base.folder, repo] = open_layer(base.folder, repo)
    return opened[base.folder, repo]


def build_unknown_key_hint(kb: Path, key: str, known: Iterable[str]) -> str:
    """Return a hint for an unknown key: the repo that has it, a similar key, or how to search."""
    for repo in repos(kb):
        if any(lesson.key == key for lesson in open_layer(kb, repo).lessons):
            return f"; it is in repo {repo}, so add --repo {repo}"
    return did_you_mean(key, known) or "; look for it with: pitfalls search WORDS"
