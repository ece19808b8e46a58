"""Evidence: which commands have passed, and on what content."""

from collections.abc import Collection
from functools import cached_property
from os import environ
from pathlib import Path

from team_pitfalls.base.state import State, name_for
from team_pitfalls.git.fingerprint import digest, fingerprint
from team_pitfalls.shell.command import Words

KEPT = 100  # commands


class Passes:
    """One worktree's evidence. Commands are kept as digests, since they may hold a secret."""

    def __init__(self, state: State, project: Path) -> None:
        self._state = state
        self._project = project
        self._name = f"evidence/{name_for(str(project))}.json"

    @cached_property
    def files(self) -> str:
        """The fingerprint of the files as they are now."""
        return fingerprint(self._project)

    def has_passed(self, words: Words) -> bool:
        """Whether a command's last run exited 0, on the files as they are now."""
        files_then = str(self._state.load(self._name).get(digest(words), "")).split()
        # The pre-commit framework hides unstaged edits from the hooks that it runs.
        return bool(files_then) and self.files in files_then[: 2 if "PRE_COMMIT" in environ else 1]

    def record(self, commands: Collection[Words], passed: bool) -> bool:
        """Keep the outcome of a run. False if it could not be saved."""
        known = self._state.load(self._name)
        for words in commands:
            known.pop(digest(words), None)  # so that the latest come last
        if passed and commands:
            files = f"{self.files} {fingerprint(self._project, without_unstaged=True)}"
            known |= dict.fromkeys(map(digest, commands), files)
        return self._state.save(self._name, dict(list(known.items())[-KEPT:]))
