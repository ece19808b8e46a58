"""Turning what happens in a project into the action that checks look at."""

from collections.abc import Iterable, Sequence

from team_pitfalls.checks.action import READ, Action, ToolUse
from team_pitfalls.enforce.messages import message_of
from team_pitfalls.enforce.planned import PlannedFiles, expand_wildcards
from team_pitfalls.enforce.surroundings import InProject, is_a_lesson_file
from team_pitfalls.git.file_change import FileChange
from team_pitfalls.shell.arguments import read_arguments
from team_pitfalls.shell.command import UNKNOWN, Command, Write
from team_pitfalls.shell.readers import reader_words
from team_pitfalls.shell.script import Script
from team_pitfalls.store.scope import Scope, is_in_projects_lessons


def shell_action(scope: Scope, script: Script, commands: Sequence[Command]) -> Action:
    """What a line reads and writes, lessons too, and some or all of its commands."""
    files = PlannedFiles(scope)
    for write in script.writes:
        files.write(write, is_generated=_is_a_generators_output(write, script))
    messages = filter(None, (message_of(command, scope.project) for command in commands))
    paths_read = [path for typed in script.reads for path in expand_wildcards(typed, scope)]
    return Action(
        commands,
        files.changes(),
        list(messages),
        reads_in(paths_read, scope),
        InProject(scope, script),
        by_hand=files.paths_by_hand(),
    )


def file_action(scope: Scope, changes: Iterable[FileChange], branch: str | None = None) -> Action:
    """Changes to a project's files."""
    return Action(changes=checked_changes(scope, changes), around=InProject(scope, branch=branch))


def branch_action(scope: Scope, changes: Sequence[FileChange], branch: str | None = None) -> Action:
    """Changes that are judged as a whole."""
    around = InProject(scope, changes=lambda: changes, branch=branch)
    return Action(changes=checked_changes(scope, changes), around=around, ends_branch=True)


def checked_changes(scope: Scope, changes: Iterable[FileChange]) -> list[FileChange]:
    """Lessons quote what they forbid, so their text is not checked; a project's own, not at all."""
    work = []
    for change in changes:
        if not is_a_lesson_file(change.path, scope):
            work.append(change)
        elif not is_in_projects_lessons(change.path):
            work.append(change.without_text())
    return work


def reads_in(paths: Iterable[str], scope: Scope) -> list[ToolUse]:
    """The reads of some files. Through a link, it is one of both names."""
    names = []
    for path in paths:
        names += [scope.relative(path), scope.relative((scope.cwd / path).resolve())]
    return [ToolUse(READ, name) for name in dict.fromkeys(names)]


def commits_or_pushes(command: Command) -> bool:
    """Whether a command is judged on the changes that it carries."""
    arguments = read_arguments(command.words)
    return arguments.name in ("git commit", "git push", "gh pr create") and not arguments.previews


def _is_a_generators_output(write: Write, script: Script) -> bool:
    """`./generate > api.ts` is; `echo`, `sed` or `jq` before the `>` makes it an edit by hand."""
    text = write.edit.applied_to("") if write.edit else ""
    writer = script.commands[write.position : write.position + 1]
    if UNKNOWN not in text or not writer:
        return False
    return writer[0].words[0] not in ("echo", "printf", "tee", "sponge", *reader_words())
