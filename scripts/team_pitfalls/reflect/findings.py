"""What a person should look at in the lessons that are already on file."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from team_pitfalls.authoring.promotion import due_here
from team_pitfalls.git.facts import project_files
from team_pitfalls.lessons.key import area_of
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.recall.precheck import in_play
from team_pitfalls.recall.ranking import are_alike
from team_pitfalls.store.view import View
from team_pitfalls.store.words import stems

SKILL_SIZE = 8
_NEGATION = r"\b(?:never|not|no|avoid|stop|without|instead of)\b|n['’]t\b|不|别|禁止|避免|勿"


class Finding(NamedTuple):
    """`kind` is look-alike, contradiction, missing-path, promotion or skill."""

    kind: str
    keys: list[str]
    message: str


def findings(view: View, now: datetime) -> list[Finding]:
    """Every finding. The view must have every layer."""
    lessons = view.in_force
    found = [Finding("promotion", [each.key], str(each)) for each in due_here(view, now)]
    found += sorted(_pairs(lessons), key=lambda finding: finding.kind)
    found += _missing_paths(view)
    for area, size in Counter(area_of(lesson.key) for lesson in lessons).items():
        if size >= SKILL_SIZE:
            keys = [lesson.key for lesson in lessons if area_of(lesson.key) == area]
            said = f"{area} has {size} entries: pitfalls export --skill DIR --area {area}"
            found.append(Finding("skill", keys, said))
    return found


def _pairs(lessons: list[Lesson]) -> Iterator[Finding]:
    words = stems(lesson.rule for lesson in lessons)
    holders: dict[str, list[int]] = defaultdict(list)
    for at, (lesson, own) in enumerate(zip(lessons, words, strict=True)):
        shared = Counter(earlier for stem in own for earlier in holders[stem])
        for earlier, _ in shared.most_common(3):
            if are_alike(own, words[earlier]):
                yield _pair(lessons[earlier], lesson)
        for stem in own:
            holders[stem].append(at)


def _pair(one: Lesson, other: Lesson) -> Finding:
    keys, names = [one.key, other.key], f"{one.key} and {other.key}"
    (wants, bans), (also_wants, also_bans) = map(_stance, (one.rule, other.rule))
    if (wants - bans) & (also_bans - also_wants) or (also_wants - also_bans) & (bans - wants):
        return Finding("contradiction", keys, f"{names} may contradict each other; read both")
    said = f"{names} look alike; if they say the same: pitfalls retire {other.key} --into {one.key}"
    return Finding("look-alike", keys, said)


def _stance(rule: str) -> list[set[str]]:
    """The words that a rule speaks for, and those that it speaks against."""
    wanted = []
    banned = []
    for clause in re.split(r"[,;:，；。]|\. ", rule.lower()):
        before, *after = re.split(_NEGATION, clause, maxsplit=1)
        wanted.append(before)
        banned += after
    return stems([" ".join(wanted), " ".join(banned)])


def _missing_paths(view: View) -> Iterator[Finding]:
    scoped = [lesson for lesson in view.in_force if lesson.repo and lesson.paths]
    if not view.scope.project or not scoped:
        return
    files = project_files(view.scope.project)
    for lesson in scoped:
        for glob in lesson.paths:
            if not glob.startswith("!") and not in_play(lesson._replace(paths=(glob,)), files):
                said = f"{lesson.key} is scoped to {glob}, which matches no file"
                yield Finding("missing-path", [lesson.key], said)
