"""The project's lessons at the start of a range, so that no commit disables its own checks."""

import re

from team_pitfalls.base.names import IN_PROJECT
from team_pitfalls.git.changes import read_tree
from team_pitfalls.git.facts import resolve_commit
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.layers.stack import pick_winning_lessons
from team_pitfalls.knowledge.markdown.parse import parse_bytes
from team_pitfalls.lessons.layout import is_lesson_file
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.state.places import PROJECT


def load_lessons_at_base(scope: Scope, span: str) -> list[Lesson]:
    """The lessons with checks that were in force where a range starts."""
    start, *end = re.split(r"\.{2,3}", span, maxsplit=1)
    project = scope.require_project()
    if not end:  # a single revision means all of its history, which has no base
        return []
    commit = resolve_commit(project, start or "HEAD")
    if not commit:
        return []

    lessons: list[Lesson] = []
    for name, content in read_tree(project, commit, [IN_PROJECT]).items():
        path = name.removeprefix(f"{IN_PROJECT}/")
        if is_lesson_file(path) and not content.is_link:
            lessons += parse_bytes(path, content.data or b"").lessons
    with_checks = [lesson for lesson in pick_winning_lessons(lessons).values() if lesson.checks]
    return [lesson._replace(stored_in=PROJECT) for lesson in with_checks]
