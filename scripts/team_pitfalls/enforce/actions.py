"""Turning what happens in a project into the action that checks look at."""

from collections.abc import Iterable, Sequence

from team_pitfalls.checks.action import READ, Action, ToolUse
from team_pitfalls.checks.shell.arguments import read_arguments
from team_pitfalls.checks.shell.command import UNKNOWN, Command, Write
from team_pitfalls.checks.shell.readers import list_reader_words
from team_pitfalls.checks.shell.script import Script
from team_pitfalls.enforce.commit_messages import parse_commit_message
from team_pitfalls.enforce.predicted_writes import PlannedFiles, expand_wildcards
from team_pitfalls.enforce.project_context import ProjectContext, is_a_lesson_file
from team_pitfalls.git.file_change import FileChange
from team_pitfalls.knowledge.layers.scope import Scope, is_in_projects_lessons


def make_shell_action(scope: Scope, script: Script, commands: Sequence[Command]) -> Action:
    """Build the action for some or all commands of a line, with all that it reads and writes.

    Changes to lesson files are included.
    """
    files = PlannedFiles(scope)
    for write in script.writes:
        files.write(write, is_generated=_is_generator_output(write, script))
    paths_read = []
    for path in script.reads:
        paths_read += expand_wildcards(path, scope)
    messages = filter(None, (parse_commit_message(command, scope.project) for command in commands))
    return Action(
        commands=commands,
        changes=files.changes(),
        messages=list(messages),
        tools=make_read_uses(paths_read, scope),
        context=ProjectContext(scope, script),
        by_hand=files.list_hand_edited_paths(),
    )


def make_file_action(
    scope: Scope, changes: Iterable[FileChange], branch: str | None = None
) -> Action:
    """Build the action for some changes to a project's files."""
    return Action(
        changes=select_checked_changes(scope, changes), context=ProjectContext(scope, branch=branch)
    )


def make_branch_action(
    scope: Scope, changes: Sequence[FileChange], branch: str | None = None
) -> Action:
    """Build the action for changes that are judged together, as a whole branch."""
    context = ProjectContext(scope, changes=lambda: changes, branch=branch)
    return Action(changes=select_checked_changes(scope, changes), context=context, ends_branch=True)


def select_checked_changes(scope: Scope, changes: Iterable[FileChange]) -> list[FileChange]:
    """Select the changes that checks may see.

    Lessons quote what they forbid, so the text of a lesson file is hidden. The project's own
    lesson files are left out entirely.
    """
    selected = []
    for change in changes:
        if not is_a_lesson_file(change.path, scope):
            selected.append(change)
        elif not is_in_projects_lessons(change.path):
            selected.append(change.without_text())
    return selected


def make_read_uses(paths: Iterable[str], scope: Scope) -> list[ToolUse]:
    """Describe reads of some files as tool uses. Reading a symlink also reads its target."""
    names = []
    for path in paths:
        names += [scope.relative(path), scope.relative((scope.cwd / path).resolve())]
    return [ToolUse(READ, name) for name in dict.fromkeys(names)]


def is_commit_or_push(command: Command) -> bool:
    """Whether a command is judged on the changes that it carries."""
    arguments = read_arguments(command.words)
    return arguments.name in ("git commit", "git push", "gh pr create") and not arguments.previews


def _is_generator_output(write: Write, script: Script) -> bool:
    """Whether a write is generated, as in `./generate > api.ts`.

    The output of `echo`, `sed`, `jq` and the like counts as an edit by hand.
    """
    text = write.edit.apply_to("") if write.edit else ""
    writers = script.commands[write.position : write.position + 1]  # one command or none
    if UNKNOWN not in text or not writers:
        return False
    program = writers[0].words[0]
    return program not in ("echo", "printf", "tee", "sponge", *list_reader_words())
