"""What each of Git's hooks can see, and so checks."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.checks.action import Action
from team_pitfalls.checks.judge import Judge, Violation
from team_pitfalls.checks.kinds import kind_of
from team_pitfalls.enforce.actions import file_action
from team_pitfalls.enforce.check import note_fired, skipped_by
from team_pitfalls.enforce.messages import checked, is_merging
from team_pitfalls.enforce.surroundings import InProject
from team_pitfalls.git import changes
from team_pitfalls.git.run import git, git_answer
from team_pitfalls.shell.command import Command, Words
from team_pitfalls.store.scope import Scope

HOOKS = "pre-commit", "commit-msg", "pre-push"


class _Push(NamedTuple):
    """`commit` is empty for a branch that is deleted."""

    remote: str
    branch: str
    commit: str


def check_in_hook(
    scope: Scope, judge: Judge, name: str, args: Sequence[str], refs: str
) -> list[Violation]:
    """What a commit, its message or a push breaks. `refs` is what Git feeds to pre-push."""
    project = scope.require_project()
    found = []
    if name == "pre-commit":
        found += judge.violations(file_action(scope, changes.staged(project)))
        found += _before_command(judge, ("git", "commit"), InProject(scope))
    elif name == "pre-push":
        for push in _pushes(args, refs):
            found += _before_push(scope, judge, push)
    elif not is_merging(project):
        message = _message(project, scope.cwd / args[0])
        found += judge.violations(Action(messages=checked(message), around=InProject(scope)))
    note_fired(scope, found)
    return found


def _pushes(args: Sequence[str], refs: str) -> list[_Push]:
    """Each branch that is pushed. The pre-commit framework names one in variables."""
    remote = args[0] if args else os.environ.get("PRE_COMMIT_REMOTE_NAME", "origin")
    rows = [row.split()[1:3] for row in refs.splitlines() if row.strip()]
    if not rows:
        commit = os.environ.get("PRE_COMMIT_TO_REF", "HEAD")
        rows = [[commit, os.environ.get("PRE_COMMIT_REMOTE_BRANCH", "")]]
    pushes = []
    for commit, ref in rows:
        is_deletion = not commit.strip("0")
        pushes.append(_Push(remote, ref.removeprefix("refs/heads/"), "" if is_deletion else commit))
    return pushes


def _before_push(scope: Scope, judge: Judge, push: _Push) -> Iterator[Violation]:
    project = scope.require_project()
    start = push.commit and changes.branch_start(project, push.commit)
    span = f"{start}..{push.commit}"
    pushed = partial(changes.in_range, project, span) if start else list
    around = InProject(scope, changes=pushed, branch=push.branch or None)
    yield from _before_command(judge, ("git", "push", push.remote, push.branch), around)
    for violation in judge.violations(Action(around=around, ends_branch=True)):
        messages = git_answer(project, "log", "--format=%B", span) or ""
        if violation.lesson.key not in skipped_by(messages):
            yield violation


def _before_command(judge: Judge, words: Words, around: InProject) -> list[Violation]:
    lessons = []
    for lesson in judge.lessons:
        able = [check for check in lesson.checks if kind_of(check).judges_git_commands(check)]
        lessons.append(lesson._replace(checks=tuple(able)))
    return Judge(lessons).violations(Action([Command(words)], around=around))


def _message(project: Path, file: Path) -> str:
    """A message as Git will store it. Comments are stripped only when an editor was opened."""
    typed = re.split(rb"(?m)^. -+ >8 -+\r?$", file.read_bytes())[0]
    flags = [] if os.environ.get("GIT_EDITOR") == ":" else ["--strip-comments"]
    return git(project, "stripspace", *flags, stdin=typed).decode("utf-8-sig", errors="replace")
