"""`check`: running the lessons' checks on what a person or CI names."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from team_pitfalls.base.progress import with_progress
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import did_you_mean
from team_pitfalls.checks.action import Action
from team_pitfalls.checks.judge import SKIP_TRAILER, Judge, Violation
from team_pitfalls.checks.proof import why_off
from team_pitfalls.enforce.actions import checked_changes, file_action, shell_action
from team_pitfalls.enforce.messages import checked
from team_pitfalls.enforce.project import ProjectView
from team_pitfalls.enforce.surroundings import InProject
from team_pitfalls.git import changes
from team_pitfalls.lessons.key import keys_in
from team_pitfalls.shell.script import read_shell
from team_pitfalls.store import journal
from team_pitfalls.store.finding import PROJECT
from team_pitfalls.store.listing import repos
from team_pitfalls.store.scope import Scope


class Subjects(NamedTuple):
    """What to check. With none of these, it is the working tree."""

    line: str | None = None
    message: str | None = None
    span: str | None = None
    staged: bool = False


def judge_for(view: ProjectView, keys: Sequence[str], span: str | None) -> Judge:
    """A judge with only some lessons; or with all that are in force, or were at a range's base."""
    if not keys:
        lessons = view.enforced
        if span is not None and view.scope.project:
            from team_pitfalls.enforce.base_lessons import lessons_at_base  # loads the parser

            lessons += [each for each in lessons_at_base(view.scope, span) if each not in lessons]
        return Judge(lessons)
    found = [view.find(key) for key in keys]
    lessons = [each for one in found for each in view.seen if each.key == one.key] or found
    for lesson in lessons:
        if not lesson.checks or not lesson.in_force:
            raise Refusal(
                "usage", f"{lesson.key} has no check in force. See: pitfalls show {lesson.key}"
            )
    return Judge(lessons)


def check(scope: Scope, judge: Judge, subjects: Subjects) -> list[Violation]:
    """What the subjects break."""
    actions = []
    if subjects.line is not None:
        script = read_shell(subjects.line, str(scope.cwd))
        action = shell_action(scope, script, script.commands)
        actions.append(action._replace(changes=checked_changes(scope, action.changes)))
    if subjects.message is not None:
        actions.append(Action(messages=checked(subjects.message), around=InProject(scope)))
    if subjects.staged:
        actions.append(file_action(scope, changes.staged(scope.require_project())))
    if subjects == Subjects():
        actions.append(working_tree(scope))

    found = []
    for action in actions:
        found += judge.violations(action)
    if subjects.span is not None:
        found += _in_commits(scope, judge, subjects.span)
    return found


def working_tree(scope: Scope) -> Action:
    """What is not committed yet, and the branch as a whole."""
    uncommitted = changes.working_tree(scope.require_project())
    return file_action(scope, uncommitted)._replace(ends_branch=True)


def why_unread(scope: Scope, subjects: Subjects) -> str | None:
    """Why a part of the shell line was not checked, if one was not."""
    return read_shell(subjects.line or "", str(scope.cwd)).unread


def note_fired(scope: Scope, found: Iterable[Violation]) -> None:
    """Count each lesson that stopped real work, or warned of it, for `status`."""
    journal.note_fired(scope.state, scope.repo, {violation.lesson.key for violation in found})


def broken_checks(view: ProjectView) -> Iterator[str]:
    """Why each check that cannot run does not."""
    for lesson in view.enforced:
        yield from why_off(lesson)


def require_whole(view: ProjectView) -> None:
    """Refuse to pass, as CI might, only because lessons are missing or damaged."""
    known = repos(view.scope.kb)
    repo = view.scope.repo
    if repo not in known and not view.scope.base(PROJECT):
        hint = did_you_mean(repo or "", known) or "; name it with --repo, or record a lesson for it"
        said = f"The knowledge base has no layer for {repo or 'this folder'}{hint}"
        raise Refusal("no-layer", said)
    for fault in *(each for each in view.faults if each.may_lose_a_check), *broken_checks(view):
        raise Refusal("damaged", f"Some checks cannot run: {fault}")


def skipped_by(message: str) -> set[str]:
    """The keys that a commit's trailers pass."""
    return keys_in(" ".join(re.findall(rf"(?im)^{SKIP_TRAILER}:(.*)", message)))


def _in_commits(scope: Scope, judge: Judge, span: str) -> Iterator[Violation]:
    project = scope.require_project()
    around = InProject(scope, changes=lambda: changes.in_range(project, span))
    skipped_anywhere = set()
    for commit in with_progress("Checking commits", changes.commits(project, span)):
        action = file_action(scope, commit.changes)._replace(around=around)
        if not commit.is_merge:
            action = action._replace(messages=checked(commit.message))
        skipped = skipped_by(commit.message)
        skipped_anywhere |= skipped
        for violation in judge.violations(action):
            if violation.lesson.key not in skipped:
                yield violation._replace(commit=commit.sha)
    for violation in judge.violations(Action(around=around, ends_branch=True)):
        if violation.lesson.key not in skipped_anywhere:
            yield violation
