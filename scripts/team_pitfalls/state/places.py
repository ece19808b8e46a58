"""Every place where we keep something on this machine.

~/.local/state/team-pitfalls    each conversation's logs, and copies of uncommitted files
~/.config/team-pitfalls         what `install` has recorded
~/.local/share/team-pitfalls    the user's own lessons, and clones of teams' lessons
~/.cache/team-pitfalls          the releases that a launcher has installed
.git/pitfalls                   what belongs to one clone, and no commit may change
.pitfalls                       a team's knowledge base's cache and logs
"""

import os
from collections.abc import Iterable

from team_pitfalls.base.names import IN_PROJECT, STATE, TOOL
from team_pitfalls.base.system import resolve_real_path
from team_pitfalls.git.folders import common_folder, git_folder, project_root
from team_pitfalls.state.folder import State

Folder = str | os.PathLike[str]

# The kinds of knowledge base.
PROJECT = "project"
TEAM = "team"
PERSONAL = "personal"


def get_user_state() -> State:
    return State(_get_user_folder("XDG_STATE_HOME", "~/.local/state"))


def get_config_folder() -> str:
    return _get_user_folder("XDG_CONFIG_HOME", "~/.config")


def get_data_folder() -> str:
    return _get_user_folder("XDG_DATA_HOME", "~/.local/share")


def get_releases_folder() -> str:
    return _get_user_folder("XDG_CACHE_HOME", "~/.cache")


def get_personal_kb_path() -> str:
    """Return the path of the user's own knowledge base, whether or not it exists."""
    return resolve_real_path(f"{get_data_folder()}/personal")


def get_worktree_folder(root: Folder) -> str:
    """Return our folder in the Git folder of one worktree."""
    return f"{git_folder(root)}/pitfalls"


def get_clone_folder(root: Folder) -> str:
    """Return our folder in the Git folder that all worktrees of a clone share."""
    return f"{common_folder(root)}/pitfalls"


def get_kb_state(kb: Folder) -> State:
    """Return the folder of a knowledge base's cache and logs.

    For a project's knowledge base it is in Git's own folder, where no commit can put anything.
    """
    if classify_kb(kb) == PROJECT:
        return State(f"{get_worktree_folder(os.path.dirname(kb))}/state")
    return State(os.path.join(kb, STATE))


def classify_kb(kb: Folder) -> str:
    """Return PROJECT, PERSONAL or TEAM, going by the location of a knowledge base."""
    root, name = os.path.split(kb)
    if name == IN_PROJECT and os.path.exists(f"{root}/.git") and not os.path.exists(f"{kb}/.git"):
        return PROJECT
    if name == PERSONAL and os.fspath(kb) == get_personal_kb_path():
        return PERSONAL
    return TEAM


def list_state_folders(project: Folder | None, kbs: Iterable[Folder]) -> list[str]:
    """List the folders whose files decide what is enforced in a project."""
    folders = [get_config_folder(), get_user_state().folder]
    roots = [project]
    for kb in kbs:
        folders.append(get_kb_state(kb).folder)
        roots.append(project_root(kb))
    for root in filter(None, roots):
        folders += [get_worktree_folder(root), get_clone_folder(root)]
    return folders


def _get_user_folder(variable: str, default: str) -> str:
    # platformdirs would add 15 ms to every hook.
    return os.path.join(os.environ.get(variable) or os.path.expanduser(default), TOOL)
