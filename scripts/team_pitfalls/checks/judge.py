"""Running lessons' checks against an action."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import join_present, shorten
from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.conditions import CONDITIONS
from team_pitfalls.checks.kinds import kind_of
from team_pitfalls.checks.waivers import is_waived, waivers_added
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.key import keys_in
from team_pitfalls.lessons.lesson import Lesson

SKIP_VARIABLE = "PITFALLS_SKIP"
SKIP_TRAILER = "Pitfalls-Skip"


class Violation(NamedTuple):
    """A check that fired, and where. `quote` is the offending message, for a replay."""

    lesson: Lesson
    check: Check
    what: str
    path: str | None = None
    line: int | None = None
    quote: str = ""
    commit: str | None = None

    @property
    def blocks(self) -> bool:
        """A constraint blocks; anything weaker warns."""
        return self.lesson.blocks and not self.check.ask

    @property
    def asks(self) -> bool:
        """Whether an agent needs the user's word for it. A person gets a warning."""
        return self.lesson.blocks and self.check.ask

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
        if self.asks:
            lines.append("  An agent needs the user's word for this.")
        if way_out := kind_of(self.check).way_out(self.check):
            lines.append(f"  {way_out}")
        return "\n".join(lines)

    def to_json(self) -> Json:
        """The violation as `check --json` prints it."""
        return {
            "key": self.lesson.key,
            "repo": self.lesson.repo,
            "stored_in": self.lesson.stored_in,
            "level": self.lesson.level,
            "blocks": self.blocks,
            "message": self.message,
            "path": self.path,
            "line": self.line,
            "commit": self.commit,
        }


class Judge:
    """Some lessons' checks. `troubles` says why each that could not run did not."""

    def __init__(self, lessons: Iterable[Lesson], skip: Iterable[str] = ()) -> None:
        skipped = {*skip, *keys_in(os.environ.get(SKIP_VARIABLE, ""))}
        self.lessons = [each for each in lessons if each.in_force and each.key not in skipped]
        self.troubles: set[str] = set()

    def violations(self, action: Action) -> list[Violation]:
        """What an action breaks, blocking ones first."""
        found: list[Violation] = []
        for lesson in self.lessons:
            for check in lesson.checks:
                try:
                    found += _violations(check, lesson, action)
                except (ValueError, Refusal) as error:  # it was broken by hand, or Git failed
                    self.troubles.add(f"{lesson.key}: {error}")
        once = {(each.lesson.id, each.lesson.rule, each.blocks, *each[2:5]): each for each in found}
        return sorted(once.values(), key=lambda violation: not violation.blocks)


def hits_of(check: Check, lesson: Lesson, action: Action) -> Iterator[Hit]:
    """Where an action breaks a check, with its conditions. Raises ValueError for a broken one."""
    kind = kind_of(check)
    conditions = [(CONDITIONS[name], values) for name, values in check.conditions]
    if any(condition.needs not in kind.facts(check) for condition, _ in conditions):
        return  # to run it without one would stop what its author meant to allow
    for hit in kind.hits(check, lesson, action):
        if all(condition.holds(values, hit, action) for condition, values in conditions):
            yield hit


def _violations(check: Check, lesson: Lesson, action: Action) -> Iterator[Violation]:
    kind = kind_of(check)
    waivable = {}
    for change in action.changes:
        if change.added and kind.can_be_waived_in(change.path, check, lesson):
            waivable[change.path] = change

    for hit in hits_of(check, lesson, action):
        if hit.path not in waivable or not is_waived(lesson.key, hit, waivable[hit.path]):
            quote = hit.subject[0] if hit.subject and not hit.path else ""
            yield Violation(lesson, check, hit.what, hit.path, hit.line, quote)
    if action.by_agent and lesson.blocks:
        for change in waivable.values():
            for hit in waivers_added(lesson.key, change):
                yield Violation(lesson, check._replace(ask=True), hit.what, hit.path, hit.line)
