"""The pre-check: choosing the lessons that a task calls for."""

import os
import re
from collections.abc import Iterable, Sequence

from team_pitfalls.base import globs
from team_pitfalls.base.text import join_present, one_line
from team_pitfalls.git.folders import config_file, last_fetch
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.recall.briefing import (
    CONSTRAINTS,
    DIRECTIVES,
    HEADINGS,
    RELEVANT,
    TERMS,
    Briefing,
    Groups,
    fit,
    title_for,
)
from team_pitfalls.recall.ranking import Match, rank
from team_pitfalls.recall.request import MAX_CHARACTERS, request_in
from team_pitfalls.store.finding import PROJECT, TEAM
from team_pitfalls.store.naming import remotes_of
from team_pitfalls.store.scope import Scope, project_at
from team_pitfalls.store.stack import precedence
from team_pitfalls.store.view import View
from team_pitfalls.store.words import mentioned

MAX_RELEVANT = 5
STALE_DAYS = 7


def precheck(view: View, task: str, files: Sequence[str], budget: int, now: float) -> Briefing:
    """What to know before a task."""
    groups = choose(view, task, files)
    title = title_for(view.scope.repo)
    if not any(groups.values()):
        title += ": none applies"
    lead = join_present("\n", [f"{title}.", remind_to_sync(view.scope, now), view.doubt])
    return fit(lead, _within_the_projects_budget(groups, view.scope), budget)


def choose(view: View, task: str, files: Sequence[str], always_loaded: bool = True) -> Groups:
    """The lessons that a task calls for, best first, with the always-loaded ones or without."""
    files = [*files, *map(view.scope.relative, _paths_in(task))]
    pool = [lesson for lesson in view.in_force if not lesson.paths or in_play(lesson, files)]
    matches = rank(view.layers, pool, task) if task.strip() else []
    scores = {match.lesson.key: match.score for match in matches}

    def best_first(lesson: Lesson) -> tuple[object, ...]:
        # The team's constraints are budgeted first, since anyone can commit to a project.
        goes_first = lesson.blocks and lesson.stored_in == TEAM
        return (
            not goes_first,
            precedence(lesson),
            -scores.get(lesson.key, 0),
            -len(lesson.seen),
            lesson.key,
        )

    terms = mentioned(task, (term for lesson in pool for term in lesson.terms))
    named = {lesson.key for lesson in pool if not terms.isdisjoint(lesson.terms)}
    relevant = relevant_keys(match for match in matches if match.lesson.key not in named)
    folded_task = one_line(task.lower())

    groups: Groups = {CONSTRAINTS: [], TERMS: [], DIRECTIVES: [], RELEVANT: []}
    for lesson in pool:
        if lesson.key in named:
            groups[CONSTRAINTS if lesson.blocks else TERMS].append(lesson)
        elif (
            (always_loaded and lesson.always_loaded)
            or lesson.loaded_with_its_files
            or lesson.key in relevant
            or symptom_in(lesson, folded_task)
        ):
            groups[HEADINGS[lesson.level]].append(lesson)
    return {heading: sorted(lessons, key=best_first) for heading, lessons in groups.items()}


def in_play(lesson: Lesson, files: Iterable[str]) -> bool:
    """Whether one of the files is within a lesson's paths."""
    try:
        return any(globs.matches(lesson.paths, file) for file in files)
    except ValueError:  # broken by hand; lint names it
        return False


def symptom_in(lesson: Lesson, output: str) -> bool:
    """Whether an error's symptom is in a text, given in lower case with its spaces collapsed."""
    return lesson.symptom is not None and one_line(lesson.symptom.lower()) in output


def relevant_keys(matches: Iterable[Match]) -> set[str]:
    """Of the lessons that are only to be considered, the best few; of the stronger ones, all."""
    optional = []
    binding = []
    for lesson, _, relevant in matches:
        if relevant and (lesson.level == "consider" or lesson.load == "relevant"):
            optional.append(lesson.key)
        elif relevant:
            binding.append(lesson.key)
    return {*binding, *optional[:MAX_RELEVANT]}


def _within_the_projects_budget(groups: Groups, scope: Scope) -> Groups:
    """Beside another knowledge base, a project's settings govern its own lessons alone."""
    project = scope.base(PROJECT)
    if not project or project.settings.budget >= scope.settings.budget:
        return groups
    own = {name: [each for each in groups[name] if each.stored_in == PROJECT] for name in groups}
    kept = fit("", own, project.settings.budget).lessons
    return {
        name: [each for each in lessons if each.stored_in != PROJECT or each in kept]
        for name, lessons in groups.items()
    }


def _paths_in(task: str) -> list[str]:
    paths = []
    for word in re.findall(r"[A-Za-z0-9_./-]+", task[:MAX_CHARACTERS] + " " + request_in(task)):
        if re.search(r"\w/|\.\w", word) and len(word) < 200:
            paths.append(word.rstrip("."))
    return paths[:20]


def remind_to_sync(scope: Scope, now: float) -> str | None:
    """A reminder, if the team's lessons have not been fetched for a week."""
    root = project_at(scope.kb)
    if not root or scope.main.kind != TEAM or not remotes_of(root, scope.state):
        return None
    days = int((now - (last_fetch(root) or os.path.getmtime(config_file(root)))) // 86400)
    return f"Not synced for {days} days; run: pitfalls sync" if days >= STALE_DAYS else None
