"""A digest of a working tree, by which evidence is bound to content."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from team_pitfalls.base import globs
from team_pitfalls.base.names import HANDOFF, IN_PROJECT
from team_pitfalls.git.run import git_paths, git_text
from team_pitfalls.git.status import unwatched_files

_SUBMODULE_MODE = "160000"


def fingerprint(root: Path) -> str:
    """A digest of every file that is not ignored, whether or not it is staged or committed."""
    return digest_files(hash_files(root))


def digest_files(hashes: dict[str, str], within: Sequence[str] = ()) -> str:
    """A digest of some files; with globs, of those that match."""
    paths = [path for path in sorted(hashes) if not within or globs.matches(within, path)]
    return digest(f"{hashes[path]} {path}" for path in paths)


def hash_files(root: Path, without_unstaged: bool = False) -> dict[str, str]:
    """Git's index already has the hash of each clean file, so only the others are read."""
    hashes: dict[str, str] = {}
    unsure: set[str] = set()
    for row in git_paths(root, "ls-files", "--stage"):
        info, path = row.split("\t", 1)
        mode, hashes[path], _ = info.split()
        if mode == _SUBMODULE_MODE:
            unsure.add(path)
    for path in git_paths(root, "ls-files", "--others", "--exclude-standard"):
        unsure.add(path.rstrip("/"))
    if not without_unstaged:
        unsure.update(git_paths(root, "ls-files", "--modified"), unwatched_files(root))
    for path in unsure:
        hashes.pop(path, None)
    hashes |= _hashes_on_disk(root, unsure)
    # Writing down what passed must not end the evidence for it, and neither must a lesson.
    hashes.pop(HANDOFF, None)
    return {path: hashes[path] for path in hashes if not path.startswith(f"{IN_PROJECT}/")}


def digest(parts: Iterable[str]) -> str:
    """Twelve characters that stand for some texts."""
    return hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:12]


def _hashes_on_disk(root: Path, paths: Iterable[str]) -> dict[str, str]:
    hashes = {}
    plain_files = []
    for path in paths:
        file = root / path
        if file.is_symlink():
            target = os.fsencode(os.readlink(file))
            hashes[path] = git_text(root, "hash-object", "--stdin", stdin=target)
        elif file.is_file():
            plain_files.append(path)
        elif (file / ".git").exists():
            hashes[path] = fingerprint(file)
    if plain_files:
        names = os.fsencode("".join(f"{_quoted(path)}\n" for path in plain_files))
        found = git_text(root, "hash-object", "--stdin-paths", stdin=names).split()
        hashes.update(zip(plain_files, found, strict=True))
    return hashes


def _quoted(path: str) -> str:
    escaped = path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{escaped}"'
