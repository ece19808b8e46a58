"""Finding lessons that look alike. Only words are compared, so they may still say the opposite."""

from collections.abc import Iterable, Sequence
from math import sqrt

from team_pitfalls.base.text import collapse_whitespace
from team_pitfalls.knowledge.layers.cache import Layer
from team_pitfalls.knowledge.layers.words import find_stems, weigh_stem
from team_pitfalls.knowledge.precheck.ranking import rank
from team_pitfalls.lessons.lesson import Lesson

# Thresholds for the cosine similarity of two sets of stems.
ALIKE = 0.38
ALIKE_IN_ONE_WORD = 0.6
NEARLY_IDENTICAL = 0.85


def find_nearest(layers: Sequence[Layer], lessons: Iterable[Lesson], new: Lesson) -> list[Lesson]:
    """Find the three other lessons that are nearest in words, if they share any of substance."""
    other_lessons = (lesson for lesson in lessons if lesson.key != new.key)
    query = " ".join([new.key, *new.terms, *new.tags, *new.when, new.rule])
    matches = rank(layers, other_lessons, collapse_whitespace(query))
    return [match.lesson for match in matches if match.shared_words >= 1][:3]


def are_alike(first: set[str], second: set[str]) -> bool:
    """Whether two sets of stems are similar."""
    # Short texts can share one word by chance, so a single shared word needs a higher threshold.
    shares_several = _sum_substance(first & second) >= 2
    threshold = ALIKE if shares_several else ALIKE_IN_ONE_WORD
    return _compute_cosine(first, second) > threshold


def are_nearly_identical(first: Lesson, second: Lesson) -> bool:
    """Whether two rules differ in hardly a word."""
    first_stems, second_stems = find_stems([first.rule, second.rule])
    return _compute_cosine(first_stems, second_stems) >= NEARLY_IDENTICAL


def _compute_cosine(first: set[str], second: set[str]) -> float:
    size_product = _sum_substance(first) * _sum_substance(second)
    if not size_product:
        return 0
    return _sum_substance(first & second) / sqrt(size_product)


def _sum_substance(word_stems: set[str]) -> float:
    """Count stems by how much each says about a topic: 1 for a usual word, less for a vague one."""
    return sum(map(weigh_stem, word_stems))
