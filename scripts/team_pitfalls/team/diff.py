"""What changed in a knowledge base, in Markdown, for a reviewer."""

import re
from collections.abc import Iterable, Iterator

from team_pitfalls.authoring.loosening import is_looser
from team_pitfalls.base import markup
from team_pitfalls.base.text import counted, one_line, visible
from team_pitfalls.checks.kinds import describe, kind_of, verb_of
from team_pitfalls.lessons.lesson import FIELDS, Lesson, Lessons, Repo
from team_pitfalls.recall.briefing import always_loaded_cost
from team_pitfalls.recall.ranking import are_nearly_identical, look_alikes
from team_pitfalls.store.cache import Layer, layer_of_lessons
from team_pitfalls.store.finding import PERSONAL, PROJECT, TEAM
from team_pitfalls.store.stack import layers_for, meaning_of, seen_from
from team_pitfalls.team.changes import LessonChange, changes

NO_CHANGE = "No lesson changed.\n"
MAX_COMPARED = 200  # new lessons for which look-alikes are sought

_TABLE_HEAD = "| Change | Lesson | Where | What agents are told |\n|---|---|---|---|"
_GENERAL_REACH = {
    TEAM: "every repo",
    PROJECT: "general, in this project only",
    PERSONAL: "every repo, for you alone",
}
# The rule and the check each have a place of their own in the report.
_LISTED_FIELDS = [field.name for field in FIELDS if field.content and field.label] + ["reason"]


def report(before: Lessons, after: Lessons, budget: int) -> str:
    """The changes, and what follows from them."""
    found = changes(before, after)
    if not found:
        return NO_CHANGE
    edits = [change for change in found if change.kind != "seen"]
    parts = []
    if edits:
        parts.append("\n".join([_TABLE_HEAD, *map(_row, edits)]))
    parts += _section("Checks", _enforcement(edits, before, after))
    parts += _section("Shadows", _shadows(edits, after))
    parts += _section("Look-alikes", _look_alikes(edits, after))
    parts += _section("Budget", _costs(edits, before, after, budget))
    if again := ", ".join(_seen_again(found)):
        parts.append(f"Seen again: {again}.")
    return "\n\n".join(parts or ["Only the notes of sightings changed."]) + "\n"


def _section(title: str, lines: Iterable[str]) -> list[str]:
    items = "\n".join(f"- {line}" for line in lines)
    return [f"**{title}**", items] if items else []


def _row(change: LessonChange) -> str:
    lesson = change.lesson
    where = _text(_reach(lesson))
    if lesson.paths:
        where += f", in {_text(lesson.paths)}"
    cells = change.kind, markup.span(lesson.key), where, " ".join(_what_is_told(change))
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _reach(lesson: Lesson) -> str:
    """Whom a lesson's layer is for."""
    return lesson.repo or _GENERAL_REACH[lesson.stored_in]


def _what_is_told(change: LessonChange) -> Iterator[str]:
    kind, lesson, old = change
    if kind in ("retired", "deleted"):
        yield f"No longer: {_text(lesson.rule)}"
        if lesson.reason:
            yield f"Reason: {_text(lesson.reason)}"
        return

    yield f"{lesson.level}: {_text(lesson.rule)}"
    if old is None:
        if lesson.why:
            yield f"Why: {_text(lesson.why)}"
        return

    if old.rule != lesson.rule:
        yield f"Was: {_text(old.rule)}"
    for name in _LISTED_FIELDS:
        was, now = getattr(old, name), getattr(lesson, name)
        if was != now:
            yield f"({name}: {_text(was)} → {_text(now)})"


def _enforcement(edits: list[LessonChange], before: Lessons, after: Lessons) -> Iterator[str]:
    """What each key stops in its layer, before and after. A shadow replaces the general check."""
    for _, lesson, _ in edits:
        old = meaning_of(lesson.key, lesson.repo, before.get)
        new = meaning_of(lesson.key, lesson.repo, after.get)
        was, now = _guard(old), _guard(new)
        if was == now:
            continue
        if not old or not was:
            yield f"Newly enforced: {_name(lesson)} {now}"
        elif not now:
            yield f"Loosened, no longer enforced: {_name(lesson)} {was}"
        else:
            label = "Loosened" if is_looser(new, old) else "Tightened"
            yield f"{label}: {_name(lesson)} now {now}; before, it {was}"


def _guard(lesson: Lesson | None) -> str:
    if not lesson or not lesson.in_force:
        return ""
    guards = []
    for check in lesson.checks:
        guard = f"{verb_of(check, lesson)} ({markup.span(one_line(describe(check)))})"
        if lesson.paths and kind_of(check).scoped_by_paths:
            guard += f" in {_text(lesson.paths)}"
        guards.append(guard)
    return " and ".join(guards)


def _shadows(edits: list[LessonChange], after: Lessons) -> Iterator[str]:
    for kind, lesson, _ in edits:
        general = after.get((None, lesson.key))
        if not general or not general.active:
            continue
        if lesson.repo:
            verb = "no longer shadows" if kind in ("retired", "deleted") else "shadows"
            yield f"{_name(lesson)} {verb} the general lesson: {_text(general.rule)}"
        elif repos := _repos_that_shadow(lesson.key, after):
            yield f"{_name(lesson)} does not reach {_text(repos)}, where it is shadowed"


def _repos_that_shadow(key: str, lessons: Lessons) -> tuple[str, ...]:
    namesakes = (lesson for lesson in lessons.values() if lesson.key == key and lesson.active)
    return tuple(lesson.repo for lesson in namesakes if lesson.repo)


def _look_alikes(edits: list[LessonChange], after: Lessons) -> Iterator[str]:
    fresh = [lesson for kind, lesson, _ in edits if kind in ("added", "reworded") and lesson.active]
    layers: dict[Repo, Layer] = {}
    for repo in {None, *(lesson.repo for lesson in fresh[:MAX_COMPARED])}:
        own = (lesson for lesson in after.values() if lesson.repo == repo and lesson.active)
        layers[repo] = layer_of_lessons(repo, own)

    told = set()
    for lesson in fresh[:MAX_COMPARED]:
        stack = [layers[repo] for repo in layers_for(lesson.repo)]
        others = (other for layer in stack for other in layer.lessons)
        for other in look_alikes(stack, others, lesson):
            if are_nearly_identical(lesson, other) and (other.id, lesson.id) not in told:
                told.add((lesson.id, other.id))
                yield f"{_name(lesson)} looks like {_name(other)}: {_text(other.rule)}"
    if rest := fresh[MAX_COMPARED:]:
        yield f"{counted(len(rest), 'other lesson')} not compared"


def _costs(
    edits: list[LessonChange], before: Lessons, after: Lessons, budget: int
) -> Iterator[str]:
    """The layers whose cost changed, and the repos that a general lesson takes over the budget."""
    edited = {change.lesson.repo: _reach(change.lesson) for change in edits}
    reached = sorted({repo for repo, _ in after if repo}) if None in edited else []
    for repo in dict.fromkeys([*edited, *reached]):
        was = always_loaded_cost(seen_from(repo, before.values()).values(), repo)
        now = always_loaded_cost(seen_from(repo, after.values()).values(), repo)
        if was == now:
            continue
        layer = _text(edited.get(repo, repo))
        line = f"{layer}: {was:,} → {now:,} of {budget:,} tokens always loaded"
        if now > budget:
            yield f"{line}, **over the budget**"
        elif repo in edited:
            yield line


def _seen_again(found: list[LessonChange]) -> Iterator[str]:
    for _, lesson, old in found:
        if old and lesson.active and len(lesson.seen) != len(old.seen):
            yield f"{_name(lesson)} {len(lesson.seen) - len(old.seen):+}"


def _name(lesson: Lesson) -> str:
    key = markup.span(lesson.key)
    return f"{key} ({_text(lesson.repo)})" if lesson.repo else key


def _text(value: str | tuple[str, ...] | None) -> str:
    """Users' text on one line, as text. A word joiner keeps an @name from calling anyone."""
    if isinstance(value, tuple):
        value = ", ".join(value)
    elif not value:
        value = "none"
    line = markup.inline(one_line(visible(value)))

    def unless_in_code(found: re.Match[str]) -> str:
        return found[0] if found["code"] else "@\u2060"

    return re.sub(rf"{markup.SPAN}|(?<!\w)@(?=\w)", unless_in_code, line)
