"""Checks and lessons that several test files use."""

from team_pitfalls.knowledge.writer.edits_of_checks import build_check_from_parts
from team_pitfalls.lessons.lesson import Lesson


def make_check(kind, *patterns, **parts):
    return build_check_from_parts({"kind": kind, "patterns": patterns, **parts})


def make_lesson(*checks, **fields):
    """Return a constraint with the key `a.b`."""
    return Lesson("a.b", None, "Rule.", level="constraint", checks=checks, **fields)


PYTHON_WITHOUT_UV = make_check("command", "python", unless="^uv run ")
UNWRAP = make_check("code", "$X.unwrap()", lang="rust", outside="mod tests { $$$ }")
UNSAFE = make_check("code", "kind:unsafe_block", lang="rust", unless="SAFETY")
MAKE_IN_SRC = make_check("command", "make", **{"in": "src/**"})
