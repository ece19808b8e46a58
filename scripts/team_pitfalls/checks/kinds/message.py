"""`--require-message` and `--forbid-message`: what a commit message must have, or lack."""

from collections.abc import Iterable, Iterator

from team_pitfalls.base import regexes
from team_pitfalls.base.text import checksum, normalize_newlines, shorten
from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.kind import COMMIT_AND_PUSH_CUES, Cue, Kind
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson


class RequireMessage(Kind):
    label = "Require message"
    example_hint = "An example is a message."
    metavar = "REGEX"
    about = "Every commit message matches."
    plan_hint = "regexes that a commit message must match"
    has_plain_form = True
    about_workflow = True
    is_in_history = True

    def validate(self, check: Check) -> None:
        for pattern in check.patterns:
            regexes.compile_regex(pattern)

    def example(self, text: str, check: Check) -> Action:
        return Action(messages=[text])

    def find_hits(self, check: Check, lesson: Lesson, action: Action) -> Iterator[Hit]:
        for title, whole in map(_split_message, action.messages):
            for pattern in check.patterns:
                if not regexes.search(pattern, title) and not regexes.search(pattern, whole):
                    what = f'the message "{shorten(title, 72)}" does not match {pattern}'
                    yield Hit(what, subject=[title, whole], identity=checksum(title))

    def make_cues(self, check: Check, lesson: Lesson) -> Iterable[Cue]:
        return COMMIT_AND_PUSH_CUES


class ForbidMessage(RequireMessage):
    label = "Forbid message"
    about = "A commit message, or a line of one, that matches."
    plan_hint = "regexes that no commit message may match"
    has_plain_form = False

    def find_hits(self, check: Check, lesson: Lesson, action: Action) -> Iterator[Hit]:
        for title, whole in map(_split_message, action.messages):
            for pattern in check.patterns:
                # A trailer is a line of its own, so `^` may mean the start of any.
                for text in *whole.split("\n"), whole:
                    if regexes.search(pattern, text):
                        what = f"the message matches {pattern}"
                        yield Hit(what, subject=[text, title, whole], identity=checksum(title))
                        break


def _split_message(message: str) -> tuple[str, str]:
    """A message's title and whole text. The title is matched alone so that `$` can mean its end."""
    whole = normalize_newlines(message).strip()
    return whole.partition("\n")[0].rstrip(), whole
