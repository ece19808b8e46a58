"""Turning what happens in a project into the action that checks look at."""

import glob
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from team_pitfalls.base.disk import is_within
from team_pitfalls.base.names import REFERENCES
from team_pitfalls.checks.action import Action
from team_pitfalls.git.file_change import FileChange, unnumbered
from team_pitfalls.shell.command import UNKNOWN, Command, Words
from team_pitfalls.shell.effects import Write, commit_message
from team_pitfalls.shell.script import read_shell
from team_pitfalls.store.scope import Scope

MAX_MATCHES = 1000  # of one wildcard


def shell_action(scope: Scope, line: str, commands: Sequence[Command] | None = None) -> Action:
    """A shell line, as it would run in the scope's folder; or only some of its commands."""
    script = read_shell(line)
    if commands is None:
        commands = script.commands
    changes = [change for write in script.writes for change in _changes(scope, write)]
    messages = filter(None, (commit_message(each.words, each.stdin) for each in commands))

    def has_passed(words: Words) -> bool:
        from team_pitfalls.checks.passes import Passes  # few lines come to need Git

        return scope.project is None or Passes(scope.state, scope.project).has_passed(words)

    return Action(commands, file_action(scope, changes).changes, list(messages), has_passed)


def file_action(scope: Scope, changes: Iterable[FileChange]) -> Action:
    """Changes to files. Lessons quote what they forbid, so their text is not checked."""
    lessons = lessons_folder(scope)
    checked = []
    for change in changes:
        checked.append(FileChange(change.path) if is_within(change.path, lessons) else change)
    return Action(changes=checked)


def message_action(message: str) -> Action:
    """A commit's message, unless Git wrote its title for a commit that will be squashed away."""
    if message.startswith(("fixup! ", "squash! ", "amend! ")):
        return Action()
    return Action(messages=[message])


def lessons_folder(scope: Scope) -> str:
    """Where the lessons are, spelled as the path of a change would be."""
    return scope.relative(scope.kb / REFERENCES)


def _changes(scope: Scope, write: Write) -> Iterator[FileChange]:
    source = write.source and write.source.replace(UNKNOWN, "*")
    for name in _expanded(scope, write.path):
        is_folder = (scope.cwd / name).is_dir()
        if source and (is_folder or name.endswith("/")):
            name = os.path.join(name, os.path.basename(source.rstrip("/")))
        path = scope.relative(name)
        yield FileChange(path, unnumbered(write.text or ""))

        if source and (scope.cwd / source).is_dir():
            yield FileChange(f"{path}/")
        elif write.whole_folder and not (scope.cwd / name).is_file():
            yield FileChange(f"{path}/")
            if is_folder and scope.project and not path.startswith("/"):
                from team_pitfalls.git.facts import tracked_under

                yield from map(FileChange, tracked_under(scope.project, path))


def _expanded(scope: Scope, path: str) -> list[str]:
    spelled = os.path.expanduser(path).replace(UNKNOWN, "*")
    if UNKNOWN in path:
        return [spelled]
    return list(islice(glob.iglob(spelled, root_dir=scope.cwd), MAX_MATCHES)) or [spelled]
