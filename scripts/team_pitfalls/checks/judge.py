"""Running checks: against an action, and against their own examples."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import shorten
from team_pitfalls.checks.action import Action
from team_pitfalls.checks.kind import kind_of
from team_pitfalls.lessons.key import parse_key
from team_pitfalls.lessons.lesson import Json, Lesson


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
        return self.lesson.level == "constraint"

    @property
    def place(self) -> str:
        """The commit, file and line, as far as they are known."""
        file = ":".join(str(part) for part in (self.path, self.line) if part)
        return " ".join(filter(None, [(self.commit or "")[:10], file]))

    @property
    def message(self) -> str:
        """The rule, its reason and the offence: enough to correct course in one step."""
        why = [f"  Why: {shorten(self.lesson.why, 300)}"] if self.lesson.why else []
        here = ": ".join(filter(None, [self.place, self.what]))
        return "\n".join([self.lesson.rule, *why, f"  Here: {here}"])

    def to_json(self) -> Json:
        """The violation as `check --json` prints it."""
        lesson = {name: getattr(self.lesson, name) for name in ("key", "repo", "level")}
        place = {"path": self.path, "line": self.line, "commit": self.commit}
        return {**lesson, "message": self.message, **place}


def violations(lessons: Iterable[Lesson], action: Action, skip: str = "") -> list[Violation]:
    """What an action breaks, blocking ones first. `skip` and $PITFALLS_SKIP list keys to pass."""
    passed = keys_in(f"{skip} {os.environ.get('PITFALLS_SKIP', '')}")
    found: list[Violation] = []
    for lesson in lessons:
        if lesson.check and lesson.in_force and lesson.key not in passed:
            with suppress(ValueError):  # a pattern broken by hand: `broken_patterns` tells of it
                hits = kind_of(lesson.check).hits(lesson.check, lesson, action)
                found += (Violation(lesson, *hit) for hit in dict.fromkeys(hits))
    return sorted(found, key=lambda violation: not violation.blocks)


def keys_in(text: str) -> set[str]:
    """The keys in a list with commas or spaces."""
    keys = set()
    for word in re.findall(r"[^,\s]+", text):
        with suppress(Refusal):
            keys.add(parse_key(word))
    return keys


def broken_patterns(lesson: Lesson) -> str | None:
    """Why a lesson's check cannot run, if it cannot."""
    if lesson.check:
        try:
            kind_of(lesson.check).validate(lesson.check)
        except ValueError as error:
            return f"the check ({shorten(lesson.check.describe(), 120)}) is not valid: {error}"
    return None


def check_problems(lesson: Lesson) -> Iterator[str]:
    """Why a lesson's check does not prove itself."""
    check = lesson.check
    if check is None:
        return
    if broken := broken_patterns(lesson):
        yield broken
    elif check.require and check.kind != "evidence":
        yield "--require goes with --before"
    elif not (check.patterns and check.catches and check.allows):
        yield "a check needs a pattern, a --catches example and an --allows example"
    else:
        kind, anywhere = kind_of(check), lesson._replace(paths=())
        for examples, fires in (check.catches, True), (check.allows, False):
            for example in examples:
                if any(kind.hits(check, anywhere, kind.example(example))) != fires:
                    outcome = "does not catch" if fires else "fires on the allowed example"
                    yield f"the check {outcome} {shorten(example, 120)!r}; mend one of the two"
