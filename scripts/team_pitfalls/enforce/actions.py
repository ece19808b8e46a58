"""Turning what happens in a project into the action that checks look at."""

import glob
import os
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.edit import Edit
from team_pitfalls.checks.action import READ, Action, ToolUse
from team_pitfalls.enforce.messages import message_of
from team_pitfalls.enforce.surroundings import InProject, is_a_lesson_file
from team_pitfalls.git.file_change import FileChange, added_between
from team_pitfalls.shell.arguments import read_arguments
from team_pitfalls.shell.command import UNKNOWN, Command, Write
from team_pitfalls.shell.script import Script
from team_pitfalls.store.scope import Scope, is_in_projects_lessons

MAX_MATCHES = 1000  # of one wildcard


class EditedFiles:
    """The files that a tool call changes. After the fact, what they held before is not known."""

    def __init__(self, scope: Scope, after_the_fact: bool = False) -> None:
        self._scope = scope
        self._after_the_fact = after_the_fact
        self._texts: dict[str, tuple[str, str]] = {}  # before and after, by path
        self._deleted: set[str] = set()
        self._created: set[str] = set()

    def edit(self, file: str | Path, edit: Edit | None) -> None:
        """Take in a change. Through a link, it is one to both names."""
        full = self._scope.cwd / file
        names = [self._scope.relative(full)]
        if edit and full.is_symlink():
            names.append(self._scope.relative(full.resolve()))
        for name in names:
            if self._after_the_fact or not os.path.lexists(full):
                self._created.add(name)
            before, after = self._texts.get(name, ("", ""))
            if edit and not before and not after:
                before = after = self._text_before(full, edit)
            if edit and name in self._deleted:
                self._deleted.remove(name)
                after = ""
            self._texts[name] = before, edit.applied_to(after) if edit else after

    def write(self, write: Write) -> None:
        """Take in what a shell line does."""
        for name in _expanded(write.path, self._scope):
            if write.source is None:
                self.edit(name, write.edit)
            else:
                for source in _expanded(write.source, self._scope):
                    self._copy(source, name, write.copies)
            if write.whole_folder:  # it is deleted, or moved away
                self._created.discard(self._scope.relative(name))
            if write.whole_folder and os.path.isfile(name):
                self._deleted.add(self._scope.relative(name))
            elif write.whole_folder:
                self._whole_folder(name)

    def changes(self) -> list[FileChange]:
        changes = []
        for path, (before, after) in self._texts.items():
            is_created = path in self._created
            changes.append(
                FileChange(path, added_between(before, after), is_created, after.__str__)
            )
        return changes

    def _copy(self, source: str, target: str, copies: bool) -> None:
        if os.path.isdir(target) or target.endswith("/"):
            target = os.path.join(target, os.path.basename(source.rstrip("/")))
        text = _text_of(Path(source)) if copies else ""
        self.edit(target, Edit(content=text) if text else None)
        if os.path.isdir(source):
            self._texts.setdefault(f"{self._scope.relative(target)}/", ("", ""))
            for file in islice(Path(source).rglob("*"), MAX_MATCHES):
                if file.is_file():
                    self.edit(Path(target, file.relative_to(source)), None)

    def _whole_folder(self, folder: str) -> None:
        path = self._scope.relative(folder)
        inside = [f"{path}/"]
        if os.path.isdir(folder) and self._scope.project and not path.startswith("/"):
            from team_pitfalls.git.facts import tracked_under  # starts Git

            inside += tracked_under(self._scope.project, path)
        for name in inside:
            self._texts.setdefault(name, ("", ""))

    def _text_before(self, file: Path, edit: Edit) -> str:
        if self._after_the_fact:
            return ""
        return _text_of(file) if edit.old is None else edit.old


def shell_action(
    scope: Scope, script: Script, commands: Sequence[Command], after_the_fact: bool = False
) -> Action:
    """What a line reads and writes, lessons too, and some or all of its commands."""
    files = EditedFiles(scope, after_the_fact)
    for write in script.writes:
        files.write(write)
    messages = filter(None, (message_of(command, scope.project) for command in commands))
    return Action(
        commands,
        files.changes(),
        list(messages),
        reads_in([path for typed in script.reads for path in _expanded(typed, scope)], scope),
        InProject(scope, script),
        ends_branch=any(map(_pushes, commands)),
    )


def file_action(scope: Scope, changes: Iterable[FileChange]) -> Action:
    """Changes to a project's files."""
    return Action(changes=checked_changes(scope, changes), around=InProject(scope))


def checked_changes(scope: Scope, changes: Iterable[FileChange]) -> list[FileChange]:
    """Lessons quote what they forbid, so their text is not checked; a project's own, not at all."""
    work = [each for each in changes if not is_in_projects_lessons(each.path)]
    return [
        each._replace(added=()) if is_a_lesson_file(each.path, scope) else each for each in work
    ]


def reads_in(paths: Iterable[str], scope: Scope) -> list[ToolUse]:
    """The reads of some files. Through a link, it is one of both names."""
    names = []
    for path in paths:
        names += [scope.relative(path), scope.relative((scope.cwd / path).resolve())]
    return [ToolUse(READ, name) for name in dict.fromkeys(names)]


def _pushes(command: Command) -> bool:
    arguments = read_arguments(command.words)
    return (
        arguments.name == "git push" and not arguments.previews and not arguments.has("-d --delete")
    )


def _expanded(path: str, scope: Scope) -> list[str]:
    spelled = os.path.join(scope.cwd, os.path.expanduser(path.replace(UNKNOWN, "*")))
    if UNKNOWN in path:
        return [spelled]
    # Only the line's own wildcards count, and not such a character in the project's path.
    root = str(scope.project or scope.cwd)
    pattern = spelled.replace(root, glob.escape(root), 1)
    return list(islice(glob.iglob(pattern), MAX_MATCHES)) or [spelled]


def _text_of(file: Path) -> str:
    text = read_or_empty(file) if os.path.isfile(file) else ""
    return "" if "\0" in text else text  # it is binary
