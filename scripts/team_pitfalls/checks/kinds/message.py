"""`--require-message`: fires on a commit message that does not match."""

from collections.abc import Iterator

from team_pitfalls.base import regexes
from team_pitfalls.base.text import shorten, with_lf
from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.kind import Cue, Kind
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson


class RequireMessage(Kind):
    label = "Require message"
    metavar = "REGEX"
    about = "every commit message matches."
    about_workflow = True

    def validate(self, check: Check) -> None:
        for pattern in check.patterns:
            regexes.compiled(pattern)

    def example(self, text: str) -> Action:
        return Action(messages=[text])

    def hits(self, check: Check, lesson: Lesson, action: Action) -> Iterator[Hit]:
        for message in action.messages:
            whole = with_lf(message).strip()
            title = whole.partition("\n")[0].rstrip()
            for pattern in check.patterns:
                # The title is tried alone, so that `$` can mean its end.
                if not regexes.search(pattern, title) and not regexes.search(pattern, whole):
                    yield Hit(f'the message "{shorten(title, 72)}" does not match {pattern}')

    def cues(self, check: Check, lesson: Lesson) -> Iterator[Cue]:
        yield Cue("shell", [["git"], ["commit"]])
