"""Which knowledge base a write goes to."""

from team_pitfalls.authoring.plan import Op
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.lessons.lesson import Repo
from team_pitfalls.store.finding import PERSONAL, PROJECT, TEAM
from team_pitfalls.store.scope import Base, Scope
from team_pitfalls.store.stack import layers_for
from team_pitfalls.store.view import Opened, layer_in


class Router:
    """A write goes to its key. A new repo lesson is the project's, a general one the team's."""

    def __init__(self, scope: Scope, opened: Opened) -> None:
        self._scope = scope
        self._opened = opened
        self._keys: dict[tuple[str, Repo], set[str]] = {}  # by a base's kind and a layer

    def route(self, op: Op) -> tuple[Base, Op]:
        """The knowledge base for a write, and the write with its layer as that one names it."""
        bases = self._scope.bases
        if len(bases) == 1 and bases[0].kind == TEAM:
            return bases[0], op
        holders = [base for base in bases if self._layers_with(op, base)]
        if len(holders) > 1:
            flags = [
                "--personal" if base.kind == PERSONAL else f"--kb {base.folder}" for base in holders
            ]
            said = f"{op.key} is in several knowledge bases. Say which: {' or '.join(flags)}"
            raise Refusal("ambiguous", said)

        base = holders[0] if holders else self._for_a_new_one(op)
        if op.repo:
            own = [repo for repo in self._layers_with(op, base) if repo]
            op = op._replace(repo=(own or self._stack(op, base))[0])
        self._keys_in(base, op.repo).add(op.key)
        return base, op

    def _for_a_new_one(self, op: Op) -> Base:
        scope = self._scope
        project, team = scope.base(PROJECT), scope.base(TEAM)
        is_the_projects = project and op.repo and op.repo in (scope.repo, *project.stack)
        base = project if is_the_projects else team or project
        if not base and not scope.is_personal:
            way_out = (
                "Give --personal to keep it to yourself, or run `pitfalls init` in the project."
            )
            raise Refusal("no-kb", f"Only your personal knowledge base is here. {way_out}")
        return base or scope.main

    def _stack(self, op: Op, base: Base) -> tuple[Repo, ...]:
        return base.stack if op.repo and op.repo == self._scope.repo else layers_for(op.repo)

    def _layers_with(self, op: Op, base: Base) -> list[Repo]:
        return [repo for repo in self._stack(op, base) if op.key in self._keys_in(base, repo)]

    def _keys_in(self, base: Base, repo: Repo) -> set[str]:
        if (base.kind, repo) not in self._keys:
            layer = layer_in(self._opened, base, repo)
            damaged = {fault.key for fault in layer.faults if fault.key}
            self._keys[base.kind, repo] = {lesson.key for lesson in layer.lessons} | damaged
        return self._keys[base.kind, repo]
