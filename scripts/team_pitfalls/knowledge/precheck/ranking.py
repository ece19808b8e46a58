"""Ranking lessons by the words that they share with a query.

The score is BM25. FTS5's own cannot span two layers, and says nothing of how strong a match is.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import log
from typing import NamedTuple

from team_pitfalls.knowledge.layers.cache import Layer
from team_pitfalls.knowledge.layers.stack import get_precedence
from team_pitfalls.knowledge.layers.words import (
    count_words,
    find_stems,
    is_grammar,
    is_vague,
    weigh_stem,
)
from team_pitfalls.knowledge.precheck.request import extract_request
from team_pitfalls.lessons.lesson import Lesson, Repo

SATURATION = 0.5  # This is k1 in BM25.
# A short query is read as if it had this many more words, since one or two may match by chance.
PADDING_WORDS = 5
# This is set so that nine in ten unrelated prompts match no lesson strongly.
STRONG_SHARE = 0.036

_LessonId = tuple[str, Repo, str]  # A knowledge base, a layer and a key.


class Match(NamedTuple):
    """A ranked lesson. A strong match has so much of the query that it is hardly chance."""

    lesson: Lesson
    score: float
    shared_words: float  # A vague word counts for less than 1.
    is_strong: bool


def rank(layers: Sequence[Layer], lessons: Iterable[Lesson], query: str) -> list[Match]:
    """List the lessons that share a word with the query, best first."""
    (stems,) = find_stems([extract_request(query)])
    stems = {stem for stem in stems if not is_grammar(stem)} or stems
    lessons_by_id = {(lesson.stored_in, lesson.repo, lesson.key): lesson for lesson in lessons}
    scores: dict[_LessonId, float] = defaultdict(float)
    shared_words: dict[_LessonId, float] = defaultdict(float)
    for stem in sorted(stems):
        counts = _count_columns_with_stem(layers, lessons_by_id, stem)
        rarity = log(1 + (len(lessons_by_id) - len(counts) + 0.5) / (len(counts) + 0.5))
        stem_weight = weigh_stem(stem)
        for lesson_id, count in counts.items():
            weight = stem_weight * count * (SATURATION + 1) / (count + SATURATION)
            scores[lesson_id] += weight * rarity
            shared_words[lesson_id] += weight

    # The more lessons there are, the more words one of them shares by chance.
    needed = STRONG_SHARE * log(len(lessons_by_id) + 20) * (count_words(stems) + PADDING_WORDS)
    has_a_topic = not all(map(is_vague, stems))  # "ok, go ahead" has none.
    matches = []
    for lesson_id, score in scores.items():
        shared = shared_words[lesson_id]
        matches.append(
            Match(lessons_by_id[lesson_id], score, shared, has_a_topic and shared >= needed)
        )
    return sorted(
        matches, key=lambda match: (-match.score, get_precedence(match.lesson), match.lesson.key)
    )


def _count_columns_with_stem(
    layers: Sequence[Layer], lessons_by_id: dict[_LessonId, Lesson], stem: str
) -> Counter[_LessonId]:
    """Count, for each lesson that has a stem, the columns of the index that have it."""
    counts: Counter[_LessonId] = Counter()
    for layer in layers:
        for key, count in layer.count_columns_with_stem(stem):
            if (layer.stored_in, layer.repo, key) in lessons_by_id:
                counts[layer.stored_in, layer.repo, key] += count
    return counts
