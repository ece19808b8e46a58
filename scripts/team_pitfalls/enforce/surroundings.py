"""What a check may ask about a real project. Few need Git, so each answer imports it itself."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from team_pitfalls.base.disk import is_within
from team_pitfalls.base.names import REFERENCES
from team_pitfalls.checks.action import Surroundings
from team_pitfalls.checks.evidence import LineEvidence
from team_pitfalls.git.file_change import FileChange, touched_file
from team_pitfalls.shell.arguments import read_arguments
from team_pitfalls.shell.command import UNKNOWN, Command, Words, Write
from team_pitfalls.shell.script import Script
from team_pitfalls.store.scope import Scope, is_in_projects_lessons
from team_pitfalls.store.sessions import Session
from team_pitfalls.store.work import is_work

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

    def has_passed(self, wanted: frozenset[Words], before: Command | None) -> bool:
        if self._script and before:
            return evidence_in(self._script, self._scope).holds(wanted, before)
        return all(_is_on_record(words, self._scope) for words in wanted)

    def is_unread(self, file: str) -> bool:
        exists = "*" in file or os.path.exists(f"{self._scope.project}/{file}")
        return exists and not (self._session and self._session.has_read(self._scope.project, file))

    def _read_working_branch(self) -> Sequence[FileChange]:
        from team_pitfalls.git.branch import find_branch
        from team_pitfalls.git.changes import working_tree

        project = self._scope.project
        if project is None:
            return []
        changes = find_branch(project, working_tree(project)).changes
        writes = self._script.writes if self._script else []
        return changes + [touched_file(path_of(write, self._scope)) for write in writes]


def evidence_in(script: Script, scope: Scope) -> LineEvidence:
    """What a line proves in a project, together with the passes on record there."""

    def is_edit(write: Write) -> bool:
        from team_pitfalls.git.facts import is_ignored

        path = path_of(write, scope)
        if not scope.project or not is_work(path):
            return False
        return not is_ignored(scope.project, path)

    return LineEvidence(script, scope.relative, is_edit, lambda words: _is_on_record(words, scope))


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


def _is_on_record(words: Words, scope: Scope) -> bool:
    from team_pitfalls.checks.passes import Passes

    return scope.project is None or Passes(scope.state, scope.project).has_passed(words)


def _switches_to(command: Command) -> tuple[str | None, bool]:
    """The branch that a command checks out, and whether that cannot be a file's name."""
    arguments = read_arguments(command.words)
    if arguments.name not in ("git switch", "git checkout") or arguments.has("--"):
        return None, False
    if created := arguments.values("-b -B -c -C --create --force-create --orphan"):
        return created[0], True
    return next(iter(arguments.own), None), arguments.name == "git switch"
