"""The context in which a command runs: its knowledge bases, project and repo."""

import os
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base.names import IN_PROJECT
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.state import State
from team_pitfalls.base.system import plain_path, real_path
from team_pitfalls.git.folders import project_root
from team_pitfalls.lessons.lesson import Repo
from team_pitfalls.lessons.repo import parse_name
from team_pitfalls.store.finding import PERSONAL, PROJECT, TEAM, find_kbs, main_of, no_kb, state_of
from team_pitfalls.store.listing import repos
from team_pitfalls.store.naming import repo_name
from team_pitfalls.store.settings import Settings, load_settings, settings_or_defaults
from team_pitfalls.store.stack import layers_for


class Base(NamedTuple):
    """A knowledge base. `stack` has the layers of it that apply here, the strongest first."""

    kind: str
    folder: Path
    settings: Settings
    stack: tuple[Repo, ...]


class Scope(NamedTuple):
    """A command's knowledge bases, working folder, project and layer."""

    bases: tuple[Base, ...]  # The project's, the team's and the user's own, as far as they exist.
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
    def main(self) -> Base:
        """The knowledge base that is shared and keeps the logs: the team's, if there is one."""
        return self.base(TEAM) or self.bases[0]

    @property
    def kb(self) -> Path:
        """The folder of the main knowledge base."""
        return self.main.folder

    @property
    def state(self) -> State:
        """The main knowledge base's folder for logs and evidence."""
        return state_of(self.kb)

    @property
    def settings(self) -> Settings:
        """The main settings. A project's low budget must not crowd out the user's own lessons."""
        settings = self.main.settings
        if self.main.kind == PROJECT and self.base(PERSONAL):
            return settings._replace(budget=max(settings.budget, Settings().budget))
        return settings

    @property
    def layers(self) -> set[Repo]:
        """The layers that apply here. A project's own may bear a name that the repo had before."""
        layers: set[Repo] = set()
        for base in self.bases:
            layers.update(base.stack)
        return layers

    def base(self, kind: str) -> Base | None:
        """Return the knowledge base of a kind, if there is one."""
        return next((base for base in self.bases if base.kind == kind), None)

    def layer_to_write(self) -> Repo:
        """Return the layer that a write goes to. Refuse if that is unclear."""
        if self.named or self.project not in (None, self.kb):
            return self.repo
        place = "the knowledge base's own repository" if self.project else "in no repository"
        way_out = "Run it from the project, or say --repo NAME or --general."
        raise Refusal("no-repo", f"This folder is {place}, so the layer is unclear. {way_out}")

    def relative(self, path: str | Path) -> str:
        """Return a path from the project's root, for globs. One outside starts with a slash."""
        full = self.cwd / plain_path(os.fspath(path))
        # A link is a file of its own, so only the folders above it are resolved.
        if full.name != ".." and os.path.islink(full):
            full = Path(real_path(full.parent), full.name)
        else:
            full = Path(real_path(full))
        root = self.project or self.cwd
        if full.is_relative_to(root):
            return full.relative_to(root).as_posix()
        return "/" + full.as_posix().removeprefix("/")

    def require_project(self) -> Path:
        """Return the project's root. Refuse if the command runs outside a project."""
        if self.project is None:
            raise outside_a_project()
        return self.project


def find_scope(
    cwd: str,
    kb: str | None = None,
    repo: Repo = None,
    general: bool = False,
    lenient: bool = False,
) -> Scope:
    """Find the scope for a folder and the flags. With `lenient`, broken settings are no error."""
    scope = scope_with(find_kbs(kb, cwd), cwd, repo, general, lenient)
    return scope._replace(is_chosen=bool(kb or os.environ.get("PITFALLS_KB")))


def scope_with(
    kbs: dict[str, str], cwd: str, repo: Repo = None, general: bool = False, lenient: bool = True
) -> Scope:
    """Build the scope from knowledge bases that have already been found."""
    if general and repo is not None:
        raise Refusal("usage", "--general and --repo name different layers. Give one of them.")
    if not kbs:
        raise no_kb(cwd)
    read_settings = settings_or_defaults if lenient else load_settings
    settings = {kind: read_settings(Path(folder)) for kind, folder in kbs.items()}
    main = main_of(kbs)
    project = project_at(cwd)
    named = general or repo is not None

    own_name = None
    if project and not general and (repo is None or PROJECT in kbs):
        own_name = repo_name(project, settings[main].repos, Path(kbs[main]))
    repo = own_name if repo is None else parse_name(repo)

    bases = []
    for kind, folder in kbs.items():
        stack = layers_for(repo)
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
        bases.append(Base(kind, Path(folder), settings[kind], stack))
    return Scope(tuple(bases), Path(real_path(cwd)), project, repo, named)


def project_at(path: str | Path) -> Path | None:
    """Return the root of the worktree that holds a path."""
    root = project_root(path)
    return Path(root) if root else None


def outer_project(project: Path) -> Path | None:
    """Return the project that has this one as a submodule."""
    enclosing = project_at(project.parent)
    if not enclosing or not (enclosing / ".gitmodules").exists():
        return None
    # Imported here because hooks rarely start Git.
    from team_pitfalls.git.facts import superproject

    return superproject(project)


def is_in_projects_lessons(path: str) -> bool:
    """Whether a path from the project's root is in its knowledge base. Edits there are not work."""
    return path.partition("/")[0] == IN_PROJECT


def outside_a_project() -> Refusal:
    """Build the refusal for a command that needs a project."""
    return Refusal("no-repo", "This folder is in no Git repository. Run it in the project.")
