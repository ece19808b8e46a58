"""Which knowledge base a write goes to."""

from team_pitfalls.base.refusal import Refusal
from team_pitfalls.knowledge.layers.finding import is_installed_skill
from team_pitfalls.knowledge.layers.listing import repos
from team_pitfalls.knowledge.layers.naming import resolve_repo_name
from team_pitfalls.knowledge.layers.scope import KnowledgeBase, Scope
from team_pitfalls.knowledge.layers.stack import list_layers_for_repo
from team_pitfalls.knowledge.layers.view import OpenedLayers, get_or_open_layer
from team_pitfalls.knowledge.writer.plan import Op
from team_pitfalls.lessons.lesson import Repo
from team_pitfalls.state.installed import find_recorded_kb
from team_pitfalls.state.places import PERSONAL, PROJECT, TEAM


class Router:
    """Sends a write to the knowledge base that already has its key.

    A new lesson for this repo goes to the project's, and a new general lesson to the team's,
    unless the project follows a team.
    """

    def __init__(self, scope: Scope, opened: OpenedLayers) -> None:
        self._scope = scope
        self._opened = opened
        self._keys: dict[tuple[str, Repo], set[str]] = {}  # by a base's kind and a layer

    def route(self, op: Op) -> tuple[KnowledgeBase, Op]:
        """Return the knowledge base for a write, and the write with that base's layer name."""
        bases = self._scope.bases
        if len(bases) == 1 and bases[0].kind == TEAM:
            self._refuse_installed_skill(bases[0])
            return bases[0], op
        holders = self._find_holders(op)
        if len(holders) > 1:
            flags = [
                "--personal" if base.kind == PERSONAL else f"--kb {base.folder}" for base in holders
            ]
            message = f"{op.key} is in several knowledge bases. Say which: {' or '.join(flags)}"
            raise Refusal("ambiguous", message)

        base = holders[0] if holders else self._choose_base_for_new_lesson(op)
        if op.repo:
            repos_with_key = [repo for repo in self._find_layers_with_key(op, base) if repo]
            candidates = repos_with_key or self._get_stack(op, base)
            op = op._replace(repo=candidates[0])
        self._refuse_installed_skill(base)
        if base.kind == PROJECT and op.repo and not holders:
            self._refuse_another_repo(base, op.repo)
        # Later writes of this key in the same plan must go to the same place.
        self._load_keys(base, op.repo).add(op.key)
        return base, op

    def _find_holders(self, op: Op) -> list[KnowledgeBase]:
        """List the knowledge bases that have the key, and that the write may mean."""
        holders = [base for base in self._scope.bases if self._find_layers_with_key(op, base)]
        kinds = [base.kind for base in holders]
        is_sighting = op.verb == "add" and not any(op.values.values())
        is_exception = op.verb == "add" and op.named and op.repo and not is_sighting
        stands_in = TEAM in kinds and self._scope.follows_installed_team
        if (PROJECT in kinds and (stands_in or is_sighting)) or (stands_in and is_exception):
            return [base for base in holders if base.kind != TEAM]
        return holders

    def _refuse_installed_skill(self, base: KnowledgeBase) -> None:
        if not is_installed_skill(base.folder) or self._scope.is_chosen:
            return
        if find_recorded_kb(self._scope.project) != str(base.folder):
            cause = f"It would go to {base.folder}, which the skill's next update replaces."
            raise Refusal("no-kb", f"{cause} Run `pitfalls init` in the project, and try again.")

    def _refuse_another_repo(self, base: KnowledgeBase, repo: str) -> None:
        """Every layer of a project's knowledge base applies to that project, whatever its name."""
        main = self._scope.main
        own_name = resolve_repo_name(base.folder.parent, main.settings.repos, main.folder)
        if repo != own_name and repo not in repos(base.folder):
            cause = f"{base.folder} has the lessons of {own_name}, so this one would apply there."
            raise Refusal("bad-repo", f"{cause} Record it from a clone of {repo}.")

    def _choose_base_for_new_lesson(self, op: Op) -> KnowledgeBase:
        scope = self._scope
        project = scope.base(PROJECT)
        team = scope.base(TEAM)
        belongs_to_project = project and op.repo and op.repo in (scope.repo, *project.stack)
        is_for_followed_team = scope.follower and not op.repo
        base = project if belongs_to_project or is_for_followed_team else team or project
        if not base and not scope.is_personal:
            way_out = (
                "Give --personal to keep it to yourself, or run `pitfalls init` in the project."
            )
            raise Refusal("no-kb", f"Only your personal knowledge base is here. {way_out}")
        return base or scope.main

    def _get_stack(self, op: Op, base: KnowledgeBase) -> tuple[Repo, ...]:
        return (
            base.stack if op.repo and op.repo == self._scope.repo else list_layers_for_repo(op.repo)
        )

    def _find_layers_with_key(self, op: Op, base: KnowledgeBase) -> list[Repo]:
        return [repo for repo in self._get_stack(op, base) if op.key in self._load_keys(base, repo)]

    def _load_keys(self, base: KnowledgeBase, repo: Repo) -> set[str]:
        if (base.kind, repo) not in self._keys:
            layer = get_or_open_layer(self._opened, base, repo)
            damaged = {fault.key for fault in layer.faults if fault.key}
            self._keys[base.kind, repo] = {lesson.key for lesson in layer.lessons} | damaged
        return self._keys[base.kind, repo]
