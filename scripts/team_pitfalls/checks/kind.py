"""What each kind of check can do. A kind is one file in kinds/, and one row of `KINDS`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from team_pitfalls.base import globs
from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.git.file_change import FileChange
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.field import Field
from team_pitfalls.lessons.lesson import Lesson

# What a kind's hits tell, and so which conditions can narrow it.
Fact = Literal[
    "subject",
    "branch",
    "folder",
    "code",
    "creation",
    "removal",
    "hand",
    "branch changes",
    "alternatives",
]
# What running a check costs. The cheaper ones answer first.
QUICK, READS_FILES, PARSES_FILES = range(3)


class Cue(NamedTuple):
    """Text without which a lesson cannot matter to an event: one word of each group.

    It is sought in a "shell" line before that runs, in a line that "ran", in the path of a "file"
    that a tool is about to change, in the path of a file that is "watched" during a call, in what
    is "read", in the name of a "tool", or in a failed command's "output". A cue for the "stop" has
    no words.
    """

    subject: Literal["shell", "ran", "file", "watched", "read", "tool", "output", "stop"]
    groups: Sequence[Sequence[str]] = ()

    @classmethod
    def for_glob(cls, glob: str) -> "Cue":
        """The cue for a change to such a file."""
        return cls("file", [[globs.literal_in(glob)]])


# The lines that commit or publish changes, and so are judged on all that they carry.
CARRYING_CUES = Cue("shell", [["git"], ["commit", "push"]]), Cue("shell", [["gh"], ["create"]])


def cues_for_files(patterns: Sequence[str], endings: Sequence[str] = ("",)) -> list[Cue]:
    """The cues of a check that judges such files, whichever program changes them."""
    words = [globs.literal_in(glob) for glob in patterns if not glob.startswith("!")]
    groups = [words or [""], endings]
    return [Cue("file", groups), Cue("watched", groups), *CARRYING_CUES]


class Kind(ABC):
    """A kind of check."""

    label: str  # of its patterns in Markdown. In lower case, it is also the flag
    metavar: str
    about: str  # for `--help`
    example_is = ""  # a sentence for the author of an example that does not fire
    is_new = True  # whether release 3ee14c9 cannot run it

    pair: Field | None = None  # the label and flag of its `require`, if it has one
    parts: tuple[str, ...] = ()  # the other parts of a check that it alone takes
    scoped_by_paths = False  # whether it fires only within the lesson's paths
    about_workflow = False  # whether it is about how work is done, and not about the project
    is_in_history = False  # whether it judges changed files or messages, so that commits show it
    cost = QUICK

    @property
    def flag(self) -> str:
        """The flag that takes its patterns."""
        return "--" + self.label.lower().replace(" ", "-")

    @abstractmethod
    def validate(self, check: Check) -> None:
        """Raise ValueError if a pattern is not one of this kind."""

    @abstractmethod
    def example(self, text: str, check: Check) -> Action:
        """The action that a Catches or Allows example stands for."""

    @abstractmethod
    def hits(self, check: Check, lesson: Lesson, action: Action) -> Iterable[Hit]:
        """Where an action breaks the check, whatever its conditions."""

    @abstractmethod
    def cues(self, check: Check, lesson: Lesson) -> Iterable[Cue]:
        """What lets the gate rule the check out without parsing anything."""

    def facts(self, check: Check) -> tuple[Fact, ...]:
        """What its hits tell."""
        return "subject", "branch"

    def why_idle(self, check: Check) -> str | None:
        """Why a check that is well formed could still never fire."""
        return None

    def why_unavailable(self) -> str | None:
        """Why no check of this kind can run on this machine."""
        return None

    def why_out_of_scope(self, check: Check, lesson: Lesson) -> str | None:
        """Why it could never fire within a lesson's paths."""
        return None

    def for_examples(self, check: Check) -> Check:
        """The check without what limits it to some files, since an example of text is in none."""
        return check

    def is_misread_by_release_2(self, check: Check) -> bool:
        """Whether release 0.2 would know each of its labels, and take it for another check."""
        return False

    def covers(self, new: Check, old: Check) -> bool:
        """Whether one check of this kind surely fires wherever another does, conditions aside."""
        has_same_parts = (new.require, new.lang) == (old.require, old.lang)
        return has_same_parts and set(old.patterns) <= set(new.patterns)

    def judges_git_commands(self, check: Check) -> bool:
        """Whether it can judge a commit or push in Git's hooks, which are not told the options."""
        return False

    def reads_file(self, path: str, check: Check, lesson: Lesson) -> bool:
        """Whether it looks into a file's text, where a comment can waive it."""
        return False

    def read_ahead(self, check: Check, lesson: Lesson, change: FileChange) -> None:  # noqa: B027
        """Do the work on one file that `hits` will need, while that file is parsed."""

    def met_by(self, check: Check, action: Action) -> str | None:
        """What an action does that a conversation must remember, since the check waits for it."""
        return None

    def files_needed(self, check: Check) -> Sequence[str]:
        """Globs that must each match a file of the project, or the check has gone stale."""
        return ()

    def files_to_read(self, check: Check) -> Sequence[str]:
        """The files that it has agents read. It waits for none that does not exist."""
        return ()

    def commands_needed(self, check: Check) -> Sequence[str]:
        """The shell lines that it has people run."""
        return ()

    def globs_in(self, check: Check) -> Sequence[str]:
        """The check's globs, which the cache keeps ready for use."""
        return ()

    def way_out(self, check: Check) -> str | None:
        """How a person satisfies the check, where its rule may not say."""
        return None
