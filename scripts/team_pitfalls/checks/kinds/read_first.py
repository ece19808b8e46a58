"""`--changing` with `--read-first`: fires on an agent's change, until it has read a file."""

from collections.abc import Iterator

from team_pitfalls.base import globs
from team_pitfalls.checks.action import READ, SKILL, Action, Hit, ToolUse, changed_files
from team_pitfalls.checks.kind import Cue, Fact, cues_for_files
from team_pitfalls.checks.kinds.path import AboutFiles, added_lines, paths_in
from team_pitfalls.checks.tools import STEP
from team_pitfalls.git.file_change import touched_file
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.field import Field
from team_pitfalls.lessons.lesson import Lesson


class ReadFirst(AboutFiles):
    label = "Changing"
    example_is = "An example is the paths read, then the one changed."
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
            files = list(filter(action.around.has_file, check.alternatives))
            if files and not any(map(action.around.has_read, files)):
                added = None if action.is_example else added_lines(change, check)
                what = f"changes before {' or '.join(files)} was read"
                yield Hit(what, change.path, subject=added, change=change)

    def met_by(self, check: Check, action: Action) -> str | None:
        for name, given in action.tools:
            for file in check.alternatives:
                if name == READ and globs.matches([_anchored(file)], given):
                    return file
                if name == SKILL and _anchored(file).endswith(f"/{given}/SKILL.md"):
                    return file
        return None

    def cues(self, check: Check, lesson: Lesson) -> Iterator[Cue]:
        yield from cues_for_files(check.patterns)
        for file in check.alternatives:
            yield Cue("read", [[globs.literal_in(_anchored(file))]])

    def facts(self, check: Check) -> tuple[Fact, ...]:
        return *super().facts(check), "alternatives"

    def why_idle(self, check: Check) -> str | None:
        if any(file.startswith(STEP) for file in check.alternatives):
            return f"--read-first takes a file; only --before and --require take {STEP}SERVER/NAME"
        return super().why_idle(check)

    def globs_in(self, check: Check) -> tuple[str, ...]:
        return *check.patterns, *map(_anchored, check.alternatives)

    def files_needed(self, check: Check) -> tuple[str, ...]:
        return self.globs_in(check)

    def files_to_read(self, check: Check) -> tuple[str, ...]:
        return check.alternatives

    def way_out(self, check: Check) -> str:
        return f"Read {check.require}, then make the change."


def _anchored(file: str) -> str:
    """`AGENTS.md` means the root's, and not one in any folder."""
    return "/" + file.removeprefix("./").removeprefix("/")
