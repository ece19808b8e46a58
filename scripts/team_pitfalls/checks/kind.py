"""What each kind of check can do. A kind is one file in kinds/, and one row of `KINDS`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from team_pitfalls.base import globs
from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson


class Cue(NamedTuple):
    """Text without which a lesson cannot matter to a tool call: one word of each group.

    It is sought in a "shell" line before that runs, in a line that "ran", in the path of a "file"
    that changes, or in a failed command's "output".
    """

    subject: Literal["shell", "ran", "file", "output"]
    groups: Sequence[Sequence[str]]

    @classmethod
    def for_glob(cls, glob: str) -> "Cue":
        """The cue for a change to such a file."""
        return cls("file", [[globs.literal_in(glob)]])


class Kind(ABC):
    """A kind of check."""

    label: str  # of its patterns in Markdown. In lower case, it is also the flag
    metavar: str
    about: str  # for `--help`

    takes_require = False  # whether it has the part `--require`
    scoped_by_paths = False  # whether it fires only within the lesson's paths
    about_workflow = False  # whether it is about how work is done, and not about the project
    # Git does not tell its hooks a command's options, so most kinds must not judge that command.
    judges_git_commands = False

    @property
    def flag(self) -> str:
        """The flag that takes its patterns."""
        return "--" + self.label.lower().replace(" ", "-")

    @abstractmethod
    def validate(self, check: Check) -> None:
        """Raise ValueError if a pattern is not one of this kind."""

    @abstractmethod
    def example(self, text: str) -> Action:
        """The action that a Catches or Allows example stands for."""

    @abstractmethod
    def hits(self, check: Check, lesson: Lesson, action: Action) -> Iterable[Hit]:
        """Where an action breaks the check."""

    @abstractmethod
    def cues(self, check: Check, lesson: Lesson) -> Iterable[Cue]:
        """What lets the gate rule the check out without parsing anything."""

    def covers(self, new: Check, old: Check) -> bool:
        """Whether one check of this kind surely fires wherever another does."""
        return set(old.patterns) <= set(new.patterns) and new.require == old.require

    def globs_in(self, check: Check) -> Sequence[str]:
        """The check's globs, which the cache keeps ready for use."""
        return ()

    def way_out(self, check: Check) -> str | None:
        """How a person satisfies the check, where its rule may not say."""
        return None
