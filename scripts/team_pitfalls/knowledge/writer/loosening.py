"""Deciding whether a change loosens a lesson.

`diff` labels such a change for a reviewer, and a hook stops an agent from making it.
"""

from collections.abc import Iterator, Sequence

from team_pitfalls.base import globs
from team_pitfalls.checks.conditions import CONDITIONS
from team_pitfalls.checks.kinds import get_kind
from team_pitfalls.knowledge.layers.stack import resolve_lesson_key
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson, Lessons, get_level_strength


def is_looser(new: Lesson | None, old: Lesson) -> bool:
    """Whether a lesson that takes another's place may say or stop less than that did."""
    if new is None or not new.in_force:
        return True
    if new.until and (not old.until or new.until < old.until):
        return True
    is_loaded_less = new.load == "relevant" and old.load != "relevant" and old.level != "consider"
    if get_level_strength(new.level) < get_level_strength(old.level) or is_loaded_less:
        return True
    return not _covers_paths(new, old) or not _covers_all_checks(new.checks, old.checks)


def find_loosened_constraints(before: Lessons, after: Lessons) -> Iterator[Lesson]:
    """The constraints that a change lifts, loosens or rewords, directly or by a shadow."""
    for id in before.keys() | after.keys():
        if before.get(id) == after.get(id):
            continue
        repo, key = id
        old = resolve_lesson_key(key, repo, before.get)
        new = resolve_lesson_key(key, repo, after.get)
        if not old or not old.in_force or not old.blocks:
            continue
        # Any rewording counts, because a program cannot tell a clearer rule from its opposite.
        if is_looser(new, old) or (new and new.rule != old.rule):
            yield old


def _covers_paths(new: Lesson, old: Lesson) -> bool:
    if not new.paths:
        return True
    return bool(old.paths) and globs.surely_covers(new.paths, old.paths)


def _covers_all_checks(new: Sequence[Check], old: Sequence[Check]) -> bool:
    """Whether the new checks are certain to stop everything that the old ones did."""
    return all(_is_covered(old_check, new) for old_check in old)


def _is_covered(old_check: Check, new_checks: Sequence[Check]) -> bool:
    return any(_covers_check(new_check, old_check) for new_check in new_checks)


def _covers_check(new: Check, old: Check) -> bool:
    if new.kind != old.kind or new.ask > old.ask or not get_kind(new).covers(new, old):
        return False
    old_conditions = dict(old.conditions)
    for name, values in new.conditions:
        if name not in old_conditions:
            return False
        if not CONDITIONS[name].is_at_least_as_broad(values, old_conditions[name]):
            return False
    return True
