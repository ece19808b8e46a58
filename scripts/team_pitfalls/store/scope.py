"""Where a command stands: its knowledge base, project and repo."""

from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base.refusal import Refusal
from team_pitfalls.lessons.document import Fault
from team_pitfalls.lessons.repo import parse_name, repo_name
from team_pitfalls.store.finding import find_kb, project_root
from team_pitfalls.store.settings import Settings, load_settings


class Scope(NamedTuple):
    """`named` says that the user chose the layer; `repo` is then None for the general one."""

    kb: Path
    cwd: Path
    project: Path | None
    repo: str | None
    named: bool
    settings: Settings

    @property
    def root(self) -> str | None:
        """The project's root, for the modules that cannot afford pathlib."""
        return str(self.project) if self.project else None

    def layer_to_write(self) -> str | None:
        """The layer that a write goes to, where that is not in doubt."""
        if not self.named and self.project in (None, self.kb):
            place = "the knowledge base's own repository" if self.project else "in no repository"
            way_out = "Run it from the project, or say --repo NAME or --general."
            raise Refusal("no-repo", f"This folder is {place}, so the layer is unclear. {way_out}")
        return self.repo

    def relative(self, path: str) -> str:
        """A file as globs see it: from the project's root. Outside that, it stays absolute."""
        full = self.cwd / path
        full = full.parent.resolve() / full.name if full.name != ".." else full.resolve()
        root = self.project or self.cwd
        return (full.relative_to(root) if full.is_relative_to(root) else full).as_posix()

    def require_project(self) -> Path:
        """The project's root, for a command that makes no sense without one."""
        if self.project is None:
            raise Refusal("no-repo", "This folder is in no Git repository. Run it in the project.")
        return self.project


def find_scope(
    cwd: str,
    kb: str | None = None,
    repo: str | None = None,
    general: bool = False,
    lenient: bool = False,
) -> Scope:
    """The scope that a folder and the flags give. `lenient` outlives settings that are broken."""
    if general and repo is not None:
        raise Refusal("usage", "--general and --repo name different layers. Give one of them.")
    base, root = Path(find_kb(kb, cwd)), project_root(cwd)
    try:
        settings = load_settings(base)
    except Refusal as refusal:
        if not lenient:
            raise
        settings = Settings(fault=Fault.of(refusal))
    named = general or repo is not None
    if repo is not None:
        repo = parse_name(repo)
    elif root and not general:
        repo = repo_name(root, settings.repos)
    return Scope(base, Path(cwd).resolve(), Path(root) if root else None, repo, named, settings)
