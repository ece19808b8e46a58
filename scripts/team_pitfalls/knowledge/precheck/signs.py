"""The sure signs that a lesson bears on the work: its term, paths, symptom or words.

A path is given from the project's root, and a folder's ends in a slash.
"""

import os
import re
from collections.abc import Iterable, Sequence

from team_pitfalls.base import globs
from team_pitfalls.base.text import collapse_whitespace
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.layers.view import View
from team_pitfalls.knowledge.layers.words import find_mentioned_terms
from team_pitfalls.knowledge.precheck.ranking import rank
from team_pitfalls.knowledge.precheck.request import MAX_CHARACTERS, extract_request
from team_pitfalls.lessons.lesson import Lesson

MAX_BY_WORDS = 5
_MAX_PATHS = 40


def find_called_for(view: View, task: str, paths: Sequence[str] = ()) -> list[Lesson]:
    """Find the lessons that a task calls for, given the other paths that are in play."""
    paths = [*paths, *_find_named_paths(task, view.scope)]
    lessons = [lesson for lesson in view.in_force if not lesson.paths or _covers_any(lesson, paths)]
    called_for = [lesson for lesson in lessons if lesson.paths and lesson.loaded_with_its_files]
    if task.strip():
        called_for += select_by_terms(lessons, task) + select_by_symptom(view.in_force, task)
        strong = [match.lesson for match in rank(view.layers, lessons, task) if match.is_strong]
        called_for += strong[:MAX_BY_WORDS]
    return list(dict.fromkeys(called_for))


def select_by_terms(lessons: Sequence[Lesson], task: str) -> list[Lesson]:
    """Select the lessons that define a term of the task."""
    terms = find_mentioned_terms(task, (term for lesson in lessons for term in lesson.terms))
    return [lesson for lesson in lessons if not terms.isdisjoint(lesson.terms)]


def select_by_paths(lessons: Iterable[Lesson], paths: Sequence[str]) -> list[Lesson]:
    """Select the lessons that are loaded with one of these files or folders."""
    return [
        lesson for lesson in lessons if lesson.loaded_with_its_files and _covers_any(lesson, paths)
    ]


def select_by_symptom(lessons: Iterable[Lesson], output: str) -> list[Lesson]:
    """Select the lessons whose symptom is in a text, whatever its case and spacing."""
    folded = collapse_whitespace(output.lower())
    return [
        lesson
        for lesson in lessons
        if lesson.symptom and collapse_whitespace(lesson.symptom.lower()) in folded
    ]


def _covers_any(lesson: Lesson, paths: Iterable[str]) -> bool:
    try:
        for path in paths:
            matches = globs.matches_folder if path.endswith("/") else globs.matches
            if matches(lesson.paths, path):
                return True
    except ValueError:  # A hand edit has broken the glob, which lint reports.
        pass
    return False


def _find_named_paths(task: str, scope: Scope) -> list[str]:
    """List the words of a task that look like paths, from the current folder or from the root."""
    text = f"{task[:MAX_CHARACTERS]} {extract_request(task)}".replace("\\", "/")
    # A name may be in Chinese, but Chinese prose also runs up to a name without a space.
    words = re.findall(r"[\w./-]+", text, re.ASCII) + re.findall(r"[\w./-]+", text)
    names = [word.rstrip(".") for word in words if re.search(r"\w/|\.\w", word) and len(word) < 200]
    paths = []
    for name in list(dict.fromkeys(names))[:_MAX_PATHS]:
        from_root = os.path.join(scope.project or scope.cwd, name)
        paths += [scope.spell_for_globs(name), scope.spell_for_globs(from_root)]
    return list(dict.fromkeys(paths))
