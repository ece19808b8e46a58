"""Running the checks under the one policy of exceptions. Every caller goes through here.

| Exception                | Holds for                                   | Where            |
|--------------------------|---------------------------------------------|------------------|
| a waiver in a comment    | that line and the next                      | everywhere       |
| $PITFALLS_SKIP           | one command of a person's                   | everywhere       |
| the user's `allow KEY`   | that turn, and later for what it changed    | on this machine  |
| a Pitfalls-Skip trailer  | the branch, up to and including its commit  | on a branch      |
"""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from team_pitfalls.base.markup import iter_prose_lines
from team_pitfalls.base.names import HANDOFF_KEY
from team_pitfalls.checks.action import Action
from team_pitfalls.checks.judge import Judge, Violation, sort_blocking_first
from team_pitfalls.checks.kinds import is_visible_in_history
from team_pitfalls.enforce.actions import make_branch_action
from team_pitfalls.enforce.commit_messages import select_messages_to_check
from team_pitfalls.enforce.marks import can_be_marked, mark
from team_pitfalls.git.file_change import FileChange
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.lessons.key import parse_key_list, parse_leading_keys
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.state.sessions import recent

if TYPE_CHECKING:
    from team_pitfalls.enforce.allowances import Allowances
    from team_pitfalls.git.branch import Branch
    from team_pitfalls.git.commits import Commit

SKIP_VARIABLE = "PITFALLS_SKIP"
SKIP_TRAILER = "Pitfalls-Skip"
NO_BASE_MESSAGE = (
    "the branch was not checked, since no branch was found that it grew from. Fetch that, or run: "
    "pitfalls check --base REF"
)


class Enforcer:
    """Judges actions by one project's lessons, and collects the violations in `found`.

    `lifted` are the keys that the user has allowed for this turn. `as_ci` ignores what the user
    allowed in earlier turns, since CI does not know about that.
    """

    def __init__(
        self,
        scope: Scope,
        lessons: Iterable[Lesson],
        lifted: Collection[str] = (),
        as_ci: bool = False,
    ) -> None:
        skipped = parse_key_list(os.environ.get(SKIP_VARIABLE, ""))
        self.scope = scope
        self.judge = Judge(lesson for lesson in lessons if lesson.key not in skipped)
        self.found: list[Violation] = []
        self.unchecked = self.judge.unread
        self._lifted = lifted
        self._as_ci = as_ci

    @property
    def breaches(self) -> list[Violation]:
        """The violations that nothing excuses, blocking ones first."""
        return sort_blocking_first(
            violation for violation in self.found if not violation.excused_by
        )

    @property
    def excused(self) -> list[Violation]:
        return [violation for violation in self.found if violation.excused_by]

    @property
    def judges_commits(self) -> bool:
        """Whether any check concerns what a commit or a push carries."""
        for lesson in self.judge.lessons:
            for check in lesson.checks:
                if is_visible_in_history(check):
                    return True
        return False

    def check_new_work(self, action: Action) -> None:
        """Judge what is being done now. What an earlier turn allowed does not excuse that."""
        self.add(self.judge.find_all(action), is_new_work=True)

    def check(self, action: Action) -> None:
        """Judge work that is there already, such as what is staged."""
        self.add(self.judge.find_all(action))

    def check_branch(self, branch: "Branch") -> None:
        """Judge a branch's net result, and each of its messages."""
        if not self.judges_commits or branch.tip.commit is None:
            return
        if not branch.bases:
            self.unchecked.add(NO_BASE_MESSAGE)
        action = make_branch_action(self.scope, branch.changes, branch.name)
        violations = list(self.judge.find_all(action))
        for commit in reversed(branch.commits):
            violations += self._find_message_violations(commit, action)
        # A handoff protects files from its own task, and the branch may be older than that.
        violations = [violation for violation in violations if violation.lesson.key != HANDOFF_KEY]
        self.add(self.excuse_by_trailers(violations, branch))

    def _find_message_violations(self, commit: "Commit", action: Action) -> Iterator[Violation]:
        """Yield the violations in a commit's message. A merge's message is not checked."""
        messages = [] if commit.is_merge else select_messages_to_check(commit.message)
        for violation in self.judge.find_all(Action(messages=messages, context=action.context)):
            yield violation._replace(commit=commit.sha)

    def excuse_by_trailers(self, found: list[Violation], branch: "Branch") -> list[Violation]:
        """Excuse each violation that already existed at a commit whose trailer skips its key."""
        if not found:
            return found  # without loading the branch's commits
        for commit in branch.commits:
            keys = parse_skipped_keys(commit.message) & {
                violation.lesson.key for violation in found
            }
            if keys:
                found = list(self._excuse_up_to(commit, keys, found, branch))
        return found

    def add(self, found: Iterable[Violation], is_new_work: bool = False) -> None:
        """Record some violations, excusing those that the user has allowed."""
        for violation in found:
            if not violation.excused_by and self._is_allowed(violation, is_new_work):
                violation = violation._replace(excused_by="user")
            self.found.append(violation)

    def remember_allowed(self, changes: Sequence[FileChange] = ()) -> None:
        """Store what this turn's `allow KEY` has excused, including violations in `changes`."""
        lifted = [lesson for lesson in self.judge.lessons if lesson.key in self._lifted]
        if not lifted or not self.scope.project:
            return
        violations = self.excused + Judge(lifted).violations(
            make_branch_action(self.scope, changes)
        )
        allowed = [violation for violation in violations if violation.lesson.key in self._lifted]
        self.allowances.add(allowed)

    @cached_property
    def allowances(self) -> "Allowances":
        # Imported here because a hook that only denies a call does not need it.
        from team_pitfalls.enforce.allowances import Allowances

        return Allowances(self.scope.require_project())

    def _is_allowed(self, violation: Violation, is_new_work: bool) -> bool:
        if violation.lesson.key in self._lifted:
            return True
        if is_new_work or self._as_ci or not self.scope.project:
            return False
        return self.allowances.covers(violation)

    def _excuse_up_to(
        self, commit: "Commit", keys: set[str], violations: list[Violation], branch: "Branch"
    ) -> Iterator[Violation]:
        judge = Judge(lesson for lesson in self.judge.lessons if lesson.key in keys)
        later_action = make_branch_action(
            self.scope, branch.list_changes_after(commit.sha), branch.name
        )
        later_marks = set(map(mark, judge.violations(later_action)))
        later_commits = branch.list_commits_after(commit.sha)
        for violation in violations:
            is_later = mark(violation) in later_marks or violation.commit in later_commits
            is_excusable = not violation.excused_by and can_be_marked(violation)
            if is_excusable and violation.lesson.key in keys and not is_later:
                violation = violation._replace(excused_by="trailer")
            yield violation


def parse_skipped_keys(message: str) -> set[str]:
    """The keys that a commit's trailers name.

    Any paragraph may start with trailers, since a squash joins several messages into one.
    """
    keys: set[str] = set()
    follows_prose = False
    for line in iter_prose_lines(message):
        trailer = re.fullmatch(r"([\w-]+|BREAKING CHANGE) ?:(.*)", line)
        if not trailer:
            follows_prose = bool(line)
        elif not follows_prose and trailer[1].lower() == SKIP_TRAILER.lower():
            keys |= parse_leading_keys(trailer[2])
    return keys


def find_keys_allowed_in_running_calls(scope: Scope) -> set[str]:
    """The keys allowed to agents that are in a shell call, which may have started this process."""
    if not scope.project:
        return set()
    keys: set[str] = set()
    for session in recent(scope.project, seconds=3600):
        if session.is_in_a_call:
            keys.update(session.allowed)
    return keys
