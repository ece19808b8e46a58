"""Turning what happens in a project into the action that checks look at."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from team_pitfalls.checks.action import Action, Command, FileChange, Words, unnumbered
from team_pitfalls.shell.effects import Write, commit_message
from team_pitfalls.shell.script import read_shell
from team_pitfalls.store.finding import REFERENCES
from team_pitfalls.store.scope import Scope

if TYPE_CHECKING:
    from team_pitfalls.git.changes import Commit

MAX_MATCHES = 1000


def shell_action(scope: Scope, line: str, commands: Sequence[Command] | None = None) -> Action:
    """A shell line, as it would run in the scope's folder; or only some of its commands."""
    script = read_shell(line)
    commands = script.commands if commands is None else commands
    changes = [change for write in script.writes for change in _changes(scope, write)]
    messages = list(filter(None, (commit_message(each.words, each.stdin) for each in commands)))

    def passed(words: Words) -> bool:
        from team_pitfalls.checks.passes import Passes  # few lines come to need Git

        return scope.project is None or Passes(scope.kb, scope.project).passed(words)

    return Action(commands, file_action(scope, changes).changes, messages, passed)


def commit_action(scope: Scope, commit: "Commit") -> tuple[Action, str]:
    """A commit, and the keys that its trailers pass."""
    skip = " ".join(re.findall(r"(?im)^Pitfalls-Skip:(.*)", commit.message))
    messages = [] if is_exempt(commit.message) else [commit.message]
    return file_action(scope, commit.changes)._replace(messages=messages), skip


def is_exempt(message: str) -> bool:
    """Whether Git wrote a message's title, for a commit that will be squashed away."""
    return message.startswith(("fixup! ", "squash! ", "amend! "))


def file_action(scope: Scope, changes: Iterable[FileChange]) -> Action:
    """Changes to files. Lessons quote what they forbid, so their text is not checked."""
    lessons = scope.relative(str(scope.kb / REFERENCES)) + "/"
    return Action(
        changes=[FileChange(c.path) if c.path.startswith(lessons) else c for c in changes]
    )


def _changes(scope: Scope, write: Write) -> Iterator[FileChange]:
    spelled = os.path.expanduser(write.path).replace("\0", "*")
    matches = glob.iglob(spelled, root_dir=scope.cwd) if "\0" not in write.path else []
    for name in list(islice(matches, MAX_MATCHES)) or [spelled]:
        is_folder = (scope.cwd / name).is_dir()
        if write.source and (is_folder or name.endswith("/")):
            name = os.path.join(name, os.path.basename(write.source.replace("\0", "*").rstrip("/")))
        path = scope.relative(name)
        yield FileChange(path, unnumbered(write.text) if write.text else ())
        if write.source and (scope.cwd / write.source.replace("\0", "*")).is_dir():
            yield FileChange(f"{path}/")
        elif write.whole_folder and not (scope.cwd / name).is_file():
            yield FileChange(f"{path}/")
            if is_folder and scope.project and not path.startswith("/"):
                from team_pitfalls.git.run import git_paths

                yield from map(FileChange, git_paths(scope.project, "ls-files", "--", path))
