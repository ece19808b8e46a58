"""What changed in a knowledge base, in Markdown, for a reviewer."""

import re
from collections.abc import Iterable, Iterator

from team_pitfalls.base import markup
from team_pitfalls.base.text import collapse_whitespace, format_count, strip_hidden_characters
from team_pitfalls.checks.kinds import describe, describe_effect, get_kind
from team_pitfalls.knowledge.layers.cache import Layer, build_memory_layer
from team_pitfalls.knowledge.layers.stack import (
    find_lessons_seen_from,
    list_layers_for_repo,
    resolve_lesson_key,
)
from team_pitfalls.knowledge.layers.team_record import TeamRecord
from team_pitfalls.knowledge.precheck.budget import count_always_loaded_tokens
from team_pitfalls.knowledge.precheck.look_alikes import are_nearly_identical, find_nearest
from team_pitfalls.knowledge.writer.loosening import is_looser
from team_pitfalls.lessons.lesson import FIELDS, Lesson, Lessons, Repo
from team_pitfalls.state.places import PERSONAL, PROJECT, TEAM
from team_pitfalls.team.changes import LessonChange, changes

NO_CHANGE = "No lesson changed.\n"
MAX_COMPARED = 200  # new lessons for which look-alikes are sought

_TABLE_HEAD = "| Change | Lesson | Where | What agents are told |\n|---|---|---|---|"
_GENERAL_AUDIENCE = {
    TEAM: "every repo",
    PROJECT: "general, in this project only",
    PERSONAL: "every repo, for you alone",
}
_ORIGINS = {
    "team": "general, from the team",
    "pending": "general, **pending**: the team does not have this",
    "missing": "general, **missing**: `sync` will restore it",
}
# The rule and the check each have a place of their own in the report.
_LISTED_FIELDS = [field.name for field in FIELDS if field.content and field.label] + ["reason"]


def report(before: Lessons, after: Lessons, budget: int, record: TeamRecord | None = None) -> str:
    """The changes, and what follows from them. A project that follows a team has a `record`."""
    lesson_changes = changes(before, after)
    if not lesson_changes:
        return NO_CHANGE
    edits = [change for change in lesson_changes if change.kind != "seen"]
    parts = []
    if edits:
        parts.append("\n".join([_TABLE_HEAD, *(_render_row(edit, record) for edit in edits)]))
    parts += _render_section("Checks", _describe_check_changes(edits, before, after))
    parts += _render_section("Shadows", _describe_shadows(edits, after))
    parts += _render_section("Look-alikes", _describe_look_alikes(edits, after))
    parts += _render_section("Budget", _describe_cost_changes(edits, before, after, budget))
    seen_again = ", ".join(_describe_sighting_changes(lesson_changes))
    if seen_again:
        parts.append(f"Seen again: {seen_again}.")
    return "\n\n".join(parts or ["Only the notes of sightings changed."]) + "\n"


def find_origin(change: LessonChange, record: TeamRecord | None) -> str | None:
    """Say who made a change to a follower's general layer: one of `_ORIGINS`. Otherwise None."""
    lesson = change.lesson
    if record is None or lesson.repo:
        return None
    if change.kind == "deleted":
        return "missing" if lesson.key in record.digests else "team"
    return "team" if record.is_as_recorded(lesson) else "pending"


def _render_section(title: str, lines: Iterable[str]) -> list[str]:
    items = "\n".join(f"- {line}" for line in lines)
    return [f"**{title}**", items] if items else []


def _render_row(change: LessonChange, record: TeamRecord | None) -> str:
    lesson = change.lesson
    origin = find_origin(change, record)
    where = _ORIGINS[origin] if origin else _format_text(_describe_audience(lesson))
    if lesson.paths:
        where += f", in {_format_text(lesson.paths)}"
    cells = change.kind, markup.span(lesson.key), where, " ".join(_describe_instruction(change))
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _describe_audience(lesson: Lesson) -> str:
    """Whom a lesson's layer is for."""
    return lesson.repo or _GENERAL_AUDIENCE[lesson.stored_in]


def _describe_instruction(change: LessonChange) -> Iterator[str]:
    kind, lesson, old = change
    if kind in ("retired", "deleted"):
        yield f"No longer: {_format_text(lesson.rule)}"
        if lesson.reason:
            yield f"Reason: {_format_text(lesson.reason)}"
        return

    yield f"{lesson.level}: {_format_text(lesson.rule)}"
    if old is None:
        if lesson.until:
            yield f"Until {lesson.until}."
        if lesson.why:
            yield f"Why: {_format_text(lesson.why)}"
        return

    if old.rule != lesson.rule:
        yield f"Was: {_format_text(old.rule)}"
    for name in _LISTED_FIELDS:
        old_value, new_value = getattr(old, name), getattr(lesson, name)
        if old_value != new_value:
            yield f"({name}: {_format_text(old_value)} → {_format_text(new_value)})"


def _describe_check_changes(
    edits: list[LessonChange], before: Lessons, after: Lessons
) -> Iterator[str]:
    """How the checks of each key changed in its layer. A shadow replaces the general check."""
    for _, lesson, _ in edits:
        old = resolve_lesson_key(lesson.key, lesson.repo, before.get)
        new = resolve_lesson_key(lesson.key, lesson.repo, after.get)
        old_checks, new_checks = _describe_checks(old), _describe_checks(new)
        if old_checks == new_checks:
            continue
        if not old or not old_checks:
            yield f"Newly enforced: {_format_name(lesson)} {new_checks}"
        elif not new_checks:
            yield f"Loosened, no longer enforced: {_format_name(lesson)} {old_checks}"
        else:
            label = "Loosened" if is_looser(new, old) else "Tightened"
            yield f"{label}: {_format_name(lesson)} now {new_checks}; before, it {old_checks}"


def _describe_checks(lesson: Lesson | None) -> str:
    if not lesson or not lesson.in_force:
        return ""
    descriptions = []
    for check in lesson.checks:
        check_text = markup.span(collapse_whitespace(describe(check)))
        description = f"{describe_effect(check, lesson)} ({check_text})"
        if lesson.paths and get_kind(check).scoped_by_paths:
            description += f" in {_format_text(lesson.paths)}"
        if lesson.until:
            description += f" until {lesson.until}"
        descriptions.append(description)
    return " and ".join(descriptions)


def _describe_shadows(edits: list[LessonChange], after: Lessons) -> Iterator[str]:
    for kind, lesson, _ in edits:
        general = after.get((None, lesson.key))
        if not general or not general.active:
            continue
        if lesson.repo:
            verb = "no longer shadows" if kind in ("retired", "deleted") else "shadows"
            yield f"{_format_name(lesson)} {verb} the general lesson: {_format_text(general.rule)}"
        elif repos := _find_shadowing_repos(lesson.key, after):
            name = _format_name(lesson)
            yield f"{name} does not reach {_format_text(repos)}, where it is shadowed"


def _find_shadowing_repos(key: str, lessons: Lessons) -> tuple[str, ...]:
    repos = []
    for lesson in lessons.values():
        if lesson.key == key and lesson.active and lesson.repo:
            repos.append(lesson.repo)
    return tuple(repos)


def _describe_look_alikes(edits: list[LessonChange], after: Lessons) -> Iterator[str]:
    """The added or reworded lessons that are nearly the same as another. A pair is named once."""
    fresh = [lesson for kind, lesson, _ in edits if kind in ("added", "reworded") and lesson.active]
    to_compare = fresh[:MAX_COMPARED]
    skipped = fresh[MAX_COMPARED:]
    layers: dict[Repo, Layer] = {}
    for repo in {None, *(lesson.repo for lesson in to_compare)}:
        in_layer = (lesson for lesson in after.values() if lesson.repo == repo and lesson.active)
        layers[repo] = build_memory_layer(repo, in_layer)

    reported = set()
    for lesson in to_compare:
        stack = [layers[repo] for repo in list_layers_for_repo(lesson.repo)]
        candidates = (candidate for layer in stack for candidate in layer.lessons)
        for similar in find_nearest(stack, candidates, lesson):
            if are_nearly_identical(lesson, similar) and (similar.id, lesson.id) not in reported:
                reported.add((lesson.id, similar.id))
                names = f"{_format_name(lesson)} looks like {_format_name(similar)}"
                yield f"{names}: {_format_text(similar.rule)}"
    if skipped:
        yield f"{format_count(len(skipped), 'other lesson')} not compared"


def _describe_cost_changes(
    edits: list[LessonChange], before: Lessons, after: Lessons, budget: int
) -> Iterator[str]:
    """The layers whose cost changed, and the repos that a general lesson takes over the budget."""
    edited_layers = {change.lesson.repo: _describe_audience(change.lesson) for change in edits}
    affected_repos = []
    if None in edited_layers:  # a general lesson is loaded in every repo
        affected_repos = sorted({repo for repo, _ in after if repo})
    for repo in dict.fromkeys([*edited_layers, *affected_repos]):
        old_cost = count_always_loaded_tokens(
            find_lessons_seen_from(repo, before.values()).values(), repo
        )
        new_cost = count_always_loaded_tokens(
            find_lessons_seen_from(repo, after.values()).values(), repo
        )
        if old_cost == new_cost:
            continue
        layer = _format_text(edited_layers.get(repo, repo))
        line = f"{layer}: {old_cost:,} → {new_cost:,} of {budget:,} tokens always loaded"
        if new_cost > budget:
            yield f"{line}, **over the budget**"
        elif repo in edited_layers:
            yield line


def _describe_sighting_changes(lesson_changes: list[LessonChange]) -> Iterator[str]:
    for _, lesson, old in lesson_changes:
        if old and lesson.active and len(lesson.seen) != len(old.seen):
            yield f"{_format_name(lesson)} {len(lesson.seen) - len(old.seen):+}"


def _format_name(lesson: Lesson) -> str:
    key = markup.span(lesson.key)
    return f"{key} ({_format_text(lesson.repo)})" if lesson.repo else key


def _format_text(value: str | tuple[str, ...] | None) -> str:
    """A user's text as one escaped line. A word joiner keeps an @name from notifying anyone."""
    if isinstance(value, tuple):
        value = ", ".join(value)
    elif not value:
        value = "none"
    line = markup.inline(collapse_whitespace(strip_hidden_characters(value)))

    def defuse_mention(match: re.Match[str]) -> str:
        return match[0] if match["code"] else "@\u2060"

    return re.sub(rf"{markup.SPAN}|(?<!\w)@(?=\w)", defuse_mention, line)
