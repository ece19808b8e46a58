"""Finding the project and the knowledge base. Every hook runs this, so it imports little."""

import json
import os
from collections.abc import Iterator

from team_pitfalls.base.refusal import Refusal

REFERENCES = "references"
SETTINGS = "pitfalls.toml"
HANDOFF = "SESSION-HANDOFF.md"
HANDOFF_KEY = "handoff.constraint"  # the key under which its constraints are enforced
REFLECTING = "PITFALLS_REFLECTING"  # set for a model's command, so that hooks keep still


def project_root(start: str) -> str | None:
    """The root of the Git worktree that holds a path."""
    for folder in _upwards(start):
        git = os.path.join(folder, ".git")
        if os.path.isfile(git) or os.path.exists(os.path.join(git, "HEAD")):
            return folder
    return None


def git_dirs(root: str) -> tuple[str, str]:
    """A worktree's own Git folder, and the one that it shares with the others."""
    own = os.path.join(root, ".git")
    if os.path.isfile(own):
        own = os.path.join(root, read_or_empty(own).removeprefix("gitdir:").strip())
    common = os.path.join(own, read_or_empty(os.path.join(own, "commondir")).strip())
    return os.path.normpath(own), os.path.normpath(common)


def find_kb(given: str | None, cwd: str) -> str:
    """The knowledge base: named, or around `cwd`, or recorded, or the launcher's own."""
    found = (
        given
        or os.environ.get("PITFALLS_KB")
        or next(filter(_is_ours, _upwards(cwd)), None)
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
    around = next(filter(_is_ours, _upwards(cwd)), None)
    in_checkout = around and os.path.isdir(f"{around}/scripts/team_pitfalls")
    return recorded_for(cwd) if in_checkout and not os.environ.get("PITFALLS_KB") else None


def is_kb(folder: str) -> bool:
    """Whether a folder has the shape of a knowledge base."""
    return os.path.isfile(f"{folder}/SKILL.md") and os.path.isdir(f"{folder}/{REFERENCES}")


def record_file() -> str:
    """Where `install` records knowledge bases: one for each project, and a default."""
    config = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return os.path.join(config, "team-pitfalls", "knowledge-bases.json")


def recorded() -> dict[str, str]:
    """The recorded knowledge bases, by a project's common Git folder or "default"."""
    try:
        return dict(json.loads(read_or_empty(record_file()) or "{}"))
    except (ValueError, TypeError):
        way_out = "Delete it, then run: pitfalls install --kb DIR"
        raise Refusal("no-kb", f"{record_file()} is damaged. {way_out}") from None


def shipped(name: str) -> str:
    """The path of SKILL.md or a template: inside the package in a wheel, else in the checkout."""
    package = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
    packed = os.path.isdir(os.path.join(package, "templates"))
    return os.path.normpath(os.path.join(package, "" if packed else "../..", name))


def read_or_empty(path: str) -> str:
    """The text of a small file of ours or Git's, which may be absent."""
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def recorded_for(cwd: str) -> str | None:
    """The knowledge base that `install` recorded for a folder."""
    known, root = recorded(), project_root(cwd)
    return known.get(git_dirs(root)[1] if root else "default") or known.get("default")


def _is_ours(folder: str) -> bool:
    # Other skills have the same shape, and must not have lessons filed in them.
    names = "SKILL.md", f"{REFERENCES}/INDEX.md"
    return is_kb(folder) and any(
        "team-pitfalls" in read_or_empty(f"{folder}/{name}") for name in names
    )


def _upwards(start: str) -> Iterator[str]:
    folder = os.path.realpath(start)
    yield folder
    while folder != (folder := os.path.dirname(folder)):
        yield folder
