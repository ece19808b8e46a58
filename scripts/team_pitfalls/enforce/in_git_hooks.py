"""What each of Git's hooks can see, and so checks."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from team_pitfalls.checks.action import Action
from team_pitfalls.checks.judge import Violation, violations
from team_pitfalls.checks.kinds import kind_of
from team_pitfalls.checks.passes import Passes
from team_pitfalls.enforce.actions import file_action
from team_pitfalls.enforce.check import note_fired
from team_pitfalls.enforce.messages import checked, is_merging
from team_pitfalls.enforce.project import ProjectView
from team_pitfalls.git import changes
from team_pitfalls.git.run import git
from team_pitfalls.shell.command import Command, Words

HOOKS = "pre-commit", "commit-msg", "pre-push"


def check_in_hook(view: ProjectView, name: str, args: Sequence[str], refs: str) -> list[Violation]:
    """What a commit, its message or a push breaks. `refs` is what Git feeds to pre-push."""
    project = view.scope.require_project()
    found = []
    if name == "pre-commit":
        found += violations(view.enforced, file_action(view.scope, changes.staged(project)))
        found += _before_command(view, ("git", "commit"))
    elif name == "pre-push":
        for words in _pushes(args, refs):
            found += _before_command(view, words)
    elif not is_merging(project):
        message = _message(project, view.scope.cwd / args[0])
        found += violations(view.enforced, Action(messages=checked(message)))
    note_fired(view, found)
    return found


def _pushes(args: Sequence[str], refs: str) -> list[Words]:
    """A command for each branch that is pushed. The pre-commit framework names one in variables."""
    remote = args[0] if args else os.environ.get("PRE_COMMIT_REMOTE_NAME", "origin")
    branches = [row.split()[2] for row in refs.splitlines() if row.strip()]
    branches = branches or [os.environ.get("PRE_COMMIT_REMOTE_BRANCH", "")]
    return [("git", "push", remote, branch.removeprefix("refs/heads/")) for branch in branches]


def _before_command(view: ProjectView, words: Words) -> list[Violation]:
    lessons = []
    for lesson in view.enforced:
        if lesson.check and kind_of(lesson.check).judges_git_commands:
            lessons.append(lesson)
    passes = Passes(view.scope.state, view.scope.require_project())

    def has_passed(wanted: frozenset[Words], before: Command) -> bool:
        return all(map(passes.has_passed, wanted))

    return violations(lessons, Action([Command(words)], has_passed=has_passed))


def _message(project: Path, file: Path) -> str:
    """A message as Git will store it. Comments are stripped only when an editor was opened."""
    typed = re.split(rb"(?m)^. -+ >8 -+\r?$", file.read_bytes())[0]
    flags = [] if os.environ.get("GIT_EDITOR") == ":" else ["--strip-comments"]
    return git(project, "stripspace", *flags, stdin=typed).decode("utf-8-sig", errors="replace")
