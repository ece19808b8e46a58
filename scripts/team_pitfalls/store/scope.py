"""Where a command stands: its knowledge base, project and repo."""

from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.state import State
from team_pitfalls.git.folders import project_root
from team_pitfalls.lessons.lesson import Repo
from team_pitfalls.lessons.repo import parse_name
from team_pitfalls.store.finding import find_kb, state_of
from team_pitfalls.store.naming import repo_name
from team_pitfalls.store.settings import Settings, load_settings, settings_or_defaults


class Scope(NamedTuple):
    """`named` says that the user chose the layer; `repo` is then None for the general one."""

    kb: Path
    cwd: Path
    project: Path | None
    repo: Repo
    named: bool
    settings: Settings

    @property
    def state(self) -> State:
        """The knowledge base's cache and logs."""
        return state_of(self.kb)

    def layer_to_write(self) -> Repo:
        """The layer that a write goes to, where that is not in doubt."""
        if self.named or self.project not in (None, self.kb):
            return self.repo
        place = "the knowledge base's own repository" if self.project else "in no repository"
        way_out = "Run it from the project, or say --repo NAME or --general."
        raise Refusal("no-repo", f"This folder is {place}, so the layer is unclear. {way_out}")

    def relative(self, path: str | Path) -> str:
        """A file as globs see it: from the project's root. Outside that, it stays absolute."""
        full = self.cwd / path
        # A link is a file of its own, so only the folders above it are resolved.
        full = full.resolve() if full.name == ".." else full.parent.resolve() / full.name
        root = self.project or self.cwd
        if full.is_relative_to(root):
            return full.relative_to(root).as_posix()
        return full.as_posix()

    def require_project(self) -> Path:
        """The project's root, for a command that makes no sense without one."""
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
    """The scope that a folder and the flags give. `lenient` outlives settings that are broken."""
    if general and repo is not None:
        raise Refusal("usage", "--general and --repo name different layers. Give one of them.")
    base = Path(find_kb(kb, cwd))
    project = project_at(cwd)
    settings = settings_or_defaults(base) if lenient else load_settings(base)
    named = general or repo is not None
    if repo is not None:
        repo = parse_name(repo)
    elif project and not general:
        repo = repo_name(project, settings.repos, state_of(base))
    return Scope(base, Path(cwd).resolve(), project, repo, named, settings)


def project_at(path: str | Path) -> Path | None:
    """The root of the worktree that holds a path."""
    root = project_root(path)
    return Path(root) if root else None


def outer_project(project: Path) -> Path | None:
    """The project that has this one as a submodule."""
    around = project_at(project.parent)
    if not around or not (around / ".gitmodules").exists():
        return None
    from team_pitfalls.git.facts import superproject  # starts Git

    return superproject(project)


def outside_a_project() -> Refusal:
    """The refusal for a command that needs a project."""
    return Refusal("no-repo", "This folder is in no Git repository. Run it in the project.")
