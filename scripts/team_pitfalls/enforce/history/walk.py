"""The one walk over history, for `check --range`, `--dry-run` and `status --history`."""

from collections.abc import Callable, Iterator, Sequence

from team_pitfalls.checks.action import Action, CheckContext
from team_pitfalls.checks.judge import Judge, Violation
from team_pitfalls.enforce.actions import make_file_action, select_checked_changes
from team_pitfalls.enforce.commit_messages import select_messages_to_check
from team_pitfalls.enforce.enforcer import parse_skipped_keys
from team_pitfalls.git.commits import Commit, pair_with_changes
from team_pitfalls.git.file_change import FileChange
from team_pitfalls.knowledge.layers.scope import Scope


def judge_commits(
    scope: Scope,
    commits: list[Commit],
    get_judge: Callable[[Commit], Judge],
    as_branches: bool,
    needs_lines: bool = True,
) -> Iterator[list[Violation]]:
    """Yield the violations of each commit by itself. Its own trailer marks them as excused.

    With `as_branches`, each commit counts as a whole branch, whose name is not known. Without
    `needs_lines`, a violation may name the wrong one of several equal matches, which is quicker.
    """
    for commit, changes in pair_with_changes(scope.require_project(), commits):
        if not needs_lines:
            for change in changes:
                change.kept_lines = set()
        make_action = _make_branch_action if as_branches else make_file_action
        action = make_action(scope, changes)
        if not commit.is_merge:
            action = action._replace(messages=select_messages_to_check(commit.message))
        found = get_judge(commit).find_all(action)
        violations = [violation._replace(commit=commit.sha) for violation in found]
        yield excuse_skipped_keys(violations, parse_skipped_keys(commit.message))


def excuse_skipped_keys(violations: list[Violation], keys: set[str]) -> list[Violation]:
    """Mark the violations of the lessons that a trailer names."""
    marked = []
    for violation in violations:
        if violation.lesson.key in keys and not violation.excused_by:
            violation = violation._replace(excused_by="trailer")
        marked.append(violation)
    return marked


def _make_branch_action(scope: Scope, changes: Sequence[FileChange]) -> Action:
    selected = select_checked_changes(scope, changes)
    return Action(changes=selected, context=_CommitContext(selected), ends_branch=True)


class _CommitContext(CheckContext):
    def __init__(self, changes: Sequence[FileChange]) -> None:
        self._changes = changes

    def branch_changes(self) -> Sequence[FileChange]:
        return self._changes
