"""`--changing` with `--read-first`: fires on an agent's change, until it has read a file."""

from collections.abc import Iterator

from team_pitfalls.base import globs
from team_pitfalls.checks.action import READ, Action, Hit, ToolUse
from team_pitfalls.checks.kind import Cue
from team_pitfalls.checks.kinds.path import AboutFiles, paths_in
from team_pitfalls.git.file_change import FileChange
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.field import Field
from team_pitfalls.lessons.lesson import Lesson


class ReadFirst(AboutFiles):
    label = "Changing"
    about = "A change to such a file calls for --also, or for --read-first."
    pair = Field("What an agent must have read before.", "Read first", "--read-first", "FILE")
    about_workflow = True

    def example(self, text: str, check: Check) -> Action:
        *read, changed = paths_in(text)
        tools = [ToolUse(READ, path) for path in read]
        return Action(changes=[FileChange(changed)], tools=tools, by_agent=True, is_example=True)

    def hits(self, check: Check, lesson: Lesson, action: Action) -> Iterator[Hit]:
        changes = [each for each in action.changes if globs.matches(check.patterns, each.path)]
        if not action.by_agent or not changes or self.met_by(check, action):
            return
        if action.around.is_unread(check.require or ""):
            for change in changes:
                added = None if action.is_example else [line for _, line in change.added]
                yield Hit(f"changes before {check.require} was read", change.path, subject=added)

    def met_by(self, check: Check, action: Action) -> str | None:
        for name, path in action.tools:
            if name == READ and globs.matches([_anchored(check)], path):
                return check.require
        return None

    def cues(self, check: Check, lesson: Lesson) -> Iterator[Cue]:
        yield from map(Cue.for_glob, check.patterns)
        yield Cue("read", [[globs.literal_in(_anchored(check))]])

    def globs_in(self, check: Check) -> tuple[str, ...]:
        return *check.patterns, _anchored(check)

    def files_needed(self, check: Check) -> tuple[str, ...]:
        return self.globs_in(check)

    def way_out(self, check: Check) -> str:
        return f"Read {check.require}, then make the change."


def _anchored(check: Check) -> str:
    """`AGENTS.md` means the root's, and not one in any folder."""
    return "/" + (check.require or "").removeprefix("./").removeprefix("/")
