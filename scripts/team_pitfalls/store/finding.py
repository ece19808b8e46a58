"""Finding the knowledge bases, and the state that belongs to each."""

import os
from collections.abc import Iterator

from team_pitfalls.base.disk import read_or_empty, upwards
from team_pitfalls.base.names import IN_PROJECT, REFERENCES, STATE
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.state import State
from team_pitfalls.base.system import is_same_path, real_path
from team_pitfalls.git.folders import git_folder, project_root
from team_pitfalls.store.record import recorded_for

PROJECT = "project"
TEAM = "team"
PERSONAL = "personal"

NO_KB = "no-kb"
_WAY_OUT = "Make one in a project with `pitfalls init`, or name one with --kb DIR or $PITFALLS_KB."


def find_kbs(given: str | None, cwd: str) -> dict[str, str]:
    """The folder of each knowledge base that there is: the project's, the team's, the user's own.

    `given` stands for all three, and $PITFALLS_KB for the first two.
    """
    named = given or os.environ.get("PITFALLS_KB")
    found = {}
    if named:
        folder = _require_kb(named)
        found[kind_of_kb(folder)] = folder
    else:
        if own := project_kb(project_root(cwd)):
            found[PROJECT] = own
        if team := _find_team(cwd, has_own=bool(own)):
            found[TEAM] = team
    if not given and is_kb(personal := personal_kb()):
        found[PERSONAL] = personal
    return found


def no_kb(cwd: str) -> Refusal:
    """The refusal for a command that needs a knowledge base, where there is none."""
    message = why_left_out(project_root(cwd)) or f"No knowledge base was found. {_WAY_OUT}"
    return Refusal(NO_KB, message)


def why_left_out(root: str | os.PathLike[str] | None) -> str:
    """What to tell a user whose sparse checkout lacks the project's lessons, if it does."""
    is_sparse = root and os.path.exists(f"{git_folder(root)}/info/sparse-checkout")
    if not root or not is_sparse or project_kb(root):
        return ""
    from team_pitfalls.git.run import git_answer  # starts Git

    if not git_answer(os.fspath(root), "ls-files", "--", f"{IN_PROJECT}/{REFERENCES}"):
        return ""
    cause = f"This sparse checkout leaves out {IN_PROJECT}/, so team-pitfalls has no lessons here."
    return f"{cause} Run: git sparse-checkout add {IN_PROJECT}"


def kind_of_kb(kb: str | os.PathLike[str]) -> str:
    """Whose a knowledge base is, going by where it lies."""
    root, name = os.path.split(kb)
    if name == IN_PROJECT and os.path.exists(f"{root}/.git") and not os.path.exists(f"{kb}/.git"):
        return PROJECT
    return PERSONAL if name == PERSONAL and os.fspath(kb) == personal_kb() else TEAM


def main_of(kbs: dict[str, str]) -> str:
    """The kind of the knowledge base that keeps the logs: the team's, if there is one."""
    return TEAM if TEAM in kbs else next(iter(kbs))


def project_kb(root: str | os.PathLike[str] | None) -> str | None:
    """A project's own knowledge base. It arrives with a clone, so no link in it is followed."""
    folder = os.path.join(root or "", IN_PROJECT)
    if root and os.path.isdir(f"{folder}/{REFERENCES}") and not os.path.islink(folder):
        return folder if kind_of_kb(folder) == PROJECT else None
    return None


def personal_kb() -> str:
    """Where the user's own knowledge base is, or would be."""
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    return real_path(f"{data}/team-pitfalls/personal")


def kb_of_hooks(cwd: str) -> str | None:
    """The recorded knowledge base, where the tool's own checkout would be taken for the team's.

    People set up and upgrade from that checkout, and do not mean to switch to its lessons.
    """
    around = kb_around(cwd)
    if around and is_the_tools_checkout(around) and not os.environ.get("PITFALLS_KB"):
        return recorded_for(cwd)
    return None


def is_the_tools_checkout(folder: str | os.PathLike[str]) -> bool:
    """Whether a folder is a clone of this tool."""
    return os.path.isdir(f"{folder}/scripts/team_pitfalls")


def is_kb(folder: str | os.PathLike[str]) -> bool:
    """Whether a folder has the shape of a knowledge base."""
    return os.path.isfile(f"{folder}/SKILL.md") and os.path.isdir(f"{folder}/{REFERENCES}")


def state_of(kb: str | os.PathLike[str]) -> State:
    """A knowledge base's cache and logs. A project's lie where no commit can put anything."""
    if kind_of_kb(kb) == PROJECT:
        return State(f"{git_folder(os.path.dirname(kb))}/pitfalls/state")
    return State(os.path.join(kb, STATE))


def refuse_a_link(kb: str | os.PathLike[str], path: str) -> None:
    """Raise OSError for a path in a project's knowledge base that leads through a link."""
    file = f"{kb}/{path}"
    is_a_projects = os.path.basename(kb) == IN_PROJECT and kind_of_kb(kb) == PROJECT
    if is_a_projects and not is_same_path(real_path(file), file):
        raise OSError(0, f"it is a link, and none in {IN_PROJECT} is followed", file)


def kb_around(cwd: str) -> str | None:
    """The knowledge base that a folder is in."""
    for folder in upwards(cwd):
        if is_kb(folder) and _is_ours(folder):
            return folder
    return None


def _find_team(cwd: str, has_own: bool) -> str | None:
    for folder in _places_for_the_team(cwd, has_own):
        # One project's lessons serve another that has none, if the user has recorded them so.
        if folder and (not has_own or kind_of_kb(real_path(folder)) == TEAM):
            return _require_kb(folder)
    return None


def _places_for_the_team(cwd: str, has_own: bool) -> Iterator[str | None]:
    yield kb_around(cwd)
    yield recorded_for(cwd)
    checked_out = f"{project_root(cwd)}/{IN_PROJECT}"
    if os.path.exists(f"{checked_out}/.git") and is_kb(checked_out):
        yield checked_out  # a repository of its own, as CI checks one out
    if not has_own:
        yield os.environ.get("PITFALLS_FALLBACK_KB")  # the launcher's own


def _require_kb(given: str) -> str:
    folder = real_path(os.path.expanduser(given))
    if not is_kb(folder):
        cause = f"{folder} is not a knowledge base: it lacks SKILL.md or references/."
        raise Refusal(NO_KB, f"{cause} {_WAY_OUT}")
    return folder


def _is_ours(folder: str) -> bool:
    # Other skills have the same shape, and must not have lessons filed in them.
    names = "SKILL.md", f"{REFERENCES}/INDEX.md"
    return any("team-pitfalls" in read_or_empty(f"{folder}/{name}") for name in names)
