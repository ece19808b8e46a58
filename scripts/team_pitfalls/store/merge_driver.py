"""Telling Git what `merge=pitfalls` in .gitattributes means. No clone brings that setting along."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.installation import own_command
from team_pitfalls.git.facts import own_setting
from team_pitfalls.git.folders import config_file, project_root
from team_pitfalls.git.run import GitFailed, git
from team_pitfalls.store.finding import PERSONAL
from team_pitfalls.store.scope import Base


def driver_settings() -> dict[str, str]:
    """The settings for a repository's own config."""
    return {
        "merge.pitfalls.name": "team-pitfalls: lesson by lesson",
        "merge.pitfalls.driver": f"{own_command().replace('%', '%%')} merge-driver %O %A %B %P",
    }


def register_driver(kb: Path) -> None:
    """Give those settings to the repository around a knowledge base."""
    for name, value in driver_settings().items():
        if own_setting(kb, name) != value:
            git(kb, "config", name, value)


def register_in_fresh_clones(bases: Iterable[Base]) -> None:
    """Do so wherever there is no driver yet. A sandbox may refuse, and then the next run tries."""
    for base in bases:
        root = project_root(base.folder) if base.kind != PERSONAL else None
        if root and '[merge "pitfalls"]' not in read_or_empty(config_file(root)):
            with suppress(GitFailed):
                register_driver(base.folder)
