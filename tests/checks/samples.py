"""Checks and lessons that several test files use."""

from team_pitfalls.authoring.check_edits import build_check_from_parts
from team_pitfalls.lessons.lesson import Lesson


def check(kind, *patterns, **parts):
    return build_check_from_parts({"kind": kind, "patterns": patterns, **parts})


def lesson(*checks, **fields):
    return Lesson("a.b", None, "Rule.", level="constraint", checks=checks, **fields)


UV = check("command", "python", unless="^uv run ")
UNWRAP = check("code", "$X.unwrap()", lang="rust", outside="mod tests { $$$ }")
UNSAFE = check("code", "kind:unsafe_block", lang="rust", unless="SAFETY")
IN_SRC = check("command", "make", **{"in": "src/**"})
