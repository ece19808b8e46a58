"""`--changing` with `--read-first`: fires on an agent's change, until it has read a file."""

from collections.abc import Iterator

from team_pitfalls.base import globs
from team_pitfalls.checks.action import READ, Action, Hit, ToolUse, changed_files
from team_pitfalls.checks.kind import Cue, cues_for_files
from team_pitfalls.checks.kinds.path import AboutFiles, added_lines, paths_in
from team_pitfalls.git.file_change import touched_file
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
        return Action(changes=[touched_file(changed)], tools=tools, by_agent=True, is_example=True)

    def hits(self, check: Check, lesson: Lesson, action: Action) -> Iterator[Hit]:
        if not action.by_agent or self.met_by(check, action):
            return
        for change in changed_files(check.patterns, action.changes):
            if action.around.is_unread(check.require or ""):
                added = None if action.is_example else added_lines(change, check)
                what = f"changes before {check.require} was read"
                yield Hit(what, change.path, subject=added, change=change)

    def met_by(self, check: Check, action: Action) -> str | None:
        for name, path in action.tools:
            if name == READ and globs.matches([_anchored(check)], path):
                return check.require
        return None

    def cues(self, check: Check, lesson: Lesson) -> Iterator[Cue]:
        yield from cues_for_files(check.patterns)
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
