"""The checks that run in Git's hooks: pre-commit, commit-msg and pre-push."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.checks.action import Action
from team_pitfalls.checks.judge import Judge
from team_pitfalls.checks.kinds import get_kind
from team_pitfalls.checks.shell.command import Command, Words
from team_pitfalls.enforce.check import check_staged, note_fired
from team_pitfalls.enforce.commit_messages import is_merging, select_messages_to_check
from team_pitfalls.enforce.enforcer import Enforcer
from team_pitfalls.enforce.project_context import ProjectContext
from team_pitfalls.git.branch import Branch, find_branch
from team_pitfalls.git.changes import Tree
from team_pitfalls.git.facts import read_git_config, resolve_commit
from team_pitfalls.git.run import git

HOOKS = "pre-commit", "commit-msg", "pre-push"
_BRANCH_PREFIX = "refs/heads/"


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
        _check_command(enforcer, ("git", "commit"), ProjectContext(scope))
    elif name == "pre-push":
        remote = args[0] if args else os.environ.get("PRE_COMMIT_REMOTE_NAME", "origin")
        for push in _read_pushes(refs):
            _check_push(enforcer, remote, push)
    elif not is_merging(project):  # commit-msg
        message = _read_message(project, scope.cwd / args[0])
        enforcer.check(
            Action(messages=select_messages_to_check(message), context=ProjectContext(scope))
        )
    note_fired(scope, enforcer.breaches)
    enforcer.remember_allowed()


def _read_pushes(refs: str) -> list[_Push]:
    """Parse the input of pre-push. The pre-commit framework passes one ref in variables instead."""
    pushes = [_Push(*row.split()[:3]) for row in refs.splitlines() if row.strip()]
    if pushes:
        return pushes
    from_environment = _Push(
        os.environ.get("PRE_COMMIT_LOCAL_BRANCH", ""),
        os.environ.get("PRE_COMMIT_TO_REF", "HEAD"),
        os.environ.get("PRE_COMMIT_REMOTE_BRANCH", ""),
    )
    return [from_environment]


def _check_push(enforcer: Enforcer, remote: str, push: _Push) -> None:
    project = enforcer.scope.require_project()
    target = push.remote_ref.removeprefix(_BRANCH_PREFIX)
    branch = Branch(project, Tree(None), [])
    is_deletion = not push.commit.strip("0")
    if not is_deletion:
        is_a_branch = push.local_ref.startswith(_BRANCH_PREFIX)
        name = push.local_ref.removeprefix(_BRANCH_PREFIX) if is_a_branch else None
        branch = find_branch(project, Tree(resolve_commit(project, push.commit)), name, target)

    context = ProjectContext(enforcer.scope, changes=lambda: branch.changes, branch=target or None)
    _check_command(enforcer, ("git", "push", remote, target), context)
    if not push.remote_ref.startswith("refs/tags/"):
        enforcer.check_branch(branch)


def _check_command(enforcer: Enforcer, words: Words, context: ProjectContext) -> None:
    """Judge the Git command itself, with only the checks that need not know its options."""
    lessons = []
    for lesson in enforcer.judge.lessons:
        applicable = [
            check for check in lesson.checks if get_kind(check).judges_git_commands(check)
        ]
        lessons.append(lesson._replace(checks=tuple(applicable)))
    action = Action([Command(words)], context=context)
    enforcer.add(Judge(lessons).violations(action))


def _read_message(project: Path, file: Path) -> str:
    """A message as Git will store it. By default, Git strips comments only if an editor ran."""
    # Git drops everything below its "scissors" line, such as the diff of `commit --verbose`.
    typed = re.split(rb"(?m)^. -+ >8 -+\r?$", file.read_bytes())[0]
    cleanup = read_git_config(project, "commit.cleanup") or "default"
    has_an_editor = os.environ.get("GIT_EDITOR") != ":"  # Git sets ":" when it opens none
    strips_comments = cleanup == "strip" or (cleanup == "default" and has_an_editor)
    flags = ["--strip-comments"] if strips_comments else []
    stored = git(project, "stripspace", *flags, stdin=typed)
    encoding = read_git_config(project, "i18n.commitEncoding") or "utf-8"
    return stored.decode(encoding, errors="replace").removeprefix("\ufeff")
