"""The project's lessons as a range's base has them, so that no commit lifts its own gate."""

import re

from team_pitfalls.base.names import IN_PROJECT
from team_pitfalls.formats.parse import parse_bytes
from team_pitfalls.git.repository import Repository
from team_pitfalls.lessons.layout import is_lesson_file
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.store.finding import PROJECT
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.stack import winners


def lessons_at_base(scope: Scope, span: str) -> list[Lesson]:
    """The lessons with checks that were in force where a range starts."""
    start, *end = re.split(r"\.{2,3}", span, maxsplit=1)
    git = Repository(scope.require_project())
    commit = git.commit_at(start or "HEAD") if end else None
    lessons: list[Lesson] = []
    for name, blob in git.tree(commit, IN_PROJECT).items() if commit else ():
        path = name.removeprefix(f"{IN_PROJECT}/")
        if is_lesson_file(path) and not blob.is_link:
            lessons += parse_bytes(path, git.read(blob)).lessons
    return [each._replace(stored_in=PROJECT) for each in winners(lessons).values() if each.checks]
