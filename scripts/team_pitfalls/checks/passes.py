"""Evidence: which commands have passed, and on what content."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from os import environ
from pathlib import Path

from team_pitfalls.base.state import State, name_for
from team_pitfalls.git.fingerprint import digest, digest_files, hash_files
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.shell.command import Words

KEPT = 1000  # entries: a command has one for each of its forms and scopes


class Passes:
    """One worktree's evidence. Commands are kept as digests, since they may hold a secret."""

    def __init__(self, state: State, project: Path) -> None:
        self._state = state
        self._project = project
        self._name = f"evidence/{name_for(str(project))}.json"

    @property
    def files(self) -> str:
        """The fingerprint of the files as they are now."""
        return digest_files(self._hashes)

    def has_passed(self, words: Words, within: Sequence[str] = ()) -> bool:
        """Whether a command's last run exited 0 on the files as they are: all, or some globs'."""
        known = self._state.load(self._name)
        for scope in dict.fromkeys([tuple(within), ()]):
            files_then = str(known.get(_entry_name(words, scope), "")).split()
            # The pre-commit framework hides unstaged edits from the hooks that it runs.
            accepted = files_then[: 2 if "PRE_COMMIT" in environ else 1]
            if accepted and digest_files(self._hashes, scope) in accepted:
                return True
        return False

    def record(self, commands: Collection[Words], passed: bool, lessons: Iterable[Lesson]) -> bool:
        """Keep the outcome of a run. False if it could not be saved.

        A pass is also bound to the files of each `--if-changed` that some lessons have.
        """
        outdated = tuple(map(digest, commands))
        known = self._state.load(self._name)
        known = {name: files for name, files in known.items() if not name.startswith(outdated)}
        if passed and commands:
            staged = hash_files(self._project, without_unstaged=True)
            scopes = {check.values_of("if_changed") for each in lessons for check in each.checks}
            for scope in {(), *scopes}:
                files = f"{digest_files(self._hashes, scope)} {digest_files(staged, scope)}"
                known |= {_entry_name(words, scope): files for words in commands}
        return self._state.save(self._name, dict(list(known.items())[-KEPT:]))

    @cached_property
    def _hashes(self) -> dict[str, str]:
        return hash_files(self._project)


def _entry_name(words: Words, scope: Sequence[str]) -> str:
    return f"{digest(words)} {digest(scope)}" if scope else digest(words)
