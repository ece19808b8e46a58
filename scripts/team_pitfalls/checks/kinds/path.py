"""`--forbid-path`: fires on a change to a matching file."""

from collections.abc import Iterator

from team_pitfalls.base import globs
from team_pitfalls.checks.action import Action, Hit, changed_files
from team_pitfalls.checks.kind import Cue, Fact, Kind, make_file_cues
from team_pitfalls.git.file_change import FileChange, make_file_creation, make_file_deletion
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson


class AboutFiles(Kind):
    """A kind whose patterns are globs."""

    metavar = "GLOB"

    def validate(self, check: Check) -> None:
        for glob in self.list_globs(check):
            globs.get_glob_regex(glob)

    def explain_never_firing(self, check: Check) -> str | None:
        return globs.explain_never_firing(check.patterns)

    def covers(self, new: Check, old: Check) -> bool:
        return new.require == old.require and globs.surely_covers(new.patterns, old.patterns)

    def list_globs(self, check: Check) -> tuple[str, ...]:
        return check.patterns


class ForbidPath(AboutFiles):
    label = "Forbid path"
    example_hint = "An example is a path."
    about = "A change to such a file."
    plan_hint = "globs"
    has_plain_form = True
    is_in_history = True

    def example(self, text: str, check: Check) -> Action:
        path = text.removeprefix("./")
        change = make_file_deletion(path) if check.has("removed") else make_file_creation(path)
        return Action(changes=[change], by_hand=[path])

    def find_hits(self, check: Check, lesson: Lesson, action: Action) -> Iterator[Hit]:
        for change in changed_files(check.patterns, action.changes):
            if what := _describe_offence(check, change):
                yield Hit(what, change.path, subject=[change.path], change=change)

    def make_cues(self, check: Check, lesson: Lesson) -> list[Cue]:
        cues = make_file_cues(check.patterns)
        if check.has("by_hand"):
            return [cue for cue in cues if cue.subject == "file"]
        return cues

    def list_facts(self, check: Check) -> tuple[Fact, ...]:
        return "subject", "branch", "creation", "removal", "hand"

    def explain_never_firing(self, check: Check) -> str | None:
        if check.has("new") and check.has("removed"):
            return "no file is both --new and --removed; give each a check of its own"
        return super().explain_never_firing(check)

    def covers(self, new: Check, old: Check) -> bool:
        # With --by-hand alone, a deletion passes.
        stops_deleting = not new.has("by_hand") or new.has("removed") or not old.has("removed")
        return super().covers(new, old) and stops_deleting


def _describe_offence(check: Check, change: FileChange) -> str | None:
    if check.has("removed"):
        return "deletes or renames a protected file" if change.is_deleted else None
    if check.has("by_hand"):
        # To delete a generated file is the first step of generating it anew.
        return None if change.is_deleted else "edits by hand a file that a tool must write"
    if check.conditions and change.is_created:
        return "creates a file at a forbidden path"
    return "changes a protected file"


def make_path_check(paths: tuple[str, ...]) -> Check:
    """Build a `--forbid-path` check, for a constraint that is not stored as a lesson."""
    return Check("path", paths)


def split_example_paths(example: str) -> list[str]:
    """Split an example into its space-separated paths."""
    return [path.removeprefix("./") for path in example.split()]


def read_added_lines(change: FileChange, check: Check) -> list[str]:
    """The added lines, for `--matching` and `--unless`. Without those, the file is not read."""
    if check.get_condition_values("matching") or check.get_condition_values("unless"):
        return [line for _, line in change.added]
    return []
