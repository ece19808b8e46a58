"""`--require-message`: fires on a commit message that does not match."""

from collections.abc import Iterator

from team_pitfalls.base import globs
from team_pitfalls.base.text import shorten, with_lf
from team_pitfalls.checks.action import Action, Cue, Hit
from team_pitfalls.checks.kinds import text
from team_pitfalls.lessons.lesson import Check, Lesson

validate = text.validate


def example(text: str) -> Action:
    return Action(messages=[text])


def hits(check: Check, lesson: Lesson, action: Action) -> Iterator[Hit]:
    for message in action.messages:
        whole = with_lf(message).strip().encode(errors="replace")
        title = whole.partition(b"\n")[0].rstrip()
        for pattern in check.patterns:
            # The title is tried alone, so that `$` can mean its end.
            if not any(map(globs.regex(pattern).search, (title, whole))):
                yield Hit(f'the message "{shorten(title.decode(), 72)}" does not match {pattern}')


def cues(check: Check, lesson: Lesson) -> Iterator[Cue]:
    yield Cue("shell", [["git"], ["commit"]])
