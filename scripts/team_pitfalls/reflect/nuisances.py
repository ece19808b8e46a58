"""Checks that people overrule more often than they obey. Such a check is probably too wide."""

import shlex
from collections.abc import Iterator, Mapping, Sequence

from team_pitfalls.base.text import counted
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.reflect.attention import Finding
from team_pitfalls.reflect.history import Record
from team_pitfalls.reflect.update_command import start_update

_LEAST = 2  # one exception says nothing of a check


def find_nuisances(
    lessons: Mapping[str, Lesson],
    fired: Mapping[str, int],
    lifted: Mapping[str, int],
    records: Sequence[Record],
) -> Iterator[Finding]:
    """Each check that was mostly lifted on this machine, or mostly excused in the history."""
    for key, times in lifted.items():
        if key in lessons and _is_most(times, fired.get(key, 0)):
            firings = counted(fired.get(key, 0), "time")
            fact = f"{key} fired {firings} in 30 days, and was lifted {times} times"
            yield Finding("mostly-lifted", [key], f"{fact}; {_advise(lessons[key])}")
    for key, _, since in records:
        if _is_most(since.excused, since.breaches):
            fact = f"{since.excused} of the {since.breaches} commits that broke {key} were excused"
            yield Finding("mostly-excused", [key], f"{fact}; {_advise(lessons[key])}")


def _is_most(part: int, whole: int) -> bool:
    return part >= _LEAST and part > whole / 2


def _advise(lesson: Lesson) -> str:
    if len(lesson.checks) != 1:
        return f"narrow the check that is too wide; to see them: pitfalls show {lesson.key}"
    # A flag replaces its stored values, so those are repeated.
    kept = [f"--unless {shlex.quote(regex)}" for regex in lesson.checks[0].values_of("unless")]
    return f"narrow it: {' '.join([start_update(lesson), *kept])} --unless REGEX"
