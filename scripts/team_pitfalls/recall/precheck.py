"""The pre-check: choosing what an agent is told, within the budget."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from team_pitfalls.base import globs
from team_pitfalls.base.text import BYTES_PER_TOKEN, MARK, clip, shorten, tokens
from team_pitfalls.lessons.lesson import Json, Lesson, layer_name
from team_pitfalls.lessons.repo import origin_url
from team_pitfalls.recall.ranking import MAX_QUERY_CHARACTERS, rank
from team_pitfalls.store.finding import git_dirs, project_root
from team_pitfalls.store.view import View
from team_pitfalls.store.words import names

MAX_RELEVANT = 5
STALE_DAYS = 7
CONSTRAINTS, TERMS, DIRECTIVES, RELEVANT = "Constraints:", "Terms:", "Directives:", "Consider:"

Groups = dict[str, list[Lesson]]  # by heading, in the order in which the budget is spent


class Briefing(NamedTuple):
    """The text for the agent, the lessons in it, and how many did not fit."""

    text: str
    lessons: list[Lesson]
    omitted: int

    def to_json(self) -> Json:
        """Its part of `precheck --json`. Sightings are left out: notes are never loaded."""
        lists = {"constraints": "constraint", "directives": "directive", "consider": "consider"}
        loaded = [{k: v for k, v in e.to_json().items() if k != "seen"} for e in self.lessons]
        found = {name: [e for e in loaded if e["level"] == level] for name, level in lists.items()}
        return {**found, "omitted": self.omitted, "tokens": tokens(self.text)}


def precheck(view: View, task: str, files: Sequence[str], budget: int, now: float) -> Briefing:
    """What to know before a task."""
    groups = choose(view, task, files)
    title = _title(view.scope.repo)
    if not any(groups.values()):
        title += ": none applies"
    lines = [f"{title}.", *filter(None, [_unsynced(str(view.scope.kb), now)])]
    return fit("\n".join(lines), groups, budget)


def choose(view: View, task: str, files: Sequence[str], always_loaded: bool = True) -> Groups:
    """The lessons that a task calls for, best first; with `standing`, the always-loaded too."""
    files = [*files, *map(view.scope.relative, _paths_in(task))]
    pool = [e for e in view.in_force if not e.paths or in_play(e, files)]
    matches = rank(view.layers, pool, task) if task.strip() else []
    score = {match.lesson.key: match.score for match in matches}
    pool.sort(key=lambda e: (e.repo is None, -score.get(e.key, 0), -len(e.seen), e.key))
    named = {e.key for e in pool if any(names(task, term) for term in e.terms)}
    related = [
        match.lesson for match in matches if match.relevant and match.lesson.key not in named
    ]
    optional = [lesson.key for lesson in related if lesson.level == "consider"][:MAX_RELEVANT]
    wanted = {*named, *optional, *(lesson.key for lesson in related if lesson.level != "consider")}
    folded = " ".join(task.lower().split())
    wanted |= {e.key for e in pool if e.paths or symptom_in(e, folded)}
    groups: Groups = {CONSTRAINTS: [], TERMS: [], DIRECTIVES: [], RELEVANT: []}
    for lesson in pool:
        if lesson.key in wanted or (always_loaded and lesson.level != "consider"):
            is_term = lesson.key in named and lesson.level != "constraint"
            groups[TERMS if is_term else heading_of(lesson)].append(lesson)
    return groups


def heading_of(lesson: Lesson) -> str:
    """The group for a lesson's level."""
    return {"constraint": CONSTRAINTS, "directive": DIRECTIVES}.get(lesson.level, RELEVANT)


def in_play(lesson: Lesson, files: Iterable[str]) -> bool:
    """Whether one of the files is within a lesson's paths."""
    try:
        return any(globs.matches(lesson.paths, file) for file in files)
    except ValueError:  # broken by hand; lint names it
        return False


def symptom_in(lesson: Lesson, output: str) -> bool:
    """Whether an error's symptom is in a text, given in lower case with its spaces collapsed."""
    return bool(lesson.symptom and " ".join(lesson.symptom.lower().split()) in output)


def fit(title: str, groups: Groups, budget: int) -> Briefing:
    """As many whole lessons as the budget holds. No group is begun after one that was cut."""
    total = sum(map(len, groups.values()))
    for footer in "", _footer(total):
        room = budget * BYTES_PER_TOKEN - len(f"{title}\n{footer}".encode())
        text, kept = f"{title}\n", list[Lesson]()
        for heading, lessons in groups.items():
            lead, before = f"{heading}\n", len(kept)
            for lesson in lessons:
                line = f"{lead}{line_for(lesson)}\n"
                if (size := len(line.encode())) <= room:
                    text, room, lead = text + line, room - size, ""
                    kept.append(lesson)
            if len(kept) - before < len(lessons):
                break
        if len(kept) == total:
            break
    text += _footer(total - len(kept))
    if tokens(text) > budget:
        text = clip(_footer(total) or text, budget)
    return Briefing(text, kept, total - len(kept))


def line_for(lesson: Lesson) -> str:
    """A lesson as an agent reads it."""
    notes = [", ".join(lesson.terms), lesson.symptom and f'on "{shorten(lesson.symptom, 80)}"']
    notes += [
        (lesson.paths and f"in {', '.join(lesson.paths)}") or "",
        "" if lesson.repo else "general",
    ]
    about = shorten("; ".join(filter(None, notes)), 200)
    return f"- {lesson.key}{f' ({about})' if about else ''}: {lesson.rule}"


def always_loaded_cost(
    lessons: Iterable[Lesson], repo: str | None, level: str | None = None
) -> int:
    """The tokens that the always-loaded lessons need, or those of one level."""
    always_loaded = [e for e in lessons if e.always_loaded and level in (None, e.level)]
    lines = [f"{_title(repo)}."]
    lines += [*set(map(heading_of, always_loaded)), *map(line_for, always_loaded), ""]
    return tokens("\n".join(lines)) if always_loaded else 0


def over_budget(
    lessons: Iterable[Lesson], repo: str | None, budget: int, level: str | None = None
) -> str | None:
    """A message, if the always-loaded lessons or those of one level need more than the budget."""
    cost = always_loaded_cost(lessons, repo, level)
    said = f"the {level}s" if level else "the always-loaded entries"
    said += f" of {layer_name(repo)} need {cost:,} tokens, and the budget is {budget:,}"
    return f"{said}; merge, retire or lower some, or give them paths" if cost > budget else None


def _title(repo: str | None) -> str:
    return f"{MARK} Lessons for {repo}" if repo else f"{MARK} General lessons"


def _footer(omitted: int) -> str:
    return f"{omitted} more did not fit the budget; see them: pitfalls list\n" if omitted else ""


def _paths_in(task: str) -> list[str]:
    words = re.findall(r"[A-Za-z0-9_./-]+", task[:MAX_QUERY_CHARACTERS])
    return [w.rstrip(".") for w in words if re.search(r"\w/|\.\w", w) and len(w) < 200][:20]


def _unsynced(kb: str, now: float) -> str | None:
    root = project_root(kb)
    if not root or not origin_url(root):
        return None
    own, common = git_dirs(root)
    # A failed fetch leaves FETCH_HEAD empty. A clone that never fetched is as old as its config.
    fetches = [f for f in {f"{own}/FETCH_HEAD", f"{common}/FETCH_HEAD"} if os.path.exists(f)]
    stamps = [os.path.getmtime(f) for f in fetches if os.path.getsize(f)]
    days = int((now - max(stamps, default=os.path.getmtime(f"{common}/config"))) // 86400)
    return f"Not synced for {days} days; run: pitfalls sync" if days >= STALE_DAYS else None
