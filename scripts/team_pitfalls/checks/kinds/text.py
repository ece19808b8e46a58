"""`--forbid-text`: fires on an added line, within the lesson's paths."""

from collections.abc import Iterator

from team_pitfalls.base import globs
from team_pitfalls.base.text import shorten
from team_pitfalls.checks.action import Action, Cue, FileChange, Hit, unnumbered
from team_pitfalls.lessons.lesson import Check, Lesson


def validate(check: Check) -> None:
    for pattern in check.patterns:
        globs.regex(pattern)


def example(text: str) -> Action:
    return Action(changes=[FileChange("example", unnumbered(text))])


def hits(check: Check, lesson: Lesson, action: Action) -> Iterator[Hit]:
    for change in action.changes:
        if not change.added or not globs.matches(lesson.paths or ["*"], change.path):
            continue
        for number, line in change.added:
            data = line.encode(errors="replace")
            for pattern in check.patterns:
                if globs.regex(pattern).search(data):
                    # The line is not quoted: the check may exist because it holds a secret.
                    yield Hit(f"adds a line matching {shorten(pattern, 80)}", change.path, number)
                    break


def cues(check: Check, lesson: Lesson) -> Iterator[Cue]:
    return (Cue("file", [[globs.literal_in(glob)]]) for glob in lesson.paths or ["*"])
