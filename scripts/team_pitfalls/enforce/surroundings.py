"""What a check may ask about a real project. Few need Git, so each answer imports it itself."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from team_pitfalls.base import globs
from team_pitfalls.base.names import REFERENCES
from team_pitfalls.base.system import is_within
from team_pitfalls.checks.action import Surroundings
from team_pitfalls.checks.evidence import LineEvidence
from team_pitfalls.checks.tools import may_be_tool
from team_pitfalls.git.file_change import FileChange, touched_file
from team_pitfalls.shell.arguments import read_arguments
from team_pitfalls.shell.command import UNKNOWN, Command, Words, Write
from team_pitfalls.shell.script import Script
from team_pitfalls.store.finding import state_of
from team_pitfalls.store.scope import Scope, is_in_projects_lessons
from team_pitfalls.store.sessions import Session
from team_pitfalls.store.work import is_work

if TYPE_CHECKING:
    from team_pitfalls.checks.passes import Passes

# In CI, HEAD is detached, and these name the branch.
_BRANCH_VARIABLES = "GITHUB_HEAD_REF", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_BRANCH"

Changes = Callable[[], Sequence[FileChange]]


class InProject(Surroundings):
    """A project as it is now, with the shell line and the conversation, where there are any.

    `changes` gives the branch's, if those are not the working tree's.
    """

    def __init__(
        self,
        scope: Scope,
        script: Script | None = None,
        session: Session | None = None,
        changes: Changes | None = None,
        branch: str | None = None,
    ) -> None:
        self._scope = scope
        self._script = script
        self._session = session
        self._read_changes = changes or self._read_working_branch
        self._changes: Sequence[FileChange] | None = None
        self._branch = branch

    def branch(self, command: Command | None) -> str | None:
        from team_pitfalls.git.facts import current_branch, is_a_branch

        project = self._scope.project
        if project is None:
            return ""
        earlier = self._script.commands[: command.position] if self._script and command else []
        for each in reversed(earlier):
            name, is_sure = _switches_to(each)
            if name and (is_sure or is_a_branch(project, name)):
                return name
        if self._branch is None:
            named = filter(None, map(os.environ.get, _BRANCH_VARIABLES))
            self._branch = current_branch(project) or next(named, "")
        return self._branch

    def folder(self, command: Command) -> str:
        if UNKNOWN in command.cwd:
            return "/unknown"
        return self._scope.relative((self._scope.cwd / os.path.expanduser(command.cwd)).resolve())

    def branch_changes(self) -> Sequence[FileChange]:
        if self._changes is None:
            changes = self._read_changes()
            self._changes = [
                each for each in changes if not is_a_lesson_file(each.path, self._scope)
            ]
        return self._changes

    def has_passed(
        self, wanted: frozenset[Words], before: Command | None, files: Sequence[str]
    ) -> bool:
        if self._script and before:
            return evidence_in(self._script, self._scope, files).holds(wanted, before)
        return all(map(_passes_on_record(self._scope, files), wanted))

    def has_called(self, tool: str, before: Command | None, in_this_turn: bool) -> bool:
        calls = self._session.tools_called(in_this_turn) if self._session else []
        return any(may_be_tool(tool, called) for called in calls)

    def has_file(self, file: str) -> bool:
        return "*" in file or os.path.exists(f"{self._scope.project}/{file}")

    def has_read(self, file: str) -> bool:
        return self._session is not None and self._session.has_read(self._scope.project, file)

    def _read_working_branch(self) -> Sequence[FileChange]:
        from team_pitfalls.git.branch import find_branch
        from team_pitfalls.git.changes import working_tree

        project = self._scope.project
        if project is None:
            return []
        changes = find_branch(project, working_tree(project)).changes
        writes = self._script.writes if self._script else []
        return changes + [touched_file(path_of(write, self._scope)) for write in writes]


def evidence_in(script: Script, scope: Scope, files: Sequence[str] = ()) -> LineEvidence:
    """What a line proves in a project, with the passes on record. Globs narrow what is an edit."""

    def is_edit(write: Write) -> bool:
        from team_pitfalls.git.facts import is_ignored

        path = path_of(write, scope)
        if not scope.project or not is_work(path):
            return False
        is_a_plain_path = "*" not in path and not write.whole_folder and not write.source
        if files and is_a_plain_path and not globs.matches(files, path):
            return False
        return not is_ignored(scope.project, path)

    return LineEvidence(script, scope.relative, is_edit, _passes_on_record(scope, files))


def path_of(write: Write, scope: Scope) -> str:
    """Where a line writes, from the project's root; outside the project, in full."""
    return scope.relative(os.path.expanduser(write.path.replace(UNKNOWN, "*")))


def is_a_lesson_file(path: str, scope: Scope) -> bool:
    """Whether a change is to the lessons of a knowledge base that lies in the project."""
    return is_in_projects_lessons(path) or is_within(path, _lessons_folder(scope.kb, scope.project))


@cache
def _lessons_folder(kb: Path, project: Path | None) -> str:
    folder = kb / REFERENCES
    return str(
        folder.relative_to(project) if project and folder.is_relative_to(project) else folder
    )


def _passes_on_record(scope: Scope, files: Sequence[str]) -> Callable[[Words], bool]:
    def has_passed(words: Words) -> bool:
        return scope.project is None or _open_passes(scope.kb, scope.project).has_passed(
            words, files
        )

    return has_passed


@cache  # the files are hashed once, however many steps are asked about
def _open_passes(kb: Path, project: Path) -> "Passes":
    from team_pitfalls.checks.passes import Passes

    return Passes(state_of(kb), project)


def _switches_to(command: Command) -> tuple[str | None, bool]:
    """The branch that a command checks out, and whether that cannot be a file's name."""
    arguments = read_arguments(command.words)
    if arguments.name not in ("git switch", "git checkout") or arguments.has("--"):
        return None, False
    if created := arguments.values("-b -B -c -C --create --force-create --orphan"):
        return created[0], True
    return next(iter(arguments.own), None), arguments.name == "git switch"
