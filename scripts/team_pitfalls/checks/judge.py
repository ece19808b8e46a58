"""Running lessons' checks against an action."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.text import join_non_empty, shorten
from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.conditions import CONDITIONS, meets_conditions
from team_pitfalls.checks.kind import PARSES_FILES
from team_pitfalls.checks.kinds import get_kind
from team_pitfalls.checks.waivers import find_new_waivers
from team_pitfalls.git.file_change import FileChange
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson

Excuse = Literal["waiver", "trailer", "user"]


class Violation(NamedTuple):
    """A check that fired, and where. `quote` is the offending message, for a replay."""

    lesson: Lesson
    check: Check
    what: str
    path: str | None = None
    line: int | None = None
    quote: str = ""
    commit: str | None = None
    change: FileChange | None = None
    identity: str = ""  # see Hit.identity
    excused_by: Excuse | None = None

    @property
    def blocks(self) -> bool:
        """A constraint blocks; anything weaker warns."""
        return self.lesson.blocks and not self.check.ask

    @property
    def asks(self) -> bool:
        """Whether an agent needs the user's permission for it. A person only gets a warning."""
        return self.lesson.blocks and self.check.ask

    @property
    def place(self) -> str:
        """The commit, file and line, as far as they are known."""
        file = f"{self.path}:{self.line}" if self.line else self.path
        return join_non_empty(" ", [self.commit and self.commit[:10], file])

    @property
    def message(self) -> str:
        """The rule, its reason and the offence: enough to correct course in one step."""
        lines = [self.lesson.rule]
        if self.lesson.why:
            lines.append(f"  Why: {shorten(self.lesson.why, 300)}")
        lines.append(f"  Here: {join_non_empty(': ', [self.place, self.what])}")
        if self.asks:
            lines.append("  An agent needs the user's word for this.")
        if way_out := get_kind(self.check).way_out(self.check):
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
    """Runs the checks of some lessons.

    `troubles` collects a message for each check that failed to run, and `unread` one for each
    file that was too large to read.
    """

    def __init__(self, lessons: Iterable[Lesson]) -> None:
        self.lessons = [lesson for lesson in lessons if lesson.in_force]
        self.troubles: set[str] = set()
        self.unread: set[str] = set()

    def find_all(self, action: Action) -> Iterator[Violation]:
        """Yield every violation in an action, including waived ones. Cheap checks run first."""
        reported = set()
        for lesson, check in self._order_checks_by_cost(action):
            try:
                violations = list(self._run_check(check, lesson, action))
            except Exception as error:  # one check's failure must not discard what others find
                self.troubles.add(f"{lesson.key}: {str(error) or type(error).__name__}")
                continue
            for violation in violations:
                offence = lesson.id, lesson.rule, violation.blocks, violation.what, violation.place
                if offence not in reported:
                    reported.add(offence)
                    yield violation

    def violations(self, action: Action) -> list[Violation]:
        """The violations in an action that are not waived, blocking ones first."""
        violations = self.find_all(action)
        return sort_blocking_first(
            violation for violation in violations if not violation.excused_by
        )

    def _order_checks_by_cost(self, action: Action) -> Iterator[tuple[Lesson, Check]]:
        """Yield the checks, cheapest first. No file is parsed until the cheap ones have run."""
        checks = []
        for lesson in self.lessons:
            for check in lesson.checks:
                checks.append((lesson, check))
        checks.sort(key=lambda pair: get_kind(pair[1]).cost)

        parsing_checks = []
        for lesson, check in checks:
            if get_kind(check).cost == PARSES_FILES:
                parsing_checks.append((lesson, check))
            else:
                yield lesson, check

        # Syntax trees are too large to keep, so all checks see one file before the next is parsed.
        for change in filter(action.is_in_focus, action.changes):
            for lesson, check in parsing_checks:
                with suppress(Exception):  # the error is reported when the check itself runs
                    get_kind(check).read_ahead(check, lesson, change)
        yield from parsing_checks

    def _run_check(self, check: Check, lesson: Lesson, action: Action) -> Iterator[Violation]:
        for hit in find_hits(check, lesson, action):
            yield _make_violation(lesson, check, hit)
        for change in filter(action.is_in_focus, action.changes):
            if not get_kind(check).reads_file(change.path, check, lesson):
                continue
            if change.is_unreadable:
                self.unread.add(f"{change.path} is too large for a check to read, or in LFS")
            elif action.by_agent and lesson.blocks and change.can_gain_text:
                # An agent needs the user's permission to waive a constraint.
                for hit in find_new_waivers(lesson.key, change):
                    yield _make_violation(lesson, check._replace(ask=True), hit)


def find_hits(check: Check, lesson: Lesson, action: Action) -> Iterator[Hit]:
    """Where an action breaks a check, with its conditions. Raises ValueError for a broken one."""
    kind = get_kind(check)
    if any(CONDITIONS[name].needs not in kind.list_facts(check) for name, _ in check.conditions):
        # A condition cannot be evaluated. Ignoring it would block what the author meant to allow.
        return
    for hit in kind.find_hits(check, lesson, action):
        if meets_conditions(check, hit, action):
            yield hit


def sort_blocking_first(found: Iterable[Violation]) -> list[Violation]:
    return sorted(found, key=lambda violation: not violation.blocks)


def _make_violation(lesson: Lesson, check: Check, hit: Hit) -> Violation:
    return Violation(
        lesson,
        check,
        hit.what,
        hit.path,
        hit.line,
        quote=hit.subject[0] if hit.subject and not hit.path else "",
        change=hit.change,
        identity=hit.identity,
        excused_by="waiver" if hit.is_waived else None,
    )
