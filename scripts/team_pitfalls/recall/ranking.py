"""Ranking lessons against a query, and finding the ones that look alike."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import inf, log, sqrt
from typing import NamedTuple

from team_pitfalls.lessons.lesson import Lesson, LessonId
from team_pitfalls.store.cache import Layer
from team_pitfalls.store.words import names, stems, substance

# BM25 over weighted fields. FTS5's own cannot span two layers, and has no floor.
FIELD_WEIGHTS = {"labels": 1.5, "rule": 1.0, "why": 0.25}
SATURATION = 0.7
LENGTH_BIAS = 0.4
USUAL_WORDS = 20
MAX_QUERY_CHARACTERS = 2000
RUNNER_UP = 0.4  # of the best score
MOST_OF_QUERY = 0.6
ALIKE, ALIKE_IN_ONE_WORD = 0.38, 0.6


class Match(NamedTuple):
    """`relevant` says that lesson and query share enough for it to be loaded unasked."""

    lesson: Lesson
    score: float
    relevant: bool


def rank(layers: Sequence[Layer], lessons: Iterable[Lesson], query: str) -> list[Match]:
    """The lessons that share a word with the query, best first."""
    query = query[:MAX_QUERY_CHARACTERS]
    (wanted,) = stems([query])
    pool = {lesson.id: lesson for lesson in lessons}
    weights: dict[str, dict[LessonId, float]] = defaultdict(lambda: defaultdict(float))
    for layer in layers:
        for stem, key, size, field, times in layer.uses(wanted):
            if (layer.repo, key) in pool:
                length = 1 + LENGTH_BIAS * (size / USUAL_WORDS - 1) if field == "rule" else 1
                weights[stem][layer.repo, key] += times * FIELD_WEIGHTS[field] / length
    scores: dict[LessonId, float] = defaultdict(float)
    shared: dict[LessonId, float] = defaultdict(float)
    for stem, holders in sorted(weights.items()):
        says = substance(stem)
        worth = sqrt(says) * _rarity(len(holders), len(pool)) / _rarity(1, len(pool))
        for id, weight in holders.items():
            scores[id] += worth * weight * (SATURATION + 1) / (weight + SATURATION)
            shared[id] += says
    asked = sum(map(substance, wanted))
    best = max(scores.values(), default=0)
    bar = best * RUNNER_UP if best >= _floor(asked) else inf

    def is_relevant(id: LessonId) -> bool:
        named = any(names(query, tag) for tag in pool[id].tags)
        return named or scores[id] >= bar or shared[id] >= max(0.6, MOST_OF_QUERY * asked)

    matches = (Match(pool[id], score, is_relevant(id)) for id, score in scores.items())
    return sorted(matches, key=lambda m: (-m.score, m.lesson.repo is None, m.lesson.key))


def look_alikes(layers: Sequence[Layer], lessons: Iterable[Lesson], new: Lesson) -> list[Lesson]:
    """Up to three other lessons in much the same words. They may still say the opposite."""
    others = (lesson for lesson in lessons if lesson.key != new.key)
    near = [match.lesson for match in rank(layers, others, new.rule)[:8]]
    own, *theirs = stems(lesson.rule for lesson in [new, *near])
    return [e for e, words in zip(near, theirs, strict=True) if are_alike(own, words)][:3]


def are_alike(one: set[str], other: set[str]) -> bool:
    """Whether two sets of stems are close, by their cosine. Short ones share a word by chance."""
    common, left, right = (sum(map(substance, each)) for each in (one & other, one, other))
    return common > (ALIKE if common >= 2 else ALIKE_IN_ONE_WORD) * sqrt(left * right)


def _rarity(holders: int, lessons: int) -> float:
    # A handful of lessons says little of how common a word is, so unseen ones are assumed.
    return log(1 + (lessons + 50 - holders + 0.5) / (holders + 0.5))


def _floor(asked: float) -> float:
    """The score that the best lesson needs, for a query with so many words of substance.

    A word that one lesson alone has scores about 1, among 10 lessons as among 10,000. That will do
    for a short query; a longer one must share more than a chance word.
    """
    return max(0.7, min(0.3 * asked, 0.55 + 0.25 * sqrt(asked)))
