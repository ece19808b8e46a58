"""Running lessons' checks against an action."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.text import join_present, shorten
from team_pitfalls.checks.action import Action
from team_pitfalls.checks.kinds import kind_of
from team_pitfalls.lessons.key import keys_in
from team_pitfalls.lessons.lesson import Lesson

SKIP_VARIABLE = "PITFALLS_SKIP"


class Violation(NamedTuple):
    """A check that fired, and where."""

    lesson: Lesson
    what: str
    path: str | None = None
    line: int | None = None
    commit: str | None = None

    @property
    def blocks(self) -> bool:
        """A constraint blocks; anything weaker warns."""
        return self.lesson.blocks

    @property
    def place(self) -> str:
        """The commit, file and line, as far as they are known."""
        file = f"{self.path}:{self.line}" if self.line else self.path
        return join_present(" ", [self.commit and self.commit[:10], file])

    @property
    def message(self) -> str:
        """The rule, its reason and the offence: enough to correct course in one step."""
        lines = [self.lesson.rule]
        if self.lesson.why:
            lines.append(f"  Why: {shorten(self.lesson.why, 300)}")
        lines.append(f"  Here: {join_present(': ', [self.place, self.what])}")
        check = self.lesson.check
        if check and (way_out := kind_of(check).way_out(check)):
            lines.append(f"  {way_out}")
        return "\n".join(lines)

    def to_json(self) -> Json:
        """The violation as `check --json` prints it."""
        return {
            "key": self.lesson.key,
            "repo": self.lesson.repo,
            "level": self.lesson.level,
            "message": self.message,
            "path": self.path,
            "line": self.line,
            "commit": self.commit,
        }


def violations(lessons: Iterable[Lesson], action: Action, skip: str = "") -> list[Violation]:
    """What an action breaks, blocking ones first. `skip` and $PITFALLS_SKIP list keys to pass."""
    skipped = keys_in(skip) | keys_in(os.environ.get(SKIP_VARIABLE, ""))
    found: list[Violation] = []
    for lesson in lessons:
        if not lesson.check or not lesson.in_force or lesson.key in skipped:
            continue
        try:
            hits = dict.fromkeys(kind_of(lesson.check).hits(lesson.check, lesson, action))
        except ValueError:
            continue  # a pattern that was broken by hand; `why_broken` tells the user
        found += (Violation(lesson, *hit) for hit in hits)
    return sorted(found, key=lambda violation: not violation.blocks)
