"""Ranking lessons against a query, and finding the ones that look alike.

The score is BM25 over weighted columns. FTS5's own cannot span two layers, and has no floor.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from math import inf, log, sqrt
from typing import NamedTuple

from team_pitfalls.lessons.lesson import Lesson, LessonId
from team_pitfalls.store.cache import Layer, Use
from team_pitfalls.store.stack import precedence
from team_pitfalls.store.words import mentions, stems, substance

COLUMN_WEIGHTS = {"labels": 1.5, "rule": 1.0, "why": 0.25}
SATURATION = 0.7
LENGTH_BIAS = 0.4
USUAL_WORDS = 20  # in a rule
MAX_QUERY_CHARACTERS = 2000
RUNNER_UP = 0.4  # a lesson with this share of the best score is relevant too
MOST_OF_QUERY = 0.6  # and so is one that has this share of the query's words
ALIKE = 0.38
ALIKE_IN_ONE_WORD = 0.6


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

    scores: dict[LessonId, float] = defaultdict(float)
    shared: dict[LessonId, float] = defaultdict(float)
    for stem, holders in sorted(_weights(layers, pool, wanted).items()):
        says = substance(stem)
        worth = sqrt(says) * _rarity(len(holders), len(pool)) / _rarity(1, len(pool))
        for id, weight in holders.items():
            scores[id] += worth * weight * (SATURATION + 1) / (weight + SATURATION)
            shared[id] += says

    asked = sum(map(substance, wanted))
    best = max(scores.values(), default=0)
    bar = best * RUNNER_UP if best >= _floor(asked) else inf
    matches = []
    for id, score in scores.items():
        has_most_words = shared[id] >= MOST_OF_QUERY * max(1, asked)
        is_tagged = any(mentions(query, tag) for tag in pool[id].tags)
        matches.append(Match(pool[id], score, score >= bar or has_most_words or is_tagged))
    return sorted(matches, key=_best_first)


def look_alikes(layers: Sequence[Layer], lessons: Iterable[Lesson], new: Lesson) -> list[Lesson]:
    """Up to three other lessons in much the same words. They may still say the opposite."""
    others = (lesson for lesson in lessons if lesson.key != new.key)
    near = [match.lesson for match in rank(layers, others, new.rule)[:8]]
    own, *theirs = stems(lesson.rule for lesson in [new, *near])
    alike = [lesson for lesson, words in zip(near, theirs, strict=True) if are_alike(own, words)]
    return alike[:3]


def are_alike(one: set[str], other: set[str]) -> bool:
    """Whether two sets of stems are close, by their cosine. Short ones share a word by chance."""
    common = sum(map(substance, one & other))
    sizes = sum(map(substance, one)) * sum(map(substance, other))
    bar = ALIKE if common >= 2 else ALIKE_IN_ONE_WORD
    return common > bar * sqrt(sizes)


def _weights(
    layers: Sequence[Layer], pool: Mapping[LessonId, Lesson], wanted: Collection[str]
) -> dict[str, dict[LessonId, float]]:
    """For each stem, how much of it each lesson has."""
    weights: dict[str, dict[LessonId, float]] = defaultdict(lambda: defaultdict(float))
    for layer in layers:
        for use in layer.uses(wanted):
            id = layer.repo, use.key
            if id in pool:
                weights[use.stem][id] += _weight(use)
    return weights


def _weight(use: Use) -> float:
    weight = use.times * COLUMN_WEIGHTS[use.column]
    if use.column == "rule":
        weight /= 1 + LENGTH_BIAS * (use.size / USUAL_WORDS - 1)
    return weight


def _best_first(match: Match) -> tuple[object, ...]:
    return -match.score, precedence(match.lesson), match.lesson.key


def _rarity(holders: int, lessons: int) -> float:
    # A handful of lessons says little of how common a word is, so unseen ones are assumed.
    return log(1 + (lessons + 50 - holders + 0.5) / (holders + 0.5))


def _floor(asked: float) -> float:
    """The score that the best lesson needs, for a query with so many words of substance.

    A word that one lesson alone has scores about 1, among 10 lessons as among 10,000. That will do
    for a short query; a longer one must share more than a chance word.
    """
    return max(0.7, min(0.3 * asked, 0.55 + 0.25 * sqrt(asked)))
