"""Working out a project's repo name, and warning if it may select no lessons or the wrong ones."""

import os
from collections.abc import Mapping
from pathlib import Path

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.names import SETTINGS, TOOL
from team_pitfalls.git.folders import common_folder, config_file
from team_pitfalls.git.urls import normalize_remote_url
from team_pitfalls.knowledge.layers.finding import is_the_tools_checkout
from team_pitfalls.knowledge.layers.listing import lesson_files, repos
from team_pitfalls.lessons.repo import normalise_repo_name
from team_pitfalls.state.folder import State, hash_to_name
from team_pitfalls.state.places import get_kb_state

# This file maps each layer to the remote of the project that first wrote to it on this machine.
_OWNERS = "owners.json"


def resolve_repo_name(root: Path, aliases: Mapping[str, str], kb: Path) -> str:
    """Return the name of the repo at `root`, which is the same from each of its worktrees."""
    name = _derive_name_from_git(root, aliases, kb)
    # The tool's own lessons are about its code, whatever a clone or a fork of it is called.
    if is_the_tools_checkout(root) and lesson_files(kb, TOOL) and not lesson_files(kb, name):
        return TOOL
    return name


def _derive_name_from_git(root: Path, aliases: Mapping[str, str], kb: Path) -> str:
    remotes = read_cached_remotes(root, get_kb_state(kb))
    if not remotes:
        return _derive_name_from_folder(root)
    if "origin" not in remotes and lesson_files(kb, _derive_name_from_folder(root)):
        return _derive_name_from_folder(root)
    remote = _pick_main_remote(remotes)
    return _find_alias(remote, aliases) or _derive_name_from_remote(remote)


def read_cached_remotes(root: Path, state: State) -> dict[str, str]:
    """Return the address of each remote. Git is asked again only when its config has changed."""
    config = read_or_empty(config_file(root))
    if "remote" not in config.lower() and "include" not in config:
        return {}

    def ask_git() -> Json:
        # Imported here because a hook usually finds the answer cached, and need not start Git.
        from team_pitfalls.git.facts import read_remote_urls

        return {name: normalize_remote_url(url) for name, url in read_remote_urls(root).items()}

    cache_name = f"cache/remotes-{hash_to_name(str(root))}.json"
    return state.remember(cache_name, config, ask_git)


def note_owner(root: Path, repo: str, kb: Path) -> None:
    """Record which remote a layer belongs to, so that another repo of that name is noticed."""
    state = get_kb_state(kb)
    owners = state.load(_OWNERS)
    remotes = read_cached_remotes(root, state)
    if remotes and repo not in owners:
        state.save(_OWNERS, owners | {repo: _pick_main_remote(remotes)})


def check_repo_name(root: Path, repo: str, aliases: Mapping[str, str], kb: Path) -> str | None:
    """Return a warning if a repo may be getting another repo's lessons, or missing its own."""
    state = get_kb_state(kb)
    remotes = read_cached_remotes(root, state)
    remote = _pick_main_remote(remotes) if remotes else None
    if remote and _find_alias(remote, aliases):
        return None

    if lesson_files(kb, repo):
        owner = state.load(_OWNERS).get(repo)
        if not remote or not owner:
            return None
        if owner.lower() in map(str.lower, remotes.values()):
            return None
        cause = f"The lessons of {repo} were recorded in {owner}, and this is {remote}."
        return (
            f'{cause} If that is another repo, put "{remote}" = "NAME" under [repos] in {SETTINGS}.'
        )

    other_names = [_derive_name_from_folder(root), *map(_derive_name_from_remote, remotes.values())]
    hyphenated_name = f"-{repo}-".replace("_", "-").replace(".", "-")
    for layer in repos(kb):
        is_part_of_the_name = f"-{layer}-" in hyphenated_name
        # A knowledge base called shop-lessons has lessons for shop, and is not that repo.
        if layer in other_names or (is_part_of_the_name and root != kb):
            cause = f"There are no lessons for {repo}, but there are for {layer}."
            if remote:
                way_out = f'put "{remote}" = "{layer}" under [repos] in {SETTINGS}'
            else:
                way_out = "give it its remote"
            return f"{cause} If that is this repo, {way_out}."
    return None


def _pick_main_remote(remotes: Mapping[str, str]) -> str:
    return remotes.get("origin") or remotes.get("upstream") or next(iter(remotes.values()))


def _find_alias(remote: str, aliases: Mapping[str, str]) -> str | None:
    """Return the name that the settings give a remote. The longest matching alias wins."""
    for alias in sorted(aliases, key=len, reverse=True):
        if f"/{remote}".lower().endswith(f"/{normalize_remote_url(alias).lower()}"):
            return normalise_repo_name(aliases[alias])
    return None


def _derive_name_from_remote(remote: str) -> str:
    return normalise_repo_name(remote.rpartition("/")[2])


def _derive_name_from_folder(root: Path) -> str:
    parent, name = os.path.split(common_folder(root))
    if name in (".git", ".bare"):
        return normalise_repo_name(os.path.basename(parent))
    return normalise_repo_name(name.removesuffix(".git"))
