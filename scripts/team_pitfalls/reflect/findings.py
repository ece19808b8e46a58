"""What `reflect` puts before a model: what needs attention, and guesses that it can judge."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime

from team_pitfalls.authoring.copies import plan_merge
from team_pitfalls.authoring.promotion import due_here
from team_pitfalls.lessons.key import area_of
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.recall.ranking import are_alike
from team_pitfalls.reflect.attention import Finding, attention
from team_pitfalls.store.view import View
from team_pitfalls.store.words import stems

SKILL_SIZE = 8
_NEGATION = r"\b(?:never|not|no|avoid|stop|without|instead of)\b|n['’]t\b|不|别|禁止|避免|勿"


def findings(view: View, now: datetime) -> list[Finding]:
    """Every finding. The view must have every layer."""
    lessons = view.in_force
    found = [Finding("promotion", [each.key], str(each)) for each in due_here(view, now)]
    found += attention(view)
    found += sorted(_pairs(lessons), key=lambda finding: finding.kind)
    for area, size in Counter(area_of(lesson.key) for lesson in lessons).items():
        if size >= SKILL_SIZE:
            keys = [lesson.key for lesson in lessons if area_of(lesson.key) == area]
            said = f"{area} has {size} lessons: pitfalls export --skill DIR --area {area}"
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
    said = f"{names} look alike; if they say the same: {plan_merge(one, other).command}"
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
