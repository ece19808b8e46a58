"""`--changing` with `--also`: fires on a branch that changes the first, and not the second."""

from collections.abc import Iterator

from team_pitfalls.base import globs
from team_pitfalls.checks.action import Action, Hit, changed_files
from team_pitfalls.checks.kind import Cue, Fact, make_file_cues
from team_pitfalls.checks.kinds.path import AboutFiles, read_added_lines, split_example_paths
from team_pitfalls.git.file_change import make_file_creation
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.field import Field
from team_pitfalls.lessons.lesson import Lesson


class ChangeTogether(AboutFiles):
    label = "Changing"
    example_hint = "An example is the changed paths."
    about = "A change to such a file calls for --also, or for --read-first."
    plan_hint = 'globs, and in "require" what must change too'
    pair = Field("What the same branch must change too.", "Also", "--also", "GLOB")
    is_in_history = True

    def example(self, text: str, check: Check) -> Action:
        changes = [make_file_creation(path) for path in split_example_paths(text)]
        return Action(changes=changes, ends_branch=True)

    def find_hits(self, check: Check, lesson: Lesson, action: Action) -> Iterator[Hit]:
        if not action.ends_branch:
            return
        branch_changes = action.context.branch_changes()
        changes = action.changes if branch_changes is None else branch_changes
        if any(not change.is_deleted for change in changed_files(check.alternatives, changes)):
            return
        what = f"changes with no change to {' or '.join(check.alternatives)}"
        for change in changed_files(check.patterns, changes):
            added = None if branch_changes is None else read_added_lines(change, check)
            yield Hit(what, change.path, subject=added, change=change)

    def make_cues(self, check: Check, lesson: Lesson) -> list[Cue]:
        return [Cue("stop"), *make_file_cues(check.patterns)]

    def list_facts(self, check: Check) -> tuple[Fact, ...]:
        return "subject", "branch", "creation", "alternatives"

    def explain_never_firing(self, check: Check) -> str | None:
        return super().explain_never_firing(check) or globs.explain_never_firing(check.alternatives)

    def list_needed_files(self, check: Check) -> tuple[str, ...]:
        return check.patterns

    def list_globs(self, check: Check) -> tuple[str, ...]:
        return *check.patterns, *check.alternatives
