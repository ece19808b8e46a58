"""Predicting a tool call's evident changes to files. Others are detected after the call."""

import os
from itertools import islice
from pathlib import Path

from team_pitfalls.base.edit import Edit
from team_pitfalls.base.system import resolve_real_path
from team_pitfalls.checks.shell.command import UNKNOWN, Write
from team_pitfalls.git.content import Content
from team_pitfalls.git.file_change import FileChange
from team_pitfalls.knowledge.layers.scope import Scope

MAX_EXPANDED_FILES = 1000  # for one wildcard or one copied folder


class PlannedFiles:
    """The files that a call names. Each counts as changed, even if its text would stay the same."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._before: dict[str, Content | None] = {}
        self._after: dict[str, Content | None] = {}
        self._not_by_hand: set[str] = set()

    def edit(self, file: str | Path, edit: Edit | None) -> None:
        """Record an edit; None means an unknown one. Editing a symlink also edits its target."""
        full_path = self._scope.cwd / file
        if edit and edit.deletes:
            self._replace_whole(str(full_path), is_restored=False)
            return
        if edit and edit.moved_from:
            self._copy_file(full_path.parent / edit.moved_from, full_path, copies_content=True)
        names = [self._scope.relative(full_path)]
        if edit and full_path.is_symlink():
            names.append(self._scope.relative(full_path.resolve()))
        for name in names:
            if name not in self._after:
                self._before[name] = self._after[name] = _read_version_before(full_path, edit)
            self._after[name] = _apply_edit(edit, self._after[name])

    def write(self, write: Write, is_generated: bool = False) -> None:
        """Record one write of a shell line."""
        for name in expand_wildcards(write.path, self._scope):
            if is_generated:
                self._not_by_hand.add(self._scope.relative(name))
            if write.whole_folder:
                self._replace_whole(name, write.is_restored)
            elif write.source is None:
                self.edit(name, write.edit)
            else:
                for source in expand_wildcards(write.source, self._scope):
                    self._copy(source, name, write.copies)

    def changes(self) -> list[FileChange]:
        return [FileChange(path, self._before[path], self._after[path]) for path in self._after]

    def list_hand_edited_paths(self) -> set[str]:
        """The changed files, except those that a generator writes or Git restores."""
        return self._after.keys() - self._not_by_hand

    def _copy(self, source: str, target: str, copies_content: bool) -> None:
        if os.path.isdir(target) or target.endswith("/"):
            target = os.path.join(target, os.path.basename(source.rstrip("/")))
        self._copy_file(Path(source), Path(target), copies_content)
        if os.path.isdir(source):
            folder = f"{self._scope.relative(target)}/"
            self._before[folder] = self._after[folder] = _make_unknown_content()
            for file in islice(Path(source).rglob("*"), MAX_EXPANDED_FILES):
                if file.is_file():
                    self._copy_file(file, Path(target, file.relative_to(source)), copies_content)

    def _copy_file(self, source: Path, target: Path, copies_content: bool) -> None:
        self.edit(target, None)
        source = Path(os.path.normpath(source))
        if copies_content and source.is_file():
            on_disk = Content.from_file(str(source.resolve()))
            planned = self._after.get(self._scope.relative(source))
            self._after[self._scope.relative(target)] = planned or on_disk

    def _replace_whole(self, file: str, is_restored: bool) -> None:
        """Record that a file or folder is deleted, moved away, or restored from a commit."""
        project, path = self._scope.project, self._scope.relative(file)
        names = [path] if os.path.isfile(file) else [path, f"{path}/"]
        if os.path.isdir(file) and project and not path.startswith("/"):
            from team_pitfalls.git.facts import list_tracked_under  # starts Git

            names += list_tracked_under(project, path)
        if is_restored:
            self._not_by_hand.update(names)
        for name in names:
            before = _read_version_before(Path(project or self._scope.cwd, name), None)
            self._before.setdefault(name, before or _make_unknown_content())
            self._after[name] = self._before[name] if is_restored else None


def expand_wildcards(path: str, scope: Scope) -> list[str]:
    """The absolute paths of the files that a path in a shell line names."""
    full_path = os.path.join(scope.cwd, os.path.expanduser(path.replace(UNKNOWN, "*")))
    if UNKNOWN in path:
        return [full_path]
    import glob  # Few hooks need it.

    # Only the line's own wildcards count, and not such a character in the project's path.
    root = str(scope.project or scope.cwd)
    pattern = full_path.replace(root, glob.escape(root), 1)
    return list(islice(glob.iglob(pattern), MAX_EXPANDED_FILES)) or [full_path]


def _read_version_before(file: Path, edit: Edit | None) -> Content | None:
    if not os.path.lexists(file):
        return None
    if edit and edit.old is not None:
        return Content.from_text(edit.old, is_guess=True)
    if not os.path.exists(file):  # a link that leads nowhere
        return _make_unknown_content()
    return Content.from_file(resolve_real_path(file)).as_guess()


def _apply_edit(edit: Edit | None, version: Content | None) -> Content:
    if edit is None:
        return version.as_guess() if version else _make_unknown_content()
    is_whole = edit.content is not None
    text = edit.apply_to(version.text if version and not is_whole else "")
    return Content.from_text(text, is_guess=UNKNOWN in text or edit.old is not None)


def _make_unknown_content() -> Content:
    return Content.from_text("", is_guess=True)
