"""Which commit messages are checked: the same ones in an agent's hook, in Git's hooks and in CI."""

import os
import re
from pathlib import Path

from team_pitfalls.checks.shell.arguments import read_arguments
from team_pitfalls.checks.shell.command import UNKNOWN, Command
from team_pitfalls.git.folders import git_folder

_TITLES_BY_GIT = (
    "fixup! ",
    "squash! ",
    "amend! ",
    'Revert "',
    'Reapply "',
    "Merge branch ",
    "Merge branches ",
    "Merge remote-tracking branch ",
    "Merge tag ",
    "Merge commit ",
    "Merge pull request #",
    "Squashed commit of the following:",
)


def select_messages_to_check(message: str) -> list[str]:
    """The messages to check: this one, or none if Git generated its title."""
    return [] if message.startswith(_TITLES_BY_GIT) else [message]


def is_merging(project: Path) -> bool:
    """Whether the next commit is a merge, whose message is never checked."""
    return os.path.exists(f"{git_folder(project)}/MERGE_HEAD")


def parse_commit_message(command: Command, project: Path | None) -> str | None:
    """The message of a `git commit`, where all of it is known and it is one to check."""
    arguments = read_arguments(command.words)
    if arguments.name != "git commit" or arguments.previews or arguments.has("--fixup --squash"):
        return None
    message = "\n\n".join(arguments.values("-m --message"))
    if {"-", "/dev/stdin"}.intersection(arguments.values("-F --file")):
        message = command.stdin or ""
    trailers = arguments.values("--trailer")
    if message and trailers:
        # Git stores both `Key=value` and `Key:value` as `Key: value`.
        lines = [re.sub(r"^([\w-]+)\s*[=:]\s*", r"\1: ", trailer) for trailer in trailers]
        message += "\n\n" + "\n".join(lines)
    if UNKNOWN in message or not select_messages_to_check(message):
        return None
    if project and is_merging(project):
        return None
    return message
