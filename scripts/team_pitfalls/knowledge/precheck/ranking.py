"""Ranking lessons against a query, and finding the ones that look alike.

The score is BM25 over weighted columns, plus a bonus for the one phrase of `when` that the query
covers best. FTS5's own score cannot span two layers, and has no floor. A word that one lesson alone
has scores about 1, among 10 lessons as among 10,000.

For example, take the query "rotate keys" and a lesson with the phrase "rotate keys". If no other
lesson has either word, each adds about 1. The query covers the whole phrase, which adds half as
much again, so the lesson scores about 3. A lesson that shared only a common word would score less
than 1, which is too far below the best for it to count as relevant.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import log, sqrt
from typing import NamedTuple

from team_pitfalls.knowledge.layers.cache import Layer
from team_pitfalls.knowledge.layers.stack import get_precedence
from team_pitfalls.knowledge.layers.words import (
    find_mentioned_terms,
    find_stems,
    is_vague,
    weigh_stem,
)
from team_pitfalls.knowledge.precheck.request import extract_request
from team_pitfalls.lessons.lesson import Lesson, Repo

COLUMN_WEIGHTS = {"labels": 1.5, "rule": 1.0, "why": 0.8, "phrase": 1.0}
WHOLE_PHRASE_BONUS = 0.5  # The words of a phrase that is covered in full count this much more.
SATURATION = 0.7  # This is k1 in BM25.
LENGTH_BIAS = 0.4  # This is b in BM25.
USUAL_WORDS = 35  # The usual number of words in a rule and its evidence.

# A lesson with this share of the query's words need not reach the minimum score.
MOST_OF_QUERY = 0.6
# A lesson without phrases has fewer words to match by chance, so its minimum score is lower.
NO_PHRASES_FACTOR = 0.75

# Thresholds for the cosine similarity of two sets of stems.
ALIKE = 0.38
ALIKE_IN_ONE_WORD = 0.6
NEARLY_IDENTICAL = 0.85
# The share of a new lesson's words that another lesson must have to count as a paraphrase.
PARAPHRASE_SHARE = 0.3

_LessonId = tuple[str, Repo, str]  # A knowledge base, a layer and a key.
_Phrase = tuple[_LessonId, int, int]  # Its lesson, its row in the index, and its number of words.


class Match(NamedTuple):
    """A ranked lesson. It is `relevant` if it matches well enough to be loaded automatically."""

    lesson: Lesson
    score: float
    relevant: bool


def rank(layers: Sequence[Layer], lessons: Iterable[Lesson], query: str) -> list[Match]:
    """List the lessons that share a word with the query, best first."""
    query = extract_request(query)
    (query_stems,) = find_stems([query])
    lessons_by_id = {(lesson.stored_in, lesson.repo, lesson.key): lesson for lesson in lessons}
    scores, shared_substance = _score_lessons(layers, lessons_by_id, query_stems)

    def best_first(lesson_id: _LessonId) -> tuple[object, ...]:
        lesson = lessons_by_id[lesson_id]
        return -scores[lesson_id], get_precedence(lesson), lesson.key

    ranked_ids = sorted(scores, key=best_first)
    if not ranked_ids:
        return []

    best_id = ranked_ids[0]
    best_score = scores[best_id]
    query_substance = _sum_substance(query_stems)
    minimum_score = _compute_minimum_score(query_substance)
    if not lessons_by_id[best_id].when:
        minimum_score *= NO_PHRASES_FACTOR
    scores_enough = best_score >= max(minimum_score, 0.7)
    covers_query = shared_substance[best_id] >= MOST_OF_QUERY * max(1, query_substance)
    is_follow_up = all(is_vague(stem) for stem in query_stems)  # For example, "ok, go ahead".
    is_best_relevant = (scores_enough or covers_query) and not is_follow_up

    all_tags: set[str] = set()
    for lesson_id in ranked_ids:
        all_tags.update(lessons_by_id[lesson_id].tags)
    query_tags = find_mentioned_terms(query, all_tags)

    matches = []
    for position, lesson_id in enumerate(ranked_ids):
        lesson = lessons_by_id[lesson_id]
        score = scores[lesson_id]
        # Each further lesson must come closer to the best: 45% for the second, 55% for the third.
        is_close = score >= best_score * min(0.35 + 0.1 * position, 0.9)
        is_tagged = not query_tags.isdisjoint(lesson.tags)
        is_relevant = (is_best_relevant and is_close) or is_tagged
        matches.append(Match(lesson, score, is_relevant))
    return matches


def find_look_alikes(
    layers: Sequence[Layer], lessons: Iterable[Lesson], new: Lesson
) -> list[Lesson]:
    """Find up to three other lessons in much the same words, or for much the same requests.

    Only words are compared, so such a lesson may still say the opposite.
    """
    other_lessons = (lesson for lesson in lessons if lesson.key != new.key)
    query = " ".join([new.rule, *new.when])
    candidates = [match.lesson for match in rank(layers, other_lessons, query)[:8]]
    compared_lessons = [new, *candidates]
    new_rule_stems, *rule_stems = find_stems(lesson.rule for lesson in compared_lessons)
    new_when_stems, *when_stems = find_stems(" ".join(lesson.when) for lesson in compared_lessons)

    similar = []
    for position, lesson in enumerate(candidates):
        has_similar_rule = are_alike(new_rule_stems, rule_stems[position])
        if has_similar_rule or are_alike(new_when_stems, when_stems[position]):
            similar.append(lesson)
        elif position == 0 and lesson.when:
            # A paraphrase of a rule tends to use the words of that lesson's phrases, so the best
            # match is also compared with its rule and its phrases taken together.
            new_stems = new_rule_stems | new_when_stems
            best_stems = rule_stems[0] | when_stems[0]
            shared_substance = _sum_substance(new_stems & best_stems)
            if shared_substance >= max(3, PARAPHRASE_SHARE * _sum_substance(new_stems)):
                similar.append(lesson)
    return similar[:3]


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


def _score_lessons(
    layers: Sequence[Layer], lessons_by_id: dict[_LessonId, Lesson], query_stems: set[str]
) -> tuple[dict[_LessonId, float], dict[_LessonId, float]]:
    """Return each lesson's score, and how much of the query's substance it shares."""
    lesson_count = len(lessons_by_id)
    scores: dict[_LessonId, float] = defaultdict(float)
    shared_substance: dict[_LessonId, float] = defaultdict(float)
    values_by_phrase: dict[_Phrase, list[float]] = defaultdict(list)
    for stem in sorted(query_stems):
        weights, phrases = _look_up_stem(layers, lessons_by_id, stem)
        stem_substance = weigh_stem(stem)
        rarity = _compute_rarity(len(weights), lesson_count)
        stem_value = sqrt(stem_substance) * rarity / _compute_rarity(1, lesson_count)
        for lesson_id, weight in weights.items():
            scores[lesson_id] += stem_value * weight * (SATURATION + 1) / (weight + SATURATION)
            shared_substance[lesson_id] += stem_substance
        for phrase in phrases:
            values_by_phrase[phrase].append(stem_value)

    # Only a lesson's best phrase earns a bonus, in proportion to how much of it the query covers.
    best_bonuses: dict[_LessonId, float] = defaultdict(float)
    for (lesson_id, _, word_count), values in values_by_phrase.items():
        bonus = WHOLE_PHRASE_BONUS * sum(values) * len(values) / word_count
        best_bonuses[lesson_id] = max(best_bonuses[lesson_id], bonus)
    for lesson_id, bonus in best_bonuses.items():
        scores[lesson_id] += bonus
    return scores, shared_substance


def _look_up_stem(
    layers: Sequence[Layer], lessons_by_id: dict[_LessonId, Lesson], stem: str
) -> tuple[dict[_LessonId, float], set[_Phrase]]:
    """Return a stem's weight in each lesson that has it, and the phrases that contain it."""
    weights: dict[_LessonId, float] = defaultdict(float)
    phrases = set()
    for layer in layers:
        for key, row, word_count, column in layer.find_occurrences(stem):
            lesson_id = layer.stored_in, layer.repo, key
            if lesson_id not in lessons_by_id:
                continue
            weight = COLUMN_WEIGHTS[column]
            if column == "phrase":
                phrases.add((lesson_id, row, word_count))
            elif column != "labels":
                weight /= 1 + LENGTH_BIAS * (word_count / USUAL_WORDS - 1)
            weights[lesson_id] += weight
    return weights, phrases


def _compute_rarity(matching_count: int, lesson_count: int) -> float:
    """Compute BM25's inverse document frequency for a word that `matching_count` lessons have."""
    # A handful of lessons says little about how common a word is, so 50 more are assumed.
    return log(1 + (lesson_count + 50 - matching_count + 0.5) / (matching_count + 0.5))


def _compute_minimum_score(query_substance: float) -> float:
    """Compute the score that the best lesson needs in order to be relevant.

    One rare word is enough for a short query. A longer one must share more than a chance word.
    """
    return min(0.4 * query_substance, 1.2 + 0.15 * sqrt(query_substance))
