"""A check proves itself on its own examples, so that one which cannot fire cannot be saved."""

from collections.abc import Iterator

from team_pitfalls.base import globs
from team_pitfalls.base.text import join_present, shorten
from team_pitfalls.checks.conditions import CONDITIONS
from team_pitfalls.checks.judge import hits_of
from team_pitfalls.checks.kinds import KINDS, describe, kind_of
from team_pitfalls.lessons.check import CHECK_PARTS, Check
from team_pitfalls.lessons.lesson import Lesson


def why_off(lesson: Lesson) -> Iterator[str]:
    """Why each of a lesson's checks that does nothing does not."""
    for check in lesson.checks:
        if cause := why_broken(check) or why_idle(check):
            yield f"{lesson.key}: {cause}"


def why_broken(check: Check) -> str | None:
    """Why a check cannot run at all, if it cannot."""
    kind = kind_of(check)
    try:
        if kind.pair and not check.require:
            raise ValueError(f"it needs {kind.pair.flag}")
        kind.validate(check)
        for name, values in check.conditions:
            CONDITIONS[name].validate(values)
    except ValueError as error:
        return _not_valid(check, error)
    return None


def why_idle(check: Check) -> str | None:
    """Why a check that is well formed would never fire, or not as it reads."""
    kind = kind_of(check)
    for name, _ in check.conditions:
        condition = CONDITIONS[name]
        if condition.needs not in kind.facts(check):
            flag = condition.field.flag
            return f"{flag} means nothing to a check of the kind {check.kind}; remove it"
    for part in CHECK_PARTS:
        takers = [other.flag for other in KINDS.values() if part.name in other.parts]
        if takers and getattr(check, part.name) and part.name not in kind.parts:
            return f"{part.flag} goes with {join_present(' or ', takers)}"
    return kind.why_idle(check)


def idle_parts(lesson: Lesson) -> Iterator[str]:
    """What in a lesson could never have an effect. A write is refused for it, and `lint` warns."""
    if said := globs.why_idle(lesson.paths):
        yield said
    for check in lesson.checks:
        if not why_broken(check) and (said := why_idle(check)):
            yield said


def check_problems(lesson: Lesson) -> Iterator[str]:
    """Each way in which a lesson's checks fail to prove themselves."""
    for check in lesson.checks:
        if broken := why_broken(check):
            yield broken
        elif why_idle(check):
            continue
        elif check.require and not kind_of(check).pair:
            yield "--require goes with --before or --before-stop"
        elif check.at_stop and not check.patterns:
            continue  # there is nothing to give an example of
        elif not (check.patterns and check.catches and check.allows):
            yield "a check needs a pattern, a --catches example and an --allows example"
        else:
            try:
                yield from _wrong_examples(check, lesson)
            except ValueError as error:
                yield _not_valid(check, error)


def _wrong_examples(check: Check, lesson: Lesson) -> Iterator[str]:
    anywhere = lesson._replace(paths=())  # an example of text is in no file

    def fires_on(example: str, is_allowed: bool = False) -> bool:
        action = kind_of(check).example(example, check)._replace(is_allowed=is_allowed)
        return any(hits_of(check, anywhere, action))

    way_out = "mend one of the two"
    for example in check.catches:
        if not fires_on(example):
            yield f"the check does not catch {shorten(example, 120)!r}; {way_out}"
    needs = {CONDITIONS[name].needs for name, _ in check.conditions}
    if needs & {"branch", "creation", "branch changes"}:
        way_out += ". An example shows no branch, and no file's age or content"
    for example in check.allows:
        if fires_on(example, is_allowed=True):
            yield f"the check fires on the allowed example {shorten(example, 120)!r}; {way_out}"


def _not_valid(check: Check, error: ValueError) -> str:
    return f"the check ({shorten(describe(check), 120)}) is not valid: {error}"
