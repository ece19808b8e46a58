"""`check --range`: judges each commit separately. A trailer excuses only its own commit."""

import re
from functools import cached_property

from team_pitfalls.base.progress_bar import with_progress
from team_pitfalls.checks.action import Action
from team_pitfalls.checks.judge import Violation
from team_pitfalls.enforce.actions import make_branch_action
from team_pitfalls.enforce.enforcer import Enforcer, parse_skipped_keys
from team_pitfalls.enforce.history.walk import excuse_skipped_keys, judge_commits
from team_pitfalls.git.changes import Tree, compare, find_merge_base
from team_pitfalls.git.commits import list_commits_in_range
from team_pitfalls.git.facts import resolve_commit


class Range:
    """The commits of `A..B`, or all up to `B`."""

    def __init__(self, enforcer: Enforcer, span: str) -> None:
        self._enforcer = enforcer
        self._project = enforcer.scope.require_project()
        self._commits = list_commits_in_range(self._project, span)
        start, *end = re.split(r"\.{2,3}", span, maxsplit=1)
        self._base: str | None = None
        self._head = start
        if end:
            self._base = start or "HEAD"
            self._head = end[0] or "HEAD"

    def check(self) -> None:
        """Judge each commit, and what the range as a whole must change together."""
        enforcer = self._enforcer
        walk = judge_commits(
            enforcer.scope, self._commits, lambda _: enforcer.judge, as_branches=False
        )
        for violations in with_progress("Checking commits", walk, len(self._commits)):
            enforcer.add(violations)

        skipped_anywhere = set()
        for commit in self._commits:
            skipped_anywhere |= parse_skipped_keys(commit.message)
        # With no changes of its own, the action triggers only the checks on a branch as a whole.
        violations = list(enforcer.judge.find_all(self._net_action._replace(changes=())))
        enforcer.add(excuse_skipped_keys(violations, skipped_anywhere))

    def locate_in_last_commit(self, violation: Violation) -> Violation:
        """A violation at its place in the last commit, which is where GitHub puts an annotation."""
        if not violation.line:
            return violation
        remaining = self._find_again(violation)
        if remaining is None:
            return violation._replace(line=None)
        return violation._replace(path=remaining.path, line=remaining.line)

    def advise_on_fixed_breaches(self) -> str | None:
        """What to tell the author of a branch that has since mended what a commit broke."""
        mended = []
        for violation in self._enforcer.breaches:
            if violation.blocks and violation.path and self._find_again(violation) is None:
                mended.append(violation.lesson.key)
        if not mended or self._base is None:
            return None
        return (
            f"A later commit has mended a breach of {', '.join(dict.fromkeys(mended))}. To judge "
            f"only the branch's result, run: pitfalls check --base {self._base}"
        )

    @cached_property
    def _net_action(self) -> Action:
        head = resolve_commit(self._project, self._head)
        start = find_merge_base(self._project, self._base, head)
        return make_branch_action(
            self._enforcer.scope, compare(self._project, Tree(start), Tree(head))
        )

    @cached_property
    def _net_violations(self) -> list[Violation]:
        return list(self._enforcer.judge.find_all(self._net_action))

    def _find_again(self, violation: Violation) -> Violation | None:
        """Find the counterpart of one commit's violation in the range's net result, if any."""
        wording = _get_match_key(violation)
        similar = [
            candidate for candidate in self._net_violations if _get_match_key(candidate) == wording
        ]
        in_same_file = [candidate for candidate in similar if candidate.path == violation.path]
        for candidate in in_same_file:
            if candidate.identity == violation.identity:
                return candidate
        if in_same_file:
            return in_same_file[0]
        if similar and violation.line:  # the match has moved to another file
            return similar[0]
        return None


def _get_match_key(violation: Violation) -> tuple[str, str]:
    """The lesson's key and the violation's identity, without the number of the match's copy."""
    return violation.lesson.key, violation.identity.partition("#")[0]
