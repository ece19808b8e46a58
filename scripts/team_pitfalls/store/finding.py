"""Finding the knowledge base, and the state that belongs to it."""

import json
import os

from team_pitfalls.base.disk import read_or_empty, upwards
from team_pitfalls.base.names import REFERENCES, STATE
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.state import State
from team_pitfalls.git.folders import common_folder, project_root

DEFAULT = "default"  # in the record, stands for every project that is not listed


def find_kb(given: str | None, cwd: str) -> str:
    """The knowledge base: named, or around `cwd`, or recorded, or the launcher's own."""
    found = (
        given
        or os.environ.get("PITFALLS_KB")
        or _kb_around(cwd)
        or recorded_for(cwd)
        or os.environ.get("PITFALLS_FALLBACK_KB")
    )
    way_out = "Name one with --kb DIR or $PITFALLS_KB, or make one with: pitfalls init DIR"
    if not found:
        raise Refusal("no-kb", f"No knowledge base was found. {way_out}")
    found = os.path.realpath(os.path.expanduser(found))
    if not is_kb(found):
        cause = f"{found} is not a knowledge base: it lacks SKILL.md or references/."
        raise Refusal("no-kb", f"{cause} {way_out}")
    return found


def kb_of_hooks(cwd: str) -> str | None:
    """The recorded knowledge base, where the tool's own checkout would be taken for the team's.

    People set up and upgrade from that checkout, and do not mean to switch to its lessons.
    """
    around = _kb_around(cwd)
    in_checkout = around and os.path.isdir(f"{around}/scripts/team_pitfalls")
    if in_checkout and not os.environ.get("PITFALLS_KB"):
        return recorded_for(cwd)
    return None


def is_kb(folder: str | os.PathLike[str]) -> bool:
    """Whether a folder has the shape of a knowledge base."""
    return os.path.isfile(f"{folder}/SKILL.md") and os.path.isdir(f"{folder}/{REFERENCES}")


def state_of(kb: str | os.PathLike[str]) -> State:
    """A knowledge base's cache and logs."""
    return State(os.path.join(kb, STATE))


def record_file() -> str:
    """Where `install` records knowledge bases: one for each project, and a default."""
    config = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return os.path.join(config, "team-pitfalls", "knowledge-bases.json")


def recorded() -> dict[str, str]:
    """The recorded knowledge bases, by a project's common Git folder."""
    try:
        return dict(json.loads(read_or_empty(record_file()) or "{}"))
    except (ValueError, TypeError):
        way_out = "Delete it, then run: pitfalls install --kb DIR"
        raise Refusal("no-kb", f"{record_file()} is damaged. {way_out}") from None


def recorded_for(cwd: str) -> str | None:
    """The knowledge base that `install` recorded for a folder."""
    known = recorded()
    root = project_root(cwd)
    own = known.get(common_folder(root)) if root else None
    return own or known.get(DEFAULT)


def _kb_around(cwd: str) -> str | None:
    for folder in upwards(cwd):
        if is_kb(folder) and _is_ours(folder):
            return folder
    return None


def _is_ours(folder: str) -> bool:
    # Other skills have the same shape, and must not have lessons filed in them.
    names = "SKILL.md", f"{REFERENCES}/INDEX.md"
    return any("team-pitfalls" in read_or_empty(f"{folder}/{name}") for name in names)
