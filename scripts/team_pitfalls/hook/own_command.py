"""Telling a command of ours in an agent's shell line, however it is spelled."""

from team_pitfalls.shell.command import Command, Words, plain_name

_NAMES = "pitfalls", "team_pitfalls"  # the second is what `python -m` runs
_RUN_A_SCRIPT = ".", "source", "sh", "ash", "bash", "dash", "ksh", "mksh", "zsh"


def find_our_arguments(command: Command) -> Words | None:
    """The words after `pitfalls`, also where a shell is given the launcher as its script."""
    words = command.words
    if words[0] in _NAMES:
        return words[1:]
    is_a_git_alias = words[0] == "git" and any(word.startswith("alias.") for word in words)
    if is_a_git_alias and "pitfalls" in words:  # as a project's hooks start the launcher
        return words[words.index("pitfalls") + 1 :]
    if words[0] in _RUN_A_SCRIPT:
        for position, word in enumerate(words):
            if plain_name(word) in _NAMES:
                return words[position + 1 :]
    return None
