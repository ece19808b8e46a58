"""Lessons that name a file, a make target or a package script that is gone."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base import globs
from team_pitfalls.base.json_object import Json
from team_pitfalls.git.changes import merge_base
from team_pitfalls.git.facts import commit_at, is_ignored
from team_pitfalls.git.run import git_paths, git_text
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.reflect.inventory import DEFINING_FILES, Inventory, Rename, find_rename
from team_pitfalls.reflect.mentions import Name, Need, find_mentions, rename_in_lesson
from team_pitfalls.reflect.update_command import start_update, write_update
from team_pitfalls.store.finding import PROJECT
from team_pitfalls.store.view import View

_WITH_GLOBS = {"GIT_LITERAL_PATHSPECS": "0"}
_MAX_RENAMES = 10  # of one thing, one after another


class Stale(NamedTuple):
    """`command` mends the lesson, as far as the new names are known."""

    lesson: Lesson
    name: Name
    new_name: str | None
    command: str

    def to_json(self) -> Json:
        return {
            "key": self.lesson.key,
            "kind": self.name.kind,
            "name": self.name.text,
            "new_name": self.new_name,
            "command": self.command,
        }


def list_own_lessons(view: View) -> list[Lesson]:
    """The lessons that are about this very project. A general one of the team's is about none."""
    return [lesson for lesson in view.in_force if lesson.repo or lesson.stored_in == PROJECT]


def find_stale_by_branch(lessons: Sequence[Lesson], project: Path, base: str) -> Iterator[Stale]:
    """What the project had where the branch left its base, and the branch no longer has."""
    old = Inventory(project, merge_base(project, base, "HEAD"))
    new = Inventory(project, commit_at(project, "HEAD"))
    for lesson in lessons:
        names = list(find_mentions(lesson))
        if lesson.source and Name("path", lesson.source) not in names:
            names.append(Name("path", f"/{lesson.source}"))
        gone = [name for name in names if not new.has(name) and old.has(name)]
        yield from _report(lesson, {name: find_rename(name, old, new) for name in gone})


def find_stale(lessons: Sequence[Lesson], project: Path) -> Iterator[Stale]:
    """What the project lacks now. Its history tells a name that is gone from a mere example."""
    now = Inventory(project)
    missing = [_find_missing(lesson, now) for lesson in lessons]
    past = _Past(now, [name for names in missing for name in names])
    for lesson, names in zip(lessons, missing, strict=True):
        gone = {}
        for name, need in names.items():
            was_there, rename = past.trace(name)
            if rename or need is Need.REQUIRED or (was_there and need is Need.MENTIONED):
                gone[name] = rename
        yield from _report(lesson, gone)


def _find_missing(lesson: Lesson, now: Inventory) -> dict[Name, Need]:
    missing = {}
    for name, need in find_mentions(lesson).items():
        if now.has(name):
            continue
        # Such as `.env`, which was once committed by mistake.
        may_be_local = name.kind == "path" and need is not Need.REQUIRED
        if not (may_be_local and (".." in name.text or is_ignored(now.project, name.text))):
            missing[name] = need
    return missing


def _report(lesson: Lesson, gone: dict[Name, Rename | None]) -> Iterator[Stale]:
    mended = lesson
    for old, new in dict.fromkeys(filter(None, gone.values())):
        mended = rename_in_lesson(mended, old, new)
    told = set()
    for name, rename in gone.items():
        if (rename or str(name)) in told:
            continue
        told.add(rename or str(name))
        if rename and mended != lesson:
            new_name = name.text.lstrip("/").replace(rename.old.text, rename.new, 1)
            yield Stale(lesson, name, new_name, write_update(lesson, mended))
        else:
            yield Stale(lesson, name, None, f"{start_update(lesson)} {_guess_flag(lesson, name)}")


def _guess_flag(lesson: Lesson, name: Name) -> str:
    if name.text in lesson.paths:
        return "--path GLOB"
    if name.text in lesson.rule:
        return "--rule '…'"
    return "--unset source" if str(name) == lesson.source else "…"


class _Past:
    """When a project lost some things."""

    def __init__(self, now: Inventory, names: Sequence[Name]) -> None:
        self._now = now
        self._project = now.project
        self._head = commit_at(self._project, "HEAD")
        self._inventories: dict[str | None, Inventory] = {None: now}
        self._deletions: dict[str, str] = {}  # the last commit that deleted each path
        self._searched: set[str] = set()
        self._search_deletions([name.text for name in names if name.kind == "path"])

    def trace(self, name: Name) -> tuple[bool, Rename | None]:
        """Whether the project once had it, and the name that it has now."""
        whole: Rename | None = None
        for _ in range(_MAX_RENAMES):
            loss = self._find_loss(name)
            step = loss and find_rename(name, *loss)
            if not step:
                return bool(loss or whole), None
            whole = Rename(whole.old if whole else step.old, step.new)
            name = name._replace(text=name.text.replace(step.old.text, step.new, 1))
            if self._now.has(name):
                return True, whole
        return True, None

    def _find_loss(self, name: Name) -> tuple[Inventory, Inventory] | None:
        """The last state that had it, and the next."""
        if not self._head:
            return None
        if self._at(self._head).has(name):
            return self._at(self._head), self._now
        commit = self._find_last_removal(name)
        parent = commit and commit_at(self._project, f"{commit}^")
        if parent and self._at(parent).has(name):
            return self._at(parent), self._at(commit)
        return None

    def _find_last_removal(self, name: Name) -> str | None:
        if name.kind == "path":
            self._search_deletions([name.text])
            matching = (path for path in self._deletions if globs.matches([name.text], path))
            return self._deletions.get(next(matching, ""))
        # A name is only letters, digits, colons and hyphens, so it is its own regex.
        line = f"^([^:#]* )?{name.text}( [^:]*)?:" if name.kind == "target" else f'"{name.text}" *:'
        files = [f":(glob)**/{file}" for file in DEFINING_FILES[name.kind]]
        search = "log", "-1", "--no-show-signature", "--format=%H", f"-G{line}", "--", *files
        return git_text(self._project, *search, env=_WITH_GLOBS)

    def _search_deletions(self, patterns: Sequence[str]) -> None:
        """One walk of the history serves all the paths, since it is slow in a large project."""
        new = [glob for glob in dict.fromkeys(patterns) if glob not in self._searched]
        self._searched.update(new)
        if not new or not self._head:
            return
        endings = {os.path.splitext(path)[1] for path in self._now.files}
        pathspecs = [spec for glob in new for spec in _make_pathspecs(glob, endings)]
        flags = "--no-show-signature", "--no-renames", "--diff-filter=D", "--name-only"
        commit = ""
        for field in git_paths(
            self._project, "log", *flags, "--format=/%H", "--", *pathspecs, env=_WITH_GLOBS
        ):
            if field.startswith("/"):
                commit = field[1:]
            else:
                self._deletions.setdefault(field.removeprefix("\n"), commit)

    def _at(self, commit: str | None) -> Inventory:
        return self._inventories.setdefault(commit, Inventory(self._project, commit))


def _make_pathspecs(glob: str, endings: set[str]) -> list[str]:
    """A bare name may be in any folder. That is a slow search, so `os.path` does not get it."""
    plain = glob.strip("/") or "."
    is_bare = "/" not in glob.rstrip("/")
    anywhere = is_bare and re.search(r"\w", plain) and os.path.splitext(plain)[1] in endings
    start = "**/" if anywhere else ""
    return [f":(glob){start}{plain}", f":(glob){start}{plain}/**"]
