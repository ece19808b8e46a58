"""What one conversation has changed in a project, apart from what anyone else did meanwhile.

Each call is judged by itself, and the marks of its violations are noted. A violation is still there
if the files, from their first versions in this conversation until now, show one of those marks.
"""

import os
from collections.abc import Iterable, Sequence

from team_pitfalls.base.disk import stamp_git_path
from team_pitfalls.base.json_object import Json
from team_pitfalls.checks.action import Action
from team_pitfalls.checks.judge import Judge, Violation
from team_pitfalls.enforce.actions import select_checked_changes
from team_pitfalls.enforce.marks import Marks, mark
from team_pitfalls.enforce.project_context import ProjectContext
from team_pitfalls.git.content import BLOB, Content, on_disk
from team_pitfalls.git.file_change import FileChange
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.state.file_copies import Copies
from team_pitfalls.state.log import Row
from team_pitfalls.state.sessions import Session
from team_pitfalls.state.work import WorkLog


class OwnWork:
    """Tracks a conversation's changes to one project.

    The hook for an edit tool rarely runs Git, so methods that need Git import it themselves.
    """

    def __init__(self, scope: Scope, session: Session) -> None:
        self._scope = scope
        self._session = session
        self._root = scope.require_project()
        self._copies = Copies(self._root)
        self.log = WorkLog(session, self._root)

    def action(self, changes: Iterable[FileChange]) -> Action:
        """Build the action for some changes that the agent made."""
        context = ProjectContext(self._scope, session=self._session)
        return Action(
            changes=select_checked_changes(self._scope, changes), context=context, by_agent=True
        )

    def note_planned(self, paths: Iterable[str]) -> None:
        """Keep the versions of the files that a call is about to change, but not ignored ones."""
        known = self.log.starts
        new_paths = [path for path in paths if path not in known and not path.endswith("/")]
        stamps = {path: stamp_git_path(f"{self._root}/{path}") for path in new_paths}
        existing = [path for path in stamps if stamps[path]]
        if existing:
            from team_pitfalls.git.facts import select_unignored

            for ignored in set(existing) - select_unignored(self._root, existing):
                del stamps[ignored]
        self._copies.keep(stamps)
        self.log.note_starts(stamps)

    def compare_snapshots(
        self, before: Json, after: Json, named: Iterable[str], unchecked: set[str]
    ) -> list[FileChange]:
        """What changed between two snapshots. `named` are revisions that Git took files from."""
        from team_pitfalls.enforce.watch.head_journey import Journey, Start, find_uncommitted_moves
        from team_pitfalls.git.changes import Tree, compare

        root = self._root
        journey = Journey(root, Start(*(before[name] for name in Start._fields)), after["head"])
        if journey.is_unclear:
            unchecked.add("Git does not show which of the new commits are the call's own work")
        uncommitted_moves = find_uncommitted_moves(root, before["head"], named)
        dirty = {path: self._load_version(path, stamp) for path, stamp in before["stamps"].items()}

        changes = []
        *committed_legs, last_leg = journey.legs
        for start, end, brought in committed_legs:
            committed = {change.path for change in compare(root, Tree(start), Tree(end))}
            left = {path: version for path, version in dirty.items() if path not in committed}
            brought = brought + uncommitted_moves
            changes += compare(root, Tree(start, dirty), Tree(end, left), brought)
            dirty = left

        on_disk_now = Tree(after["head"], {path: on_disk(root, path) for path in after["stamps"]})
        brought = last_leg.brought + uncommitted_moves
        last_changes = compare(root, Tree(last_leg.start, dirty), on_disk_now, brought)
        if changes:  # A match that a switch took off the disk must not cancel the committed one.
            last_changes = [change for change in last_changes if not change.is_unchanged]
        return changes + last_changes

    def note_changes_made(self, changes: Sequence[FileChange]) -> None:
        """Note the files that a call has changed."""
        self.log.note_changed(change.path for change in changes)
        starts = {change.path: change.before.id if change.before else "" for change in changes}
        self.log.note_starts(starts)

    def drop_undoing_violations(
        self, found: list[Violation], judge: Judge, action: Action
    ) -> list[Violation]:
        """Drop the violations that only undo the conversation's earlier work, or complete a move.

        For example, the agent may delete a file that it created at a protected path, or paste an
        old match that it cut in an earlier call.
        """
        if not self.log.starts or not any(violation.path for violation in found):
            return found
        paths = {violation.path for violation in found if violation.path}
        overall = self.action(self._list_overall_changes(action.changes))
        overall = overall._replace(focus=paths, by_hand=action.by_hand)
        lasting_marks = set(map(mark, judge.find_all(overall)))
        kept = []
        for violation in found:
            if mark(violation) in lasting_marks or not _has_known_content(violation):
                kept.append(violation)
        return kept

    def find_remaining(self, judge: Judge, breaches: Sequence[Row]) -> list[Violation]:
        """Of the violations that its calls have made, those that are still there."""
        if not breaches:
            return []
        paths = {path for _, path, _ in breaches}
        if not all(os.path.lexists(self._root / path) for path in paths):
            # A missing file may have been renamed, so search the files created since, too.
            paths |= {path for path, start in self.log.starts.items() if not start}
        overall = self.action(self._list_overall_changes([]))._replace(focus=paths)
        own_marks = Marks(self._root, breaches)
        return [
            violation for violation in judge.violations(overall) if mark(violation) in own_marks
        ]

    def _list_overall_changes(self, latest: Sequence[FileChange]) -> list[FileChange]:
        """The changes from each file's first version to its version in `latest`, or on disk."""
        starts = {
            path: self._load_version(path, version_id)
            for path, version_id in self.log.starts.items()
        }
        other_paths = starts.keys() - {change.path for change in latest}
        changes = [
            FileChange(path, starts[path], on_disk(self._root, path))
            for path in sorted(other_paths)
        ]
        for change in latest:
            start = starts.get(change.path, change.before)
            if not self._was_kept(change.path, start):
                start = change.before
            changes.append(FileChange(change.path, start, change.after, change.brought))
        return changes

    def _was_kept(self, path: str, version: Content | None) -> bool:
        """Whether a version's content can still be read, from Git or from a saved copy."""
        if version is None or version.is_blob:
            return True
        return os.path.lexists(self._copies.path(path, version.id))

    def _load_version(self, path: str, version_id: str) -> Content | None:
        """Load a version of a file. Its id is a blob's, a stamp, or empty for an absent file."""
        if version_id.startswith(BLOB):
            from team_pitfalls.git.changes import blob

            return blob(self._root, *version_id.removeprefix(BLOB).split())
        return (
            Content.from_file(self._copies.path(path, version_id), version_id)
            if version_id
            else None
        )


def _has_known_content(violation: Violation) -> bool:
    """Whether a violation is about a file whose new content is known and not guessed."""
    change = violation.change
    return change is not None and not (change.after and change.after.is_guess)
