"""The context in which a command runs: its knowledge bases, project and repo."""

import os
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base.disk import spell_as_on_disk
from team_pitfalls.base.names import IN_PROJECT
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.system import normalize_path, resolve_real_path
from team_pitfalls.git.folders import project_root
from team_pitfalls.git.urls import normalize_remote_url
from team_pitfalls.knowledge.layers.finding import find_kbs, make_no_kb_refusal, pick_main_kb_kind
from team_pitfalls.knowledge.layers.listing import repos
from team_pitfalls.knowledge.layers.naming import read_cached_remotes, resolve_repo_name
from team_pitfalls.knowledge.layers.settings import (
    Settings,
    load_settings,
    load_settings_or_defaults,
)
from team_pitfalls.knowledge.layers.stack import list_layers_for_repo
from team_pitfalls.lessons.lesson import Repo
from team_pitfalls.lessons.repo import parse_repo_name
from team_pitfalls.state.folder import State
from team_pitfalls.state.places import PERSONAL, PROJECT, TEAM, get_kb_state


class KnowledgeBase(NamedTuple):
    """A knowledge base. `stack` has the layers of it that apply here, the strongest first."""

    kind: str
    folder: Path
    settings: Settings
    stack: tuple[Repo, ...]

    @property
    def follows_a_team(self) -> bool:
        """Whether it is a project's, whose general layer is a copy of a team's."""
        return self.kind == PROJECT and self.settings.team_url is not None


class Scope(NamedTuple):
    """A command's knowledge bases, working folder, project and layer."""

    bases: tuple[KnowledgeBase, ...]  # The project's, the team's and the user's own.
    cwd: Path
    project: Path | None
    repo: Repo
    named: bool  # True if the user chose the layer. `repo` is then None for the general one.
    is_chosen: bool = False  # True if the user named the main knowledge base.

    @property
    def is_personal(self) -> bool:
        """Whether the user has asked for their own knowledge base."""
        return self.is_chosen and self.main.kind == PERSONAL

    @property
    def main(self) -> KnowledgeBase:
        """The knowledge base that is shared and keeps the logs: the team's, if there is one."""
        return self.base(TEAM) or self.bases[0]

    @property
    def kb(self) -> Path:
        """The folder of the main knowledge base."""
        return self.main.folder

    @property
    def state(self) -> State:
        """The main knowledge base's folder for logs and evidence."""
        return get_kb_state(self.kb)

    @property
    def settings(self) -> Settings:
        """The team's settings, if there is a team, and otherwise the project's or the user's."""
        settings = self.main.settings
        if self.main.kind == PROJECT and self.base(PERSONAL):
            # A project's low budget must not crowd out the user's own lessons.
            return settings._replace(budget=max(settings.budget, Settings().budget))
        return settings

    @property
    def layers(self) -> set[Repo]:
        """The layers that apply here. A project's own may bear a name that the repo had before."""
        layers: set[Repo] = set()
        for base in self.bases:
            layers.update(base.stack)
        return layers

    @property
    def follower(self) -> KnowledgeBase | None:
        """The project's knowledge base, if it follows a team."""
        return next((base for base in self.bases if base.follows_a_team), None)

    @property
    def follows_installed_team(self) -> bool:
        """Whether the project follows the very team that is also installed on this machine."""
        follower, team = self.follower, self.base(TEAM)
        if not follower or not team:
            return False
        remotes = read_cached_remotes(team.folder, self.state).values()
        addresses = [normalize_remote_url(str(team.folder)), *remotes]
        followed = normalize_remote_url(follower.settings.team_url or "")
        return followed.lower() in map(str.lower, addresses)

    def base(self, kind: str) -> KnowledgeBase | None:
        """Return the knowledge base of a kind, if there is one."""
        return next((base for base in self.bases if base.kind == kind), None)

    def choose_layer_to_write(self) -> Repo:
        """Return the layer that a write goes to. Refuse if that is unclear."""
        if self.named or self.project not in (None, self.kb):
            return self.repo
        place = "the knowledge base's own repository" if self.project else "in no repository"
        way_out = "Run it from the project, or say --repo NAME or --general."
        raise Refusal("no-repo", f"This folder is {place}, so the layer is unclear. {way_out}")

    def relative(self, path: str | Path) -> str:
        """Return a path from the project's root, for globs. One outside starts with a slash."""
        full = self.cwd / normalize_path(os.fspath(path))
        # A link is a file of its own, so only the folders above it are resolved.
        if full.name != ".." and os.path.islink(full):
            full = Path(resolve_real_path(full.parent), full.name)
        else:
            full = Path(resolve_real_path(full))
        root = self.project or self.cwd
        if full.is_relative_to(root):
            return spell_as_on_disk(root, full.relative_to(root).as_posix())
        return "/" + full.as_posix().removeprefix("/")

    def spell_for_globs(self, path: str | Path) -> str:
        """Return a path from the project's root, with a slash at its end if it is a folder's."""
        is_folder = os.fspath(path).endswith("/") or os.path.isdir(self.cwd / path)
        return f"{self.relative(path)}/" if is_folder else self.relative(path)

    def require_project(self) -> Path:
        """Return the project's root. Refuse if the command runs outside a project."""
        if self.project is None:
            raise make_no_project_refusal()
        return self.project


def find_scope(
    cwd: str,
    kb: str | None = None,
    repo: Repo = None,
    general: bool = False,
    lenient: bool = False,
) -> Scope:
    """Find the scope for a folder and the flags. With `lenient`, broken settings are no error."""
    scope = build_scope(find_kbs(kb, cwd), cwd, repo, general, lenient)
    return scope._replace(is_chosen=bool(kb or os.environ.get("PITFALLS_KB")))


def build_scope(
    kbs: dict[str, str],
    cwd: str,
    repo: Repo = None,
    general: bool = False,
    lenient: bool = True,
) -> Scope:
    """Build the scope from knowledge bases that have already been found."""
    if general and repo is not None:
        raise Refusal("usage", "--general and --repo name different layers. Give one of them.")
    if not kbs:
        raise make_no_kb_refusal(cwd)
    read_settings = load_settings_or_defaults if lenient else load_settings
    settings = {kind: read_settings(Path(folder)) for kind, folder in kbs.items()}
    main = pick_main_kb_kind(kbs)
    project = find_project_at(cwd)
    named = general or repo is not None

    own_name = None
    if project and not general and (repo is None or PROJECT in kbs):
        own_name = resolve_repo_name(project, settings[main].repos, Path(kbs[main]))
    repo = own_name if repo is None else parse_repo_name(repo)

    bases = []
    for kind, folder in kbs.items():
        stack = list_layers_for_repo(repo)
        if kind == PROJECT and repo:
            # A project's own knowledge base applies whatever the repo is called, unless the user
            # asks about another repo.
            layers = repos(Path(folder))
            is_here = Path(folder).parent == project and repo in (own_name, *layers)
            if is_here and layers:
                # The layer with the repo's name comes first, and the general layer last.
                repo_layers = sorted(layers, key=lambda name: name != repo)
                stack = (*repo_layers, None)
            elif not is_here and TEAM in kbs:
                continue
        bases.append(KnowledgeBase(kind, Path(folder), settings[kind], stack))
    return Scope(tuple(bases), Path(resolve_real_path(cwd)), project, repo, named)


def find_project_at(path: str | Path) -> Path | None:
    """Return the root of the worktree that holds a path."""
    root = project_root(path)
    return Path(root) if root else None


def find_outer_project(project: Path) -> Path | None:
    """Return the project that has this one as a submodule."""
    enclosing = find_project_at(project.parent)
    if not enclosing or not (enclosing / ".gitmodules").exists():
        return None
    # Imported here because hooks rarely start Git.
    from team_pitfalls.git.facts import find_superproject

    return find_superproject(project)


def is_in_projects_lessons(path: str) -> bool:
    """Whether a path from the project's root is in its knowledge base. Edits there are not work."""
    return path.partition("/")[0] == IN_PROJECT


def make_no_project_refusal() -> Refusal:
    """Build the refusal for a command that needs a project."""
    return Refusal("no-repo", "This folder is in no Git repository. Run it in the project.")
