"""`--forbid-tool`: fires on a read, on a use of the web, or on a call to an MCP server."""

from collections.abc import Iterator

from team_pitfalls.base import regexes
from team_pitfalls.base.text import shorten, visible
from team_pitfalls.checks.action import READ, WEB, Action, Hit, ToolUse
from team_pitfalls.checks.kind import Cue, Kind
from team_pitfalls.checks.tools import STEP, names_tool, subjects_of_call
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson


class ForbidTool(Kind):
    label = "Forbid tool"
    example_is = "An example is a name, a space, and the input."
    metavar = "GLOB"
    about = "A call of read, web, or an MCP tool as server/tool."
    about_workflow = True

    def validate(self, check: Check) -> None:
        pass

    def why_idle(self, check: Check) -> str | None:
        for pattern in check.patterns:
            if pattern.startswith(STEP):
                return (
                    f"--forbid-tool takes {pattern.removeprefix(STEP)!r}, with no {STEP} in front"
                )
            if not set(pattern) & set("/*") and pattern not in (READ, WEB):
                way_out = f"give --forbid-tool {READ}, {WEB} or server/tool"
                return f"no tool is called {pattern!r}; {way_out}"
        return None

    def example(self, text: str, check: Check) -> Action:
        name, _, given = text.strip().partition(" ")
        return Action(tools=[ToolUse(name, given.removeprefix("./") if name == READ else given)])

    def hits(self, check: Check, lesson: Lesson, action: Action) -> Iterator[Hit]:
        for name, given in action.tools:
            if _names(check, name):
                what = f"reads {shorten(visible(given), 120)}" if name == READ else f"calls {name}"
                yield Hit(what, subject=[given] if name in (READ, WEB) else subjects_of_call(given))

    def cues(self, check: Check, lesson: Lesson) -> Iterator[Cue]:
        if any(pattern != READ for pattern in check.patterns):
            yield Cue("tool")
        if _names(check, READ):
            # A path may be typed in parts: `cd secrets && cat key`.
            literals = [regexes.literal_in(regex) for regex in check.values_of("matching")]
            yield Cue("read", [[max(literal.split("/"), key=len)] for literal in literals])


def _names(check: Check, tool: str) -> bool:
    return any(names_tool(pattern, tool) for pattern in check.patterns)
