"""The pre-check, which puts every lesson in view: the order in which its budget is spent."""

import os
from collections.abc import Iterable, Sequence
from zlib import crc32

from team_pitfalls.base.names import MARK, TEAM_RECORD
from team_pitfalls.base.text import join_non_empty
from team_pitfalls.git.folders import config_file, read_last_fetch_time
from team_pitfalls.knowledge.layers.naming import read_cached_remotes
from team_pitfalls.knowledge.layers.scope import Scope, find_project_at
from team_pitfalls.knowledge.layers.view import View
from team_pitfalls.knowledge.precheck.briefing import Briefing
from team_pitfalls.knowledge.precheck.signs import find_called_for, select_by_terms
from team_pitfalls.knowledge.stale.warnings import WAIT_SECONDS, Warnings, describe_stale
from team_pitfalls.lessons.lesson import Lesson, Repo
from team_pitfalls.state.places import PROJECT, TEAM

STALE_DAYS = 7


def precheck(view: View, task: str, files: Sequence[str], budget: int, now: float) -> Briefing:
    """Build the briefing that an agent reads before a task."""
    scope = view.scope
    lessons = sort_by_importance(view.in_force)
    title = format_title(scope.repo, has_lessons=bool(lessons))
    header = join_non_empty("\n", [title, format_sync_reminder(scope, now), view.doubt])

    always = [lesson for lesson in lessons if lesson.always_loaded]
    paths = [*files, scope.spell_for_globs(scope.cwd)]
    called_for = sort_by_importance(find_called_for(view, task, paths))
    first = [lesson for lesson in always + called_for if lesson.blocks]
    first += select_by_terms(called_for, task)
    held_back = _find_over_project_budget([*first, *always, *called_for], scope)

    def drop_held_back(lessons: list[Lesson]) -> list[Lesson]:
        return [lesson for lesson in lessons if lesson not in held_back] if held_back else lessons

    def lay_out(warnings: Warnings) -> Briefing:
        briefing = Briefing.begin(header, lessons, budget, warnings)
        briefing = briefing.show(drop_held_back(first)).list_areas()
        briefing = _show_or_name(briefing, drop_held_back(always))
        briefing = briefing.show(drop_held_back(called_for))
        briefing = briefing.name(called_for).name(always).name(lessons)
        return briefing.show(drop_held_back(always)).add_opening_words()

    # Only the lessons that are shown are examined, and a warning then needs room too.
    briefing = lay_out({})
    warnings = describe_stale(scope, briefing.whole, WAIT_SECONDS)
    return lay_out(warnings) if warnings else briefing


def brief_later(
    title: str,
    to_show: Sequence[Lesson],
    to_name: Sequence[Lesson],
    budget: int,
    warnings: Warnings,
) -> Briefing:
    """Build a briefing for later in a conversation. What does not fit whole is named."""
    to_show = sorted(sort_by_importance(to_show), key=lambda lesson: not lesson.blocks)
    lessons = to_show + sort_by_importance(to_name)
    briefing = Briefing.begin(title, lessons, budget, warnings).list_areas()
    return _show_or_name(briefing, to_show).name(lessons).show(to_show).add_opening_words()


def sort_by_importance(lessons: Iterable[Lesson]) -> list[Lesson]:
    """Sort the repo's lessons first, and then what was seen most and latest."""

    def measure_importance(lesson: Lesson) -> tuple[bool, bool, int, str, int]:
        # Anyone can commit to a project, so its lessons must not crowd out the team's constraints.
        is_team_constraint = lesson.blocks and lesson.stored_in == TEAM
        last_seen = lesson.seen[-1].at if lesson.seen else ""
        # The order of the keys would always leave out the same end of the alphabet.
        lot = crc32(lesson.key.encode())
        return is_team_constraint, lesson.repo is not None, len(lesson.seen), last_seen, lot

    return sorted(lessons, key=measure_importance, reverse=True)


def format_title(repo: Repo, has_lessons: bool = True) -> str:
    """Format the first line of a pre-check."""
    subject = f"Lessons for {repo}" if repo else "General lessons"
    return f"{MARK} {subject}." if has_lessons else f"{MARK} {subject}: none applies."


def _show_or_name(briefing: Briefing, lessons: list[Lesson]) -> Briefing:
    """Show them all if they fit. If not, name them all, and spend half of the budget on them."""
    all_whole = briefing.show_all(lessons)
    if all_whole:
        return all_whole
    limit = briefing.tokens + briefing.budget // 2
    all_named = briefing.name(lessons)
    if {*all_named.whole, *all_named.named}.issuperset(lessons):
        briefing = all_named
    return briefing.show(lessons, limit)


def _find_over_project_budget(lessons: list[Lesson], scope: Scope) -> set[Lesson]:
    """Find the project's lessons that exceed its own budget, and so are only named.

    Beside another knowledge base, a project's settings govern only its own lessons.
    """
    project = scope.base(PROJECT)
    if not project or project.settings.budget >= scope.settings.budget:
        return set()
    own = [lesson for lesson in lessons if lesson.stored_in == PROJECT]
    return set(own) - set(Briefing.begin("", set(own), project.settings.budget).show(own).whole)


def format_sync_reminder(scope: Scope, now: float) -> str | None:
    """Return a reminder if the team's lessons have not been fetched for a week."""
    days = int((now - (_find_last_sync_time(scope) or now)) // 86400)
    return f"Not synced for {days} days; run: pitfalls sync" if days >= STALE_DAYS else None


def _find_last_sync_time(scope: Scope) -> float | None:
    if scope.follower:
        # Each sync touches the record, and so does pulling somebody else's.
        record = scope.follower.folder / TEAM_RECORD
        return os.path.getmtime(record) if record.exists() else None
    root = find_project_at(scope.kb)
    if not root or scope.main.kind != TEAM or not read_cached_remotes(root, scope.state):
        return None
    # A clone that has never fetched counts from when its Git config was last written.
    return read_last_fetch_time(root) or os.path.getmtime(config_file(root))
