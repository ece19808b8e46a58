"""Lessons as an agent reads them, within a budget."""

from collections.abc import Iterable
from typing import NamedTuple

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.names import MARK
from team_pitfalls.base.text import BYTES_PER_TOKEN, clip, join_present, shorten, tokens
from team_pitfalls.lessons.lesson import GLOSSARY_TYPES, Lesson, Repo, layer_name
from team_pitfalls.store.finding import PERSONAL

CONSTRAINTS = "Constraints:"
TERMS = "Terms:"
DIRECTIVES = "Directives:"
RELEVANT = "Consider:"
HEADINGS = {"constraint": CONSTRAINTS, "directive": DIRECTIVES, "consider": RELEVANT}

Groups = dict[str, list[Lesson]]  # by heading, in the order in which the budget is spent


class Briefing(NamedTuple):
    """The text for the agent, the lessons in it, and how many did not fit."""

    text: str
    lessons: list[Lesson]
    omitted: int

    def to_json(self) -> Json:
        """Its part of `precheck --json`."""
        by_level: dict[str, list[Json]] = {level: [] for level in HEADINGS}
        for lesson in self.lessons:
            loaded = lesson.to_json()
            del loaded["seen"]  # notes are never loaded
            by_level[lesson.level].append(loaded)
        return {
            "constraints": by_level["constraint"],
            "directives": by_level["directive"],
            "consider": by_level["consider"],
            "omitted": self.omitted,
            "tokens": tokens(self.text),
        }


def fit(title: str, groups: Groups, budget: int) -> Briefing:
    """As many whole lessons as the budget holds, and a count of the rest."""
    total = sum(map(len, groups.values()))
    room = budget * BYTES_PER_TOKEN - len(f"{title}\n".encode())
    body, kept = _fill(groups, room)
    if len(kept) < total:
        body, kept = _fill(groups, room - len(_footer(total).encode()))
    omitted = total - len(kept)
    text = f"{title}\n{body}{_footer(omitted)}"
    if tokens(text) > budget:  # not even the title fits
        text = clip(_footer(total) or text, budget)
    return Briefing(text, kept, omitted)


def title_for(repo: Repo) -> str:
    """How a pre-check begins."""
    return f"{MARK} Lessons for {repo}" if repo else f"{MARK} General lessons"


def line_for(lesson: Lesson) -> str:
    """A lesson as an agent reads it."""
    notes = [", ".join(lesson.terms)]
    if lesson.symptom:
        notes.append(f'on "{shorten(lesson.symptom, 80)}"')
    if lesson.paths:
        notes.append(f"in {', '.join(lesson.paths)}")
    if not lesson.repo:
        notes.append("general")
    if lesson.stored_in == PERSONAL:
        notes.append("this user's own")
    words = lesson.rule
    if lesson.wrong and (lesson.terms or lesson.type in GLOSSARY_TYPES):
        words += f" Mistaken for: {shorten(lesson.wrong, 300)}"
    if about := shorten(join_present("; ", notes), 200):
        return f"- {lesson.key} ({about}): {words}"
    return f"- {lesson.key}: {words}"


def always_loaded_cost(lessons: Iterable[Lesson], repo: Repo) -> int:
    """The tokens that the always-loaded among some lessons need."""
    loaded = [lesson for lesson in lessons if lesson.always_loaded]
    if not loaded:
        return 0
    headings = {HEADINGS[lesson.level] for lesson in loaded}
    return tokens("\n".join([f"{title_for(repo)}.", *headings, *map(line_for, loaded), ""]))


def over_budget(
    lessons: Iterable[Lesson], repo: Repo, budget: int, level: str | None = None
) -> str | None:
    """A message, if the always-loaded lessons or those of one level need more than the budget."""
    cost = always_loaded_cost((each for each in lessons if level in (None, each.level)), repo)
    if cost <= budget:
        return None
    which = f"the {level}s" if level else "the always-loaded lessons"
    return (
        f"{which} of {layer_name(repo)} need {cost:,} tokens, and the budget is {budget:,}; "
        "merge, retire or lower some, or give them paths"
    )


def _fill(groups: Groups, room: int) -> tuple[str, list[Lesson]]:
    """The lines that fit some bytes. No group is begun after one that was cut."""
    lines = []
    kept = []
    for heading, lessons in groups.items():
        lead = f"{heading}\n"
        is_cut = False
        for lesson in lessons:
            line = f"{lead}{line_for(lesson)}\n"
            size = len(line.encode())
            if size > room:
                is_cut = True
                continue
            lines.append(line)
            kept.append(lesson)
            room -= size
            lead = ""
        if is_cut:
            break
    return "".join(lines), kept


def _footer(omitted: int) -> str:
    return f"{omitted} more did not fit the budget; see them: pitfalls list\n" if omitted else ""
