"""Turning what happens in a project into the action that checks look at."""

import glob
import os
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from team_pitfalls.base.disk import is_within, read_or_empty
from team_pitfalls.base.edit import Edit
from team_pitfalls.base.names import HANDOFF, REFERENCES
from team_pitfalls.checks.action import Action
from team_pitfalls.checks.evidence import LineEvidence
from team_pitfalls.enforce.messages import message_of
from team_pitfalls.git.file_change import FileChange, added_between
from team_pitfalls.shell.command import UNKNOWN, Command, Words, Write
from team_pitfalls.shell.script import Script
from team_pitfalls.store.scope import Scope

MAX_MATCHES = 1000  # of one wildcard


class EditedFiles:
    """The files that a tool call changes. After the fact, what they held before is not known."""

    def __init__(self, scope: Scope, after_the_fact: bool = False) -> None:
        self._scope = scope
        self._after_the_fact = after_the_fact
        self._texts: dict[str, tuple[str, str]] = {}  # before and after, by path
        self._deleted: set[str] = set()

    def edit(self, file: str | Path, edit: Edit | None) -> None:
        """Take in a change. Through a link, it is one to both names."""
        full = self._scope.cwd / file
        names = [self._scope.relative(full)]
        if edit and full.is_symlink():
            names.append(self._scope.relative(full.resolve()))
        for name in names:
            before, after = self._texts.get(name, ("", ""))
            if edit and not before and not after:
                before = after = self._text_before(full, edit)
            if edit and name in self._deleted:
                self._deleted.remove(name)
                after = ""
            self._texts[name] = before, edit.applied_to(after) if edit else after

    def write(self, write: Write) -> None:
        """Take in what a shell line does."""
        for name in self._expanded(write.path):
            if write.source is None:
                self.edit(name, write.edit)
            else:
                for source in self._expanded(write.source):
                    self._copy(source, name, write.copies)
            if write.whole_folder and os.path.isfile(name):
                self._deleted.add(self._scope.relative(name))
            elif write.whole_folder:
                self._whole_folder(name)

    def action(self) -> Action:
        changes = (FileChange(path, added_between(*texts)) for path, texts in self._texts.items())
        return file_action(self._scope, changes)

    def _copy(self, source: str, target: str, copies: bool) -> None:
        if os.path.isdir(target) or target.endswith("/"):
            target = os.path.join(target, os.path.basename(source.rstrip("/")))
        text = _text_of(Path(source)) if copies else ""
        self.edit(target, Edit(content=text) if text else None)
        if os.path.isdir(source):
            self._texts.setdefault(f"{self._scope.relative(target)}/", ("", ""))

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

    def _expanded(self, path: str) -> list[str]:
        spelled = os.path.join(self._scope.cwd, os.path.expanduser(path.replace(UNKNOWN, "*")))
        if UNKNOWN in path:
            return [spelled]
        # Only the line's own wildcards count, and not such a character in the project's path.
        root = str(self._scope.project or self._scope.cwd)
        pattern = spelled.replace(root, glob.escape(root), 1)
        return list(islice(glob.iglob(pattern), MAX_MATCHES)) or [spelled]


def shell_action(
    scope: Scope, script: Script, commands: Sequence[Command], after_the_fact: bool = False
) -> Action:
    """What a line writes, and some or all of its commands."""
    files = EditedFiles(scope, after_the_fact)
    for write in script.writes:
        files.write(write)
    messages = filter(None, (message_of(command, scope.project) for command in commands))
    evidence = evidence_in(script, scope)
    return Action(commands, files.action().changes, list(messages), evidence.holds)


def file_action(scope: Scope, changes: Iterable[FileChange]) -> Action:
    """Changes to files. Lessons quote what they forbid, so their text is not checked."""
    lessons = lessons_folder(scope)
    checked = []
    for change in changes:
        checked.append(FileChange(change.path) if is_within(change.path, lessons) else change)
    return Action(changes=checked)


def evidence_in(script: Script, scope: Scope) -> LineEvidence:
    """What a line proves in a project, together with the passes on record there."""
    project = scope.project

    # Few lines come to need Git, so these two import it themselves.
    def is_edit(write: Write) -> bool:
        from team_pitfalls.git.facts import is_ignored

        path = path_of(write, scope)
        if not project or path.startswith("/") or path == HANDOFF:
            return False
        return not is_ignored(project, path)

    def on_record(words: Words) -> bool:
        from team_pitfalls.checks.passes import Passes

        return project is None or Passes(scope.state, project).has_passed(words)

    return LineEvidence(script, scope.relative, is_edit, on_record)


def path_of(write: Write, scope: Scope) -> str:
    """Where a line writes, from the project's root; outside the project, in full."""
    return scope.relative(os.path.expanduser(write.path.replace(UNKNOWN, "*")))


def lessons_folder(scope: Scope) -> str:
    """Where the lessons are, spelled as the path of a change would be."""
    return scope.relative(scope.kb / REFERENCES)


def _text_of(file: Path) -> str:
    text = read_or_empty(file) if os.path.isfile(file) else ""
    return "" if "\0" in text else text  # it is binary
