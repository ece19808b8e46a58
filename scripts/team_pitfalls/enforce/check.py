"""`check`: running the lessons' checks on what a person or CI names."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import did_you_mean
from team_pitfalls.checks.action import Action
from team_pitfalls.checks.judge import Violation, violations
from team_pitfalls.checks.proof import why_broken
from team_pitfalls.enforce.actions import file_action, shell_action
from team_pitfalls.enforce.messages import checked
from team_pitfalls.enforce.project import ProjectView
from team_pitfalls.git import changes
from team_pitfalls.shell.script import read_shell
from team_pitfalls.store import journal
from team_pitfalls.store.listing import repos


class Subjects(NamedTuple):
    """What to check. With none of these, it is the working tree."""

    line: str | None = None
    message: str | None = None
    span: str | None = None
    staged: bool = False


def check(view: ProjectView, subjects: Subjects) -> list[Violation]:
    """What the subjects break."""
    scope = view.scope
    actions = []
    if subjects.line is not None:
        script = read_shell(subjects.line, str(scope.cwd))
        actions.append(shell_action(scope, script, script.commands))
    if subjects.message is not None:
        actions.append(Action(messages=checked(subjects.message)))
    if subjects.staged:
        actions.append(file_action(scope, changes.staged(scope.require_project())))
    if subjects == Subjects():
        actions.append(file_action(scope, changes.working_tree(scope.require_project())))

    found = []
    for action in actions:
        found += violations(view.enforced, action)
    note_fired(view, found)
    if subjects.span is not None:
        found += _in_commits(view, subjects.span)
    return found


def why_unread(view: ProjectView, subjects: Subjects) -> str | None:
    """Why a part of the shell line was not checked, if one was not."""
    return read_shell(subjects.line or "", str(view.scope.cwd)).unread


def note_fired(view: ProjectView, found: Iterable[Violation]) -> None:
    """Count each lesson that fired, for `status`."""
    journal.note(view.scope.state, "fired", {violation.lesson.key for violation in found})


def broken_checks(view: ProjectView) -> Iterator[str]:
    """Why each check that cannot run does not."""
    for lesson in view.enforced:
        if lesson.check and (cause := why_broken(lesson.check)):
            yield f"{lesson.key}: {cause}"


def require_whole(view: ProjectView) -> None:
    """Refuse to pass, as CI might, only because lessons are missing or damaged."""
    known = repos(view.scope.kb)
    repo = view.scope.repo
    if repo not in known:
        hint = did_you_mean(repo or "", known) or "; name it with --repo, or record a lesson for it"
        said = f"The knowledge base has no layer for {repo or 'this folder'}{hint}"
        raise Refusal("no-layer", said)
    for fault in *view.faults, *broken_checks(view):
        raise Refusal("damaged", f"Some checks cannot run: {fault}")


def _in_commits(view: ProjectView, span: str) -> Iterator[Violation]:
    lessons = view.enforced
    for commit in changes.commits(view.scope.require_project(), span):
        action = file_action(view.scope, commit.changes)
        if not commit.is_merge:
            action = action._replace(messages=checked(commit.message))
        skip = " ".join(re.findall(r"(?im)^Pitfalls-Skip:(.*)", commit.message))
        for violation in violations(lessons, action, skip):
            yield violation._replace(commit=commit.sha)
