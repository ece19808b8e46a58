"""Which repo a project is."""

import os
from collections.abc import Mapping
from pathlib import Path

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.state import State, name_for
from team_pitfalls.git.folders import common_folder, config_file
from team_pitfalls.git.urls import address
from team_pitfalls.lessons.repo import normal_name


def repo_name(root: Path, aliases: Mapping[str, str], state: State) -> str:
    """The name of the repo at `root`: the same from each of its worktrees."""
    remote = remote_of(root, state)
    if not remote:
        return _folder_name(root)
    for alias in sorted(aliases, key=len, reverse=True):
        if f"/{remote}".lower().endswith(f"/{address(alias).lower()}"):
            return normal_name(aliases[alias])
    return normal_name(remote.rpartition("/")[2])


def remote_of(root: Path, state: State) -> str:
    """The address of `origin`. Git is asked again only when its config has changed."""
    config = read_or_empty(config_file(root))
    if "origin" not in config and "include" not in config:
        return ""

    def ask_git() -> Json:
        from team_pitfalls.git.facts import origin_url  # starting Git would slow each hook

        return {"address": address(origin_url(root))}

    # The config may hold a password, so only its digest is kept.
    name = f"cache/remote-{name_for(str(root))}.json"
    return str(state.remember(name, name_for(config), ask_git)["address"])


def _folder_name(root: Path) -> str:
    parent, name = os.path.split(common_folder(root))
    if name in (".git", ".bare"):
        return normal_name(os.path.basename(parent))
    return normal_name(name.removesuffix(".git"))
