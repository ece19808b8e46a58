"""What each of Git's hooks can see, and so checks."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.checks.action import Action
from team_pitfalls.checks.judge import Judge
from team_pitfalls.checks.kinds import kind_of
from team_pitfalls.enforce.check import check_staged, note_fired
from team_pitfalls.enforce.enforcer import Enforcer
from team_pitfalls.enforce.messages import checked, is_merging
from team_pitfalls.enforce.surroundings import InProject
from team_pitfalls.git.branch import Branch, find_branch
from team_pitfalls.git.changes import Tree
from team_pitfalls.git.facts import commit_at, setting
from team_pitfalls.git.run import git
from team_pitfalls.shell.command import Command, Words

HOOKS = "pre-commit", "commit-msg", "pre-push"
_BRANCHES = "refs/heads/"


class _Push(NamedTuple):
    """One ref that is pushed. `commit` is all zeros for one that is deleted."""

    local_ref: str
    commit: str
    remote_ref: str


def check_in_hook(enforcer: Enforcer, name: str, args: Sequence[str], refs: str) -> None:
    """Judge a commit, its message or a push. `refs` is what Git feeds to pre-push."""
    scope = enforcer.scope
    project = scope.require_project()
    if name == "pre-commit":
        check_staged(enforcer)
        _check_command(enforcer, ("git", "commit"), InProject(scope))
    elif name == "pre-push":
        remote = args[0] if args else os.environ.get("PRE_COMMIT_REMOTE_NAME", "origin")
        for push in _read_pushes(refs):
            _check_push(enforcer, remote, push)
    elif not is_merging(project):
        message = _message(project, scope.cwd / args[0])
        enforcer.check(Action(messages=checked(message), around=InProject(scope)))
    note_fired(scope, enforcer.breaches)
    enforcer.remember_allowed()


def _read_pushes(refs: str) -> list[_Push]:
    """The pre-commit framework feeds us nothing, and names one ref in variables."""
    pushes = [_Push(*row.split()[:3]) for row in refs.splitlines() if row.strip()]
    named = _Push(
        os.environ.get("PRE_COMMIT_LOCAL_BRANCH", ""),
        os.environ.get("PRE_COMMIT_TO_REF", "HEAD"),
        os.environ.get("PRE_COMMIT_REMOTE_BRANCH", ""),
    )
    return pushes or [named]


def _check_push(enforcer: Enforcer, remote: str, push: _Push) -> None:
    project = enforcer.scope.require_project()
    target = push.remote_ref.removeprefix(_BRANCHES)
    branch = Branch(project, Tree(None), [])
    if push.commit.strip("0"):
        is_a_branch = push.local_ref.startswith(_BRANCHES)
        name = push.local_ref.removeprefix(_BRANCHES) if is_a_branch else None
        branch = find_branch(project, Tree(commit_at(project, push.commit)), name, target)

    around = InProject(enforcer.scope, changes=lambda: branch.changes, branch=target or None)
    _check_command(enforcer, ("git", "push", remote, target), around)
    if not push.remote_ref.startswith("refs/tags/"):
        enforcer.check_branch(branch)


def _check_command(enforcer: Enforcer, words: Words, around: InProject) -> None:
    lessons = []
    for lesson in enforcer.judge.lessons:
        able = [check for check in lesson.checks if kind_of(check).judges_git_commands(check)]
        lessons.append(lesson._replace(checks=tuple(able)))
    enforcer.add(Judge(lessons).violations(Action([Command(words)], around=around)))


def _message(project: Path, file: Path) -> str:
    """A message as Git will store it. By default, comments go only if an editor was opened."""
    typed = re.split(rb"(?m)^. -+ >8 -+\r?$", file.read_bytes())[0]
    cleanup = setting(project, "commit.cleanup") or "default"
    has_an_editor = os.environ.get("GIT_EDITOR") != ":"
    strips_comments = cleanup == "strip" or (cleanup == "default" and has_an_editor)
    stored = git(project, "stripspace", *["--strip-comments"] * strips_comments, stdin=typed)
    encoding = setting(project, "i18n.commitEncoding") or "utf-8"
    return stored.decode(encoding, errors="replace").removeprefix("\ufeff")
