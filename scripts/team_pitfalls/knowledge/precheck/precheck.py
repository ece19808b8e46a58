"""The pre-check: choosing the lessons that a task calls for."""

import os
import re
from collections.abc import Iterable, Sequence

from team_pitfalls.base import globs
from team_pitfalls.base.text import collapse_whitespace, join_non_empty
from team_pitfalls.git.folders import config_file, read_last_fetch_time
from team_pitfalls.knowledge.layers.naming import read_cached_remotes
from team_pitfalls.knowledge.layers.scope import Scope, find_project_at
from team_pitfalls.knowledge.layers.stack import get_precedence
from team_pitfalls.knowledge.layers.view import View
from team_pitfalls.knowledge.layers.words import find_mentioned_terms
from team_pitfalls.knowledge.precheck.briefing import (
    CONSTRAINTS,
    DIRECTIVES,
    HEADINGS,
    RELEVANT,
    TERMS,
    Briefing,
    Groups,
    fit,
    format_precheck_title,
)
from team_pitfalls.knowledge.precheck.ranking import Match, rank
from team_pitfalls.knowledge.precheck.request import MAX_CHARACTERS, extract_request
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.state.places import PROJECT, TEAM

MAX_RELEVANT = 5
STALE_DAYS = 7


def precheck(view: View, task: str, files: Sequence[str], budget: int, now: float) -> Briefing:
    """Build the briefing that an agent reads before a task."""
    groups = choose(view, task, files)
    title = format_precheck_title(view.scope.repo)
    if not any(groups.values()):
        title += ": none applies"
    header = join_non_empty("\n", [f"{title}.", format_sync_reminder(view.scope, now), view.doubt])
    return fit(header, _apply_project_budget(groups, view.scope), budget)


def choose(view: View, task: str, files: Sequence[str], always_loaded: bool = True) -> Groups:
    """Choose the lessons that a task calls for, grouped by heading and best first.

    With `always_loaded`, the always-loaded lessons are included whatever the task is.
    """
    task_files = [view.scope.relative(path) for path in _find_paths(task)]
    files = [*files, *task_files]
    candidates = [
        lesson for lesson in view.in_force if not lesson.paths or covers_any_file(lesson, files)
    ]
    matches = rank(view.layers, candidates, task) if task.strip() else []
    scores = {match.lesson.key: match.score for match in matches}

    def best_first(lesson: Lesson) -> tuple[object, ...]:
        # The team's constraints are budgeted first, since anyone can commit to a project.
        is_team_constraint = lesson.blocks and lesson.stored_in == TEAM
        return (
            not is_team_constraint,
            get_precedence(lesson),
            -scores.get(lesson.key, 0),
            -len(lesson.seen),
            lesson.key,
        )

    all_terms = (term for lesson in candidates for term in lesson.terms)
    task_terms = find_mentioned_terms(task, all_terms)
    named_keys = {lesson.key for lesson in candidates if not task_terms.isdisjoint(lesson.terms)}
    ranked_keys = select_relevant_keys(
        match for match in matches if match.lesson.key not in named_keys
    )
    folded_task = collapse_whitespace(task.lower())

    def is_called_for(lesson: Lesson) -> bool:
        if always_loaded and lesson.always_loaded:
            return True
        if lesson.loaded_with_its_files or lesson.key in ranked_keys:
            return True
        return is_symptom_in(lesson, folded_task)

    groups: Groups = {CONSTRAINTS: [], TERMS: [], DIRECTIVES: [], RELEVANT: []}
    for lesson in candidates:
        if lesson.key in named_keys:
            heading = CONSTRAINTS if lesson.blocks else TERMS
            groups[heading].append(lesson)
        elif is_called_for(lesson):
            groups[HEADINGS[lesson.level]].append(lesson)
    return {heading: sorted(lessons, key=best_first) for heading, lessons in groups.items()}


def covers_any_file(lesson: Lesson, files: Iterable[str]) -> bool:
    """Whether one of the files is within a lesson's paths."""
    try:
        return any(globs.matches(lesson.paths, file) for file in files)
    except ValueError:  # A hand edit has broken the glob, which lint reports.
        return False


def is_symptom_in(lesson: Lesson, output: str) -> bool:
    """Whether `output`, in lower case and with its spaces collapsed, has the lesson's symptom."""
    return lesson.symptom is not None and collapse_whitespace(lesson.symptom.lower()) in output


def select_relevant_keys(matches: Iterable[Match]) -> set[str]:
    """Select the keys of all relevant lessons that are binding, and the best few optional ones."""
    optional = []
    binding = []
    for match in matches:
        if not match.relevant:
            continue
        lesson = match.lesson
        if lesson.level == "consider" or lesson.load == "relevant":
            optional.append(lesson.key)
        else:
            binding.append(lesson.key)
    return {*binding, *optional[:MAX_RELEVANT]}


def _apply_project_budget(groups: Groups, scope: Scope) -> Groups:
    """Drop the project's lessons that exceed its own budget.

    Beside another knowledge base, a project's settings govern only its own lessons.
    """
    project = scope.base(PROJECT)
    if not project or project.settings.budget >= scope.settings.budget:
        return groups

    project_groups: Groups = {}
    for heading, lessons in groups.items():
        project_groups[heading] = [lesson for lesson in lessons if lesson.stored_in == PROJECT]
    kept = fit("", project_groups, project.settings.budget).lessons

    trimmed: Groups = {}
    for heading, lessons in groups.items():
        trimmed[heading] = [
            lesson for lesson in lessons if lesson.stored_in != PROJECT or lesson in kept
        ]
    return trimmed


def _find_paths(task: str) -> list[str]:
    """List the first 20 words of a task that look like paths."""
    text = task[:MAX_CHARACTERS] + " " + extract_request(task)
    paths = []
    for word in re.findall(r"[A-Za-z0-9_./-]+", text):
        if re.search(r"\w/|\.\w", word) and len(word) < 200:
            paths.append(word.rstrip("."))
    return paths[:20]


def format_sync_reminder(scope: Scope, now: float) -> str | None:
    """Return a reminder if the team's lessons have not been fetched for a week."""
    root = find_project_at(scope.kb)
    if not root or scope.main.kind != TEAM or not read_cached_remotes(root, scope.state):
        return None
    # A clone that has never fetched counts from when its Git config was last written.
    synced_at = read_last_fetch_time(root) or os.path.getmtime(config_file(root))
    days = int((now - synced_at) // 86400)
    return f"Not synced for {days} days; run: pitfalls sync" if days >= STALE_DAYS else None
