"""A check proves itself on its own examples, so that one which cannot fire cannot be saved."""

from collections.abc import Iterator

from team_pitfalls.base.text import join_present, shorten
from team_pitfalls.checks.kinds import KINDS, describe, kind_of
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson


def why_broken(check: Check) -> str | None:
    """Why a check cannot run at all, if it cannot."""
    try:
        kind_of(check).validate(check)
    except ValueError as error:
        return f"the check ({shorten(describe(check), 120)}) is not valid: {error}"
    return None


def check_problems(lesson: Lesson) -> Iterator[str]:
    """Each way in which a lesson's check fails to prove itself."""
    check = lesson.check
    if check is None:
        return
    if broken := why_broken(check):
        yield broken
    elif check.require and not kind_of(check).takes_require:
        flags = [kind.flag for kind in KINDS.values() if kind.takes_require]
        yield f"--require goes with {join_present(' or ', flags)}"
    elif not (check.patterns and check.catches and check.allows):
        yield "a check needs a pattern, a --catches example and an --allows example"
    else:
        yield from _wrong_examples(check, lesson)


def _wrong_examples(check: Check, lesson: Lesson) -> Iterator[str]:
    kind = kind_of(check)
    anywhere = lesson._replace(paths=())  # an example of text is in no file

    def fires_on(example: str) -> bool:
        return any(kind.hits(check, anywhere, kind.example(example)))

    way_out = "mend one of the two"
    for example in check.catches:
        if not fires_on(example):
            yield f"the check does not catch {shorten(example, 120)!r}; {way_out}"
    for example in check.allows:
        if fires_on(example):
            yield f"the check fires on the allowed example {shorten(example, 120)!r}; {way_out}"
