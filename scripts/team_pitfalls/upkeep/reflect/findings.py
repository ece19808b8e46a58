"""The findings that `reflect` shows a model: known problems, and guesses for it to judge."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime

from team_pitfalls.knowledge.layers.view import View
from team_pitfalls.knowledge.layers.words import find_stems
from team_pitfalls.knowledge.precheck.look_alikes import are_alike
from team_pitfalls.knowledge.writer.duplicates import plan_merge
from team_pitfalls.knowledge.writer.promotion import find_due_promotions
from team_pitfalls.lessons.key import get_key_area
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.upkeep.health.attention import Finding, find_problems

SKILL_SIZE = 8
_NEGATION = r"\b(?:never|not|no|avoid|stop|without|instead of)\b|n['’]t\b|不|别|禁止|避免|勿"


def collect_findings(view: View, now: datetime) -> list[Finding]:
    """Collect every finding. The view must have every layer."""
    lessons = view.in_force
    findings = [Finding("promotion", [due.key], str(due)) for due in find_due_promotions(view, now)]
    findings += find_problems(view)
    findings += sorted(_find_similar_pairs(lessons), key=lambda finding: finding.kind)
    for area, size in Counter(get_key_area(lesson.key) for lesson in lessons).items():
        if size >= SKILL_SIZE:
            keys = [lesson.key for lesson in lessons if get_key_area(lesson.key) == area]
            message = f"{area} has {size} lessons: pitfalls export --skill DIR --area {area}"
            findings.append(Finding("skill", keys, message))
    return findings


def _find_similar_pairs(lessons: list[Lesson]) -> Iterator[Finding]:
    """Compare each rule with the three earlier rules that share the most word stems with it."""
    stems_per_lesson = find_stems(lesson.rule for lesson in lessons)
    indexes_by_stem: dict[str, list[int]] = defaultdict(list)
    for index, (lesson, rule_stems) in enumerate(zip(lessons, stems_per_lesson, strict=True)):
        shared_counts: Counter[int] = Counter()
        for stem in rule_stems:
            shared_counts.update(indexes_by_stem[stem])
        for earlier, _ in shared_counts.most_common(3):
            if are_alike(rule_stems, stems_per_lesson[earlier]):
                yield _describe_pair(lessons[earlier], lesson)
        for stem in rule_stems:
            indexes_by_stem[stem].append(index)


def _describe_pair(first: Lesson, second: Lesson) -> Finding:
    keys = [first.key, second.key]
    names = f"{first.key} and {second.key}"
    first_wants, first_bans = _split_wanted_and_banned(first.rule)
    second_wants, second_bans = _split_wanted_and_banned(second.rule)
    if first_wants & second_bans or second_wants & first_bans:
        return Finding("contradiction", keys, f"{names} may contradict each other; read both")
    message = f"{names} look alike; if they say the same: {plan_merge(first, second).command}"
    return Finding("look-alike", keys, message)


def _split_wanted_and_banned(rule: str) -> tuple[set[str], set[str]]:
    """Return the word stems that a rule only speaks for, and those that it only speaks against.

    In each clause, the words after a negation are banned: "Use pnpm, never npm" wants "pnpm"
    and bans "npm".
    """
    wanted = []
    banned = []
    for clause in re.split(r"[,;:，；。]|\. ", rule.lower()):
        before, *after = re.split(_NEGATION, clause, maxsplit=1)
        wanted.append(before)
        banned += after
    wanted_stems, banned_stems = find_stems([" ".join(wanted), " ".join(banned)])
    return wanted_stems - banned_stems, banned_stems - wanted_stems
