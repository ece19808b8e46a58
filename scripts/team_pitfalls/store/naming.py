"""Which repo a project is, and when that name may get it no lessons or the wrong ones."""

import os
from collections.abc import Mapping
from pathlib import Path

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.names import SETTINGS, TOOL
from team_pitfalls.base.state import State, name_for
from team_pitfalls.git.folders import common_folder, config_file
from team_pitfalls.git.urls import address
from team_pitfalls.lessons.repo import normal_name
from team_pitfalls.store.finding import is_the_tools_checkout, state_of
from team_pitfalls.store.listing import lesson_files, repos

_OWNERS = "owners.json"  # by layer, the remote of the project that first wrote to it here


def repo_name(root: Path, aliases: Mapping[str, str], kb: Path) -> str:
    """The name of the repo at `root`: the same from each of its worktrees."""
    name = _name_by_git(root, aliases, kb)
    # The tool's own lessons are about its code, whatever a clone or a fork of it is called.
    if is_the_tools_checkout(root) and lesson_files(kb, TOOL) and not lesson_files(kb, name):
        return TOOL
    return name


def _name_by_git(root: Path, aliases: Mapping[str, str], kb: Path) -> str:
    remotes = remotes_of(root, state_of(kb))
    if not remotes or ("origin" not in remotes and lesson_files(kb, _folder_name(root))):
        return _folder_name(root)
    remote = _main(remotes)
    return _alias_for(remote, aliases) or _last_part(remote)


def remotes_of(root: Path, state: State) -> dict[str, str]:
    """The address of each remote. Git is asked again only when its config has changed."""
    config = read_or_empty(config_file(root))
    if "remote" not in config.lower() and "include" not in config:
        return {}

    def ask_git() -> Json:
        from team_pitfalls.git.facts import remote_urls  # starting Git would slow each hook

        return {name: address(url) for name, url in remote_urls(root).items()}

    # The config may hold a password, so only its digest is kept.
    return state.remember(f"cache/remotes-{name_for(str(root))}.json", name_for(config), ask_git)


def note_owner(root: Path, repo: str, kb: Path) -> None:
    """Remember whose layer this is, so that another repo of the same name can be told."""
    state = state_of(kb)
    owners, remotes = state.load(_OWNERS), remotes_of(root, state)
    if remotes and repo not in owners:
        state.save(_OWNERS, owners | {repo: _main(remotes)})


def doubt_about(root: Path, repo: str, aliases: Mapping[str, str], kb: Path) -> str | None:
    """What to tell a user whose repo may be getting another's lessons, or missing its own."""
    state = state_of(kb)
    remotes = remotes_of(root, state)
    remote = _main(remotes) if remotes else None
    if remote and _alias_for(remote, aliases):
        return None

    if lesson_files(kb, repo):
        owner = state.load(_OWNERS).get(repo)
        if not remote or not owner or owner.lower() in map(str.lower, remotes.values()):
            return None
        cause = f"The lessons of {repo} were recorded in {owner}, and this is {remote}."
        return (
            f'{cause} If that is another repo, put "{remote}" = "NAME" under [repos] in {SETTINGS}.'
        )

    other_names = [_folder_name(root), *map(_last_part, remotes.values())]
    for layer in repos(kb):
        is_part_of_the_name = f"-{layer}-" in f"-{repo}-".replace("_", "-").replace(".", "-")
        # A knowledge base called shop-lessons has lessons for shop, and is not that repo.
        if layer in other_names or (is_part_of_the_name and root != kb):
            cause = f"There are no lessons for {repo}, but there are for {layer}."
            way_out = f'put "{remote}" = "{layer}" under [repos] in {SETTINGS}'
            return f"{cause} If that is this repo, {way_out if remote else 'give it its remote'}."
    return None


def _main(remotes: Mapping[str, str]) -> str:
    return remotes.get("origin") or remotes.get("upstream") or next(iter(remotes.values()))


def _alias_for(remote: str, aliases: Mapping[str, str]) -> str | None:
    for alias in sorted(aliases, key=len, reverse=True):
        if f"/{remote}".lower().endswith(f"/{address(alias).lower()}"):
            return normal_name(aliases[alias])
    return None


def _last_part(remote: str) -> str:
    return normal_name(remote.rpartition("/")[2])


def _folder_name(root: Path) -> str:
    parent, name = os.path.split(common_folder(root))
    if name in (".git", ".bare"):
        return normal_name(os.path.basename(parent))
    return normal_name(name.removesuffix(".git"))
