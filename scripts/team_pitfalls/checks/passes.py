"""Evidence: which commands have passed, and on what content."""

import hashlib
import json
import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from team_pitfalls.base import state
from team_pitfalls.checks.action import Words
from team_pitfalls.git.run import git, git_paths
from team_pitfalls.store.finding import HANDOFF

KEPT = 100


class Passes:
    """One worktree's evidence. Commands are kept as digests, since they may hold a secret."""

    def __init__(self, kb: Path, project: Path) -> None:
        self._kb, self._project = str(kb), project
        self._name = f"evidence/{state.name_for(str(project))}.json"

    @cached_property
    def files(self) -> str:
        """The fingerprint of the files as they are now."""
        return fingerprint(self._project)

    def passed(self, words: Words) -> bool:
        """Whether a command's last run exited 0, on the files as they are now."""
        then = state.load(self._kb, self._name).get(_digest(words))
        return then is not None and then == self.files

    def record(self, commands: Iterable[Words], passed: bool) -> bool:
        """Keep the outcome of a run. False if it could not be saved."""
        outcome = {_digest(words): self.files if passed else None for words in commands}
        older = [
            pair for pair in state.load(self._kb, self._name).items() if pair[0] not in outcome
        ]
        return state.save(self._kb, self._name, json.dumps(dict(older[-KEPT:]) | outcome))


def fingerprint(root: Path) -> str:
    """A digest of every file that is not ignored, whether or not it is staged or committed.

    Git's index already has the hash of each clean file, so only the others are read.
    """
    rows = (row.split("\t", 1) for row in git_paths(root, "ls-files", "--stage"))
    hashes = {path: "" if info.startswith("160000") else info.split()[1] for info, path in rows}
    dirty = git_paths(root, "ls-files", "--modified", "--others", "--exclude-standard")
    plain = []
    for path in {*(p.rstrip("/") for p in dirty), *(p for p, sha in hashes.items() if not sha)}:
        file = root / path
        if file.is_symlink():
            target = os.fsencode(os.readlink(file))
            hashes[path] = git(root, "hash-object", "--stdin", stdin=target).decode().strip()
        elif file.is_file():
            plain.append(path)
        elif (file / ".git").exists():
            hashes[path] = fingerprint(file)
        else:
            hashes.pop(path, None)
    if plain:
        quoted = (p.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") for p in plain)
        names = os.fsencode("".join(f'"{path}"\n' for path in quoted))
        found = git(root, "hash-object", "--stdin-paths", stdin=names).decode().split()
        hashes.update(zip(plain, found, strict=True))
    hashes.pop(HANDOFF, None)  # writing down what passed must not end the evidence for it
    return _digest(f"{sha} {path}" for path, sha in sorted(hashes.items()))


def _digest(parts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:12]
