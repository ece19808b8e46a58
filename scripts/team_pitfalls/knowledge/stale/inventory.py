"""The files, make targets and package scripts of a project, and what became of one that is gone."""

import json
import os
import re
from collections import Counter
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base import globs
from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.git.facts import list_project_files
from team_pitfalls.git.run import git_paths, try_git
from team_pitfalls.knowledge.stale.mentions import Name

DEFINING_FILES = {
    "target": ("GNUmakefile", "makefile", "Makefile", "*.mk"),
    "script": ("package.json",),
}
_MAKE_RULE = r"(?m)^(?P<names>[^\s#=][^:=\n]*):(?!=)(?P<needs>[^#\n]*).*(?P<recipe>(?:\n\t.*)*)"


class Rename(NamedTuple):
    """An old name and its new text. For a glob, both are only its leading folders."""

    old: Name
    new: str


class Inventory:
    """What a project contains at a commit, or on disk if `commit` is None."""

    def __init__(self, project: Path, commit: str | None = None) -> None:
        self.project = project
        self.commit = commit

    def has(self, name: Name) -> bool:
        if name.kind == "path":
            return not globs.matches_none(name.text, self.files)
        if name.kind == "target" and any(map(_is_a_catch_all, self.targets)):
            return True
        return name.text in self.list_commands(name)

    def list_commands(self, name: Name) -> dict[str, str]:
        """The targets or the scripts, each with what it runs."""
        return self.targets if name.kind == "target" else self.scripts

    @cached_property
    def files(self) -> list[str]:
        if self.commit is None:
            return list_project_files(self.project)
        return git_paths(self.project, "ls-tree", "-r", "--name-only", self.commit)

    @cached_property
    def targets(self) -> dict[str, str]:
        targets: dict[str, str] = {}
        for text in self._read_all(DEFINING_FILES["target"]):
            for rule in re.finditer(_MAKE_RULE, text):
                body = " ".join((rule["needs"] + rule["recipe"]).split())
                targets |= dict.fromkeys(rule["names"].split(), body)
        return targets

    @cached_property
    def scripts(self) -> dict[str, str]:
        scripts: dict[str, str] = {}
        for text in self._read_all(DEFINING_FILES["script"]):
            with suppress(ValueError, AttributeError, TypeError):
                scripts.update(json.loads(text.removeprefix("\ufeff")).get("scripts", {}))
        return scripts

    def _read_all(self, patterns: tuple[str, ...]) -> list[str]:
        paths = [path for path in self.files if globs.matches(patterns, path)]
        if self.commit is None:
            return [read_or_empty(self.project / path) for path in paths]
        blobs = [f"{self.commit}:{path}" for path in paths]
        return [try_git(self.project, "cat-file", "blob", blob) or "" for blob in blobs]


def find_rename(name: Name, old: Inventory, new: Inventory) -> Rename | None:
    """Find the new name of something that `old` has and `new` lacks.

    A target or a script counts as renamed if exactly one added command runs the same thing.
    """
    if name.kind == "path":
        return _find_moved_path(name.text, _list_moves(new.project, old.commit, new.commit))
    before, after = old.list_commands(name), new.list_commands(name)
    added = [command for command in after if command not in before]
    same_body = [command for command in added if after[command] == before.get(name.text)]
    return Rename(name, same_body[0]) if len(same_body) == 1 else None


def _find_moved_path(glob: str, moves: dict[str, str]) -> Rename | None:
    """Where most of a glob's files went.

    For `src/db/*.py`, a move of `src/db/a.py` to `src/store/a.py` makes `src/db` into `src/store`.
    """
    prefix = globs.find_literal_prefix(glob)
    votes: Counter[str] = Counter()
    for old, new in moves.items():
        if not prefix or not globs.matches([glob], old):
            continue
        if old == prefix or old.startswith(f"{prefix}/"):
            rest = old.removeprefix(prefix)
            if new.endswith(rest) and new != rest[1:]:
                votes[new.removesuffix(rest)] += 1
        elif os.path.basename(old) == prefix:  # a bare name, of a file in some folder
            votes[os.path.basename(new)] += 1
    return Rename(Name("path", prefix), votes.most_common(1)[0][0]) if votes else None


@cache
def _list_moves(project: Path, old: str, new: str | None) -> dict[str, str]:
    """The files that Git takes for renamed, each with its new path."""
    command = ["diff-tree", "-r", old, new] if new else ["diff-index", old]
    fields = git_paths(
        project, *command, "--find-renames", "--diff-filter=R", "--name-status", "--"
    )
    return dict(zip(fields[1::3], fields[2::3], strict=True))


def _is_a_catch_all(target: str) -> bool:
    """Whether a target is a pattern rule or a variable, which could stand for any target."""
    return target == "%" or (target.startswith("$") and "/" not in target)
