"""`check --range`: each commit by itself. A trailer there covers its own commit alone."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from team_pitfalls.base.progress import with_progress
from team_pitfalls.checks.action import Action
from team_pitfalls.checks.judge import Violation
from team_pitfalls.enforce.actions import branch_action, file_action
from team_pitfalls.enforce.enforcer import Enforcer, skipped_by
from team_pitfalls.git.changes import Tree, compare, merge_base
from team_pitfalls.git.commits import commits_in_range, with_changes
from team_pitfalls.git.facts import commit_at


class Range:
    """The commits of `A..B`, or all up to `B`."""

    def __init__(self, enforcer: Enforcer, span: str) -> None:
        self._enforcer = enforcer
        self._project = enforcer.scope.require_project()
        self._commits = commits_in_range(self._project, span)
        start, *end = re.split(r"\.{2,3}", span, maxsplit=1)
        self._base = (start or "HEAD") if end else None
        self._head = (end[0] or "HEAD") if end else start

    def check(self) -> None:
        """Judge each commit, and what the range as a whole must change together."""
        enforcer = self._enforcer
        skipped_anywhere = set()
        commits = with_changes(self._project, self._commits)
        for commit, changes in with_progress("Checking commits", commits):
            action = file_action(enforcer.scope, changes)
            found = [*enforcer.judge.find_all(action), *enforcer.find_in_message(commit, action)]
            found = [violation._replace(commit=commit.sha) for violation in found]
            enforcer.add(_excuse(found, skipped_by(commit.message)))
            skipped_anywhere |= skipped_by(commit.message)
        whole = self._whole._replace(changes=())
        enforcer.add(_excuse(enforcer.judge.find_all(whole), skipped_anywhere))

    def at_the_end(self, violation: Violation) -> Violation:
        """A violation at its place in the last commit, which is where GitHub puts an annotation."""
        if not violation.line:
            return violation
        remaining = self._find_again(violation)
        if remaining is None:
            return violation._replace(line=None)
        return violation._replace(path=remaining.path, line=remaining.line)

    def advice_on_mended(self) -> str | None:
        """What to tell the author of a branch that has since mended what a commit broke."""
        blocking = [each for each in self._enforcer.breaches if each.blocks and each.path]
        mended = [each.lesson.key for each in blocking if self._find_again(each) is None]
        if not mended or self._base is None:
            return None
        return (
            f"A later commit has mended a breach of {', '.join(dict.fromkeys(mended))}. To judge "
            f"only the branch's result, run: pitfalls check --base {self._base}"
        )

    @cached_property
    def _whole(self) -> Action:
        head = commit_at(self._project, self._head)
        start = merge_base(self._project, self._base, head)
        return branch_action(self._enforcer.scope, compare(self._project, Tree(start), Tree(head)))

    @cached_property
    def _remaining(self) -> list[Violation]:
        return list(self._enforcer.judge.find_all(self._whole))

    def _find_again(self, violation: Violation) -> Violation | None:
        alike = [each for each in self._remaining if _wording(each) == _wording(violation)]
        in_the_same_file = [each for each in alike if each.path == violation.path]
        same_copy = [each for each in in_the_same_file if each.identity == violation.identity]
        moved = alike if violation.line else []
        return next(iter(same_copy or in_the_same_file or moved), None)


def _excuse(found: Iterable[Violation], keys: set[str]) -> Iterator[Violation]:
    for violation in found:
        if violation.lesson.key in keys and not violation.excused_by:
            violation = violation._replace(excused_by="trailer")
        yield violation


def _wording(violation: Violation) -> tuple[str, str]:
    return violation.lesson.key, violation.identity.partition("#")[0]
