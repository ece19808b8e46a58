"""Lessons as an agent reads them, within a budget."""

from collections.abc import Iterable
from typing import NamedTuple

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.names import MARK
from team_pitfalls.base.text import (
    BYTES_PER_TOKEN,
    clip_to_tokens,
    estimate_tokens,
    join_non_empty,
    shorten,
)
from team_pitfalls.lessons.lesson import GLOSSARY_TYPES, Lesson, Repo, layer_name
from team_pitfalls.state.places import PERSONAL

CONSTRAINTS = "Constraints:"
TERMS = "Terms:"
DIRECTIVES = "Directives:"
RELEVANT = "Consider:"
HEADINGS = {"constraint": CONSTRAINTS, "directive": DIRECTIVES, "consider": RELEVANT}

Groups = dict[str, list[Lesson]]  # Lessons by heading. Earlier headings get the budget first.


class Briefing(NamedTuple):
    """The text for the agent, the lessons in it, and how many did not fit."""

    text: str
    lessons: list[Lesson]
    omitted: int

    def to_json(self) -> Json:
        """Build the briefing's part of the output of `precheck --json`."""
        by_level: dict[str, list[Json]] = {level: [] for level in HEADINGS}
        for lesson in self.lessons:
            fields = lesson.to_json()
            del fields["seen"]  # The output keeps the count of sightings, but not their notes.
            by_level[lesson.level].append(fields)
        return {
            "constraints": by_level["constraint"],
            "directives": by_level["directive"],
            "consider": by_level["consider"],
            "omitted": self.omitted,
            "tokens": estimate_tokens(self.text),
        }


def fit(title: str, groups: Groups, budget: int) -> Briefing:
    """Build a briefing with as many whole lessons as the budget holds, and a count of the rest."""
    total = sum(map(len, groups.values()))
    room = budget * BYTES_PER_TOKEN - len(f"{title}\n".encode())
    body, kept = _fill(groups, room)
    if len(kept) < total:
        # A footer is needed, so fill again with room left for the longest possible one.
        body, kept = _fill(groups, room - len(_format_footer(total).encode()))
    omitted = total - len(kept)
    text = f"{title}\n{body}{_format_footer(omitted)}"
    if estimate_tokens(text) > budget:  # Not even the title fits.
        text = clip_to_tokens(_format_footer(total) or text, budget)
    return Briefing(text, kept, omitted)


def format_precheck_title(repo: Repo) -> str:
    """Format the first line of a pre-check."""
    return f"{MARK} Lessons for {repo}" if repo else f"{MARK} General lessons"


def format_lesson_line(lesson: Lesson) -> str:
    """Format a lesson as the line that an agent reads."""
    notes = [", ".join(lesson.terms)]
    if lesson.symptom:
        notes.append(f'on "{shorten(lesson.symptom, 80)}"')
    if lesson.paths:
        notes.append(f"in {', '.join(lesson.paths)}")
    if not lesson.repo:
        notes.append("general")
    if lesson.stored_in == PERSONAL:
        notes.append("this user's own")
    text = lesson.rule
    if lesson.wrong and (lesson.terms or lesson.type in GLOSSARY_TYPES):
        text += f" Mistaken for: {shorten(lesson.wrong, 300)}"
    joined_notes = shorten(join_non_empty("; ", notes), 200)
    if joined_notes:
        return f"- {lesson.key} ({joined_notes}): {text}"
    return f"- {lesson.key}: {text}"


def count_always_loaded_tokens(lessons: Iterable[Lesson], repo: Repo) -> int:
    """Count the tokens that the always-loaded lessons take up in a pre-check."""
    loaded = [lesson for lesson in lessons if lesson.always_loaded]
    if not loaded:
        return 0
    headings = {HEADINGS[lesson.level] for lesson in loaded}
    lines = [f"{format_precheck_title(repo)}.", *headings]
    lines += [format_lesson_line(lesson) for lesson in loaded]
    return estimate_tokens("\n".join(lines) + "\n")


def describe_budget_overrun(
    lessons: Iterable[Lesson], repo: Repo, budget: int, level: str | None = None
) -> str | None:
    """Return a message if the always-loaded lessons, or those of one level, exceed the budget."""
    counted = (lesson for lesson in lessons if level is None or lesson.level == level)
    cost = count_always_loaded_tokens(counted, repo)
    if cost <= budget:
        return None
    subject = f"the {level}s" if level else "the always-loaded lessons"
    return (
        f"{subject} of {layer_name(repo)} need {cost:,} tokens, and the budget is {budget:,}; "
        "merge, retire or lower some, or give them paths"
    )


def _fill(groups: Groups, room: int) -> tuple[str, list[Lesson]]:
    """Return the text that fits in `room` bytes, and the lessons in it.

    Once a group has lost a lesson, all later groups are left out.
    """
    lines = []
    kept = []
    for heading, lessons in groups.items():
        pending_heading = f"{heading}\n"
        is_cut = False
        for lesson in lessons:
            line = f"{pending_heading}{format_lesson_line(lesson)}\n"
            size = len(line.encode())
            if size > room:
                is_cut = True
                continue
            lines.append(line)
            kept.append(lesson)
            room -= size
            pending_heading = ""
        if is_cut:
            break
    return "".join(lines), kept


def _format_footer(omitted: int) -> str:
    return f"{omitted} more did not fit the budget; see them: pitfalls list\n" if omitted else ""
