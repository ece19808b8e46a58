"""Lessons that name a file, a make target or a package script that is gone."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base import globs
from team_pitfalls.base.json_object import Json
from team_pitfalls.git.changes import find_merge_base
from team_pitfalls.git.facts import is_ignored, resolve_commit
from team_pitfalls.git.run import git_paths, git_text
from team_pitfalls.knowledge.stale.inventory import DEFINING_FILES, Inventory, Rename, find_rename
from team_pitfalls.knowledge.stale.mentions import Name, Need, find_mentions, rename_in_lesson
from team_pitfalls.knowledge.stale.update_command import format_update_command, format_update_prefix
from team_pitfalls.lessons.lesson import Lesson

_WITH_GLOBS = {"GIT_LITERAL_PATHSPECS": "0"}
_MAX_RENAMES = 10  # the longest chain of renames that is followed


class Stale(NamedTuple):
    """A name in a lesson that is gone. `command` fixes the lesson, if the new name is known."""

    lesson: Lesson
    name: Name
    new_name: str | None
    command: str

    @property
    def fate(self) -> str:
        return f"is now {self.new_name}" if self.new_name else "does not exist"

    def to_json(self) -> Json:
        return {
            "key": self.lesson.key,
            "kind": self.name.kind,
            "name": self.name.text,
            "new_name": self.new_name,
            "command": self.command,
        }


def find_stale_by_branch(lessons: Sequence[Lesson], project: Path, base: str) -> Iterator[Stale]:
    """Find names in lessons that the project had at the merge base, and that HEAD lacks."""
    old = Inventory(project, find_merge_base(project, base, "HEAD"))
    new = Inventory(project, resolve_commit(project, "HEAD"))
    for lesson in lessons:
        names = list(find_mentions(lesson))
        if lesson.source and Name("path", lesson.source) not in names:
            names.append(Name("path", f"/{lesson.source}"))
        gone = [name for name in names if not new.has(name) and old.has(name)]
        yield from _report_stale(lesson, {name: find_rename(name, old, new) for name in gone})


def find_stale(
    lessons: Sequence[Lesson], current: Inventory, only_lost: bool = False
) -> Iterator[Stale]:
    """Find names that the project lacks now. Git's history tells a removed one from an example.

    With `only_lost`, a name that a lesson needs counts only if the project once had it.
    """
    missing_per_lesson = [_find_missing(lesson, current) for lesson in lessons]
    all_missing: list[Name] = []
    for missing in missing_per_lesson:
        all_missing.extend(missing)
    if not all_missing:
        return
    history = _RemovalHistory(current, all_missing)

    for lesson, missing in zip(lessons, missing_per_lesson, strict=True):
        gone = {}
        for name, need in missing.items():
            once_existed, rename = history.trace(name)
            is_lost = once_existed and need is not Need.FORBIDDEN
            if rename or is_lost or (need is Need.REQUIRED and not only_lost):
                gone[name] = rename
        yield from _report_stale(lesson, gone)


def _find_missing(lesson: Lesson, current: Inventory) -> dict[Name, Need]:
    missing = {}
    for name, need in find_mentions(lesson).items():
        if current.has(name):
            continue
        # A local file such as `.env` is not stale, even if it was once committed by mistake.
        may_be_local = name.kind == "path" and need is not Need.REQUIRED
        if may_be_local and (".." in name.text or is_ignored(current.project, name.text)):
            continue
        missing[name] = need
    return missing


def _report_stale(lesson: Lesson, gone: dict[Name, Rename | None]) -> Iterator[Stale]:
    updated = lesson
    for old, new in dict.fromkeys(filter(None, gone.values())):
        updated = rename_in_lesson(updated, old, new)
    reported = set()
    for name, rename in gone.items():
        change = rename or str(name)  # Several names may share one rename, as of their folder.
        if change in reported:
            continue
        reported.add(change)
        if rename and updated != lesson:
            new_name = name.text.lstrip("/").replace(rename.old.text, rename.new, 1)
            yield Stale(lesson, name, new_name, format_update_command(lesson, updated))
        else:
            yield Stale(
                lesson, name, None, f"{format_update_prefix(lesson)} {_guess_flag(lesson, name)}"
            )


def _guess_flag(lesson: Lesson, name: Name) -> str:
    if name.text in lesson.paths:
        return "--path GLOB"
    if name.text in lesson.rule:
        return "--rule '…'"
    return "--unset source" if str(name) == lesson.source else "…"


class _RemovalHistory:
    """Looks up in Git's history when a name was removed, and what it was renamed to."""

    def __init__(self, current: Inventory, names: Sequence[Name]) -> None:
        self._current = current
        self._project = current.project
        self._head = resolve_commit(self._project, "HEAD")
        self._inventories: dict[str | None, Inventory] = {None: current}
        self._deletions: dict[str, str] = {}  # the last commit that deleted each path
        self._searched: set[str] = set()
        self._search_deletions([name.text for name in names if name.kind == "path"])

    def trace(self, name: Name) -> tuple[bool, Rename | None]:
        """Return whether the project once had a name, and its rename if there is one.

        Renames are chained: if `a.py` became `b.py` and then `c.py`, the new name is `c.py`.
        """
        overall: Rename | None = None
        for _ in range(_MAX_RENAMES):
            loss = self._find_loss(name)
            step = loss and find_rename(name, *loss)
            if not step:
                return bool(loss or overall), None
            overall = Rename(overall.old if overall else step.old, step.new)
            name = name._replace(text=name.text.replace(step.old.text, step.new, 1))
            if self._current.has(name):
                return True, overall
        return True, None

    def _find_loss(self, name: Name) -> tuple[Inventory, Inventory] | None:
        """Return the last state of the project that had the name, and the state after it."""
        if not self._head:
            return None
        if self._get_inventory(self._head).has(name):
            return self._get_inventory(self._head), self._current
        commit = self._find_last_removal(name)
        parent = commit and resolve_commit(self._project, f"{commit}^")
        if parent and self._get_inventory(parent).has(name):
            return self._get_inventory(parent), self._get_inventory(commit)
        return None

    def _find_last_removal(self, name: Name) -> str | None:
        if name.kind == "path":
            self._search_deletions([name.text])
            for path, commit in self._deletions.items():
                if globs.matches([name.text], path):
                    return commit
            return None
        # A name is only letters, digits, colons and hyphens, so it is its own regex.
        line = f"^([^:#]* )?{name.text}( [^:]*)?:" if name.kind == "target" else f'"{name.text}" *:'
        files = [f":(glob)**/{file}" for file in DEFINING_FILES[name.kind]]
        search = "log", "-1", "--no-show-signature", "--format=%H", f"-G{line}", "--", *files
        return git_text(self._project, *search, env=_WITH_GLOBS)

    def _search_deletions(self, patterns: Sequence[str]) -> None:
        """One walk of the history serves all the paths, since it is slow in a large project."""
        new_globs = [glob for glob in dict.fromkeys(patterns) if glob not in self._searched]
        self._searched.update(new_globs)
        if not new_globs or not self._head:
            return
        extensions = {os.path.splitext(path)[1] for path in self._current.files}
        pathspecs = []
        for glob in new_globs:
            pathspecs += _make_pathspecs(glob, extensions)
        flags = "--no-show-signature", "--no-renames", "--diff-filter=D", "--name-only"
        commit = ""
        arguments = "log", *flags, "--format=/%H", "--", *pathspecs
        for field in git_paths(self._project, *arguments, env=_WITH_GLOBS):
            if field.startswith("/"):
                commit = field[1:]
            else:
                self._deletions.setdefault(field.removeprefix("\n"), commit)

    def _get_inventory(self, commit: str | None) -> Inventory:
        return self._inventories.setdefault(commit, Inventory(self._project, commit))


def _make_pathspecs(glob: str, extensions: set[str]) -> list[str]:
    """Turn a glob into Git pathspecs.

    A bare name may be in any folder. That search is slow, so it is made only for a name with an
    extension that the project uses, and not for a word such as `os.path`.
    """
    plain = glob.strip("/") or "."
    is_bare = "/" not in glob.rstrip("/")
    anywhere = is_bare and re.search(r"\w", plain) and os.path.splitext(plain)[1] in extensions
    start = "**/" if anywhere else ""
    return [f":(glob){start}{plain}", f":(glob){start}{plain}/**"]
