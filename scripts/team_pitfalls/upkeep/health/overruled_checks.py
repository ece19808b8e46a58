"""Checks that people overrule more often than they obey. Such a check is probably too wide."""

import shlex
from collections.abc import Iterator, Mapping, Sequence

from team_pitfalls.base.text import format_count
from team_pitfalls.knowledge.stale.update_command import format_update_prefix
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.upkeep.health.attention import Finding
from team_pitfalls.upkeep.health.history import Record

_MIN_EXCEPTIONS = 2  # A single exception does not show that a check is too wide.


def find_nuisances(
    lessons: Mapping[str, Lesson],
    fired: Mapping[str, int],
    lifted: Mapping[str, int],
    records: Sequence[Record],
) -> Iterator[Finding]:
    """Each check that was mostly lifted on this machine, or mostly excused in the history."""
    for key, times in lifted.items():
        if key in lessons and _is_majority(times, fired.get(key, 0)):
            firings = format_count(fired.get(key, 0), "time")
            fact = f"{key} fired {firings} in 30 days, and was lifted {times} times"
            yield Finding("mostly-lifted", [key], f"{fact}; {_suggest_narrowing(lessons[key])}")
    for key, _, since in records:
        if _is_majority(since.excused, since.breaches):
            fact = f"{since.excused} of the {since.breaches} commits that broke {key} were excused"
            yield Finding("mostly-excused", [key], f"{fact}; {_suggest_narrowing(lessons[key])}")


def _is_majority(part: int, whole: int) -> bool:
    return part >= _MIN_EXCEPTIONS and part > whole / 2


def _suggest_narrowing(lesson: Lesson) -> str:
    if len(lesson.checks) != 1:
        return f"narrow the check that is too wide; to see them: pitfalls show {lesson.key}"
    # A flag replaces its stored values, so those are repeated.
    existing_flags = [
        f"--unless {shlex.quote(regex)}"
        for regex in lesson.checks[0].get_condition_values("unless")
    ]
    return f"narrow it: {' '.join([format_update_prefix(lesson), *existing_flags])} --unless REGEX"
