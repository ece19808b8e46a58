"""Ranking lessons against a query, and finding the ones that look alike.

The score is BM25 over weighted columns, plus a bonus for the one phrase of `when` that the query
covers best. FTS5's own score cannot span two layers, and has no floor. A word that one lesson alone
has scores about 1, among 10 lessons as among 10,000.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import log, sqrt
from typing import NamedTuple

from team_pitfalls.lessons.lesson import Lesson, Repo
from team_pitfalls.recall.request import request_in
from team_pitfalls.store.cache import Layer
from team_pitfalls.store.stack import precedence
from team_pitfalls.store.words import is_vague, mentioned, stems, substance

COLUMN_WEIGHTS = {"labels": 1.5, "rule": 1.0, "why": 0.8, "phrase": 1.0}
WHOLE_PHRASE = 0.5  # the words of a phrase that is covered in full count this much more
SATURATION = 0.7
LENGTH_BIAS = 0.4
USUAL_WORDS = 35  # in a rule and its evidence

MOST_OF_QUERY = 0.6  # a lesson with this share of the query's words needs no other floor
WITHOUT_PHRASES = 0.75  # of the floor, since such a lesson has fewer words to match by chance

ALIKE = 0.38
ALIKE_IN_ONE_WORD = 0.6
NEARLY_IDENTICAL = 0.85
PARAPHRASE = 0.3  # of a new lesson's words

_Id = tuple[str, Repo, str]  # a knowledge base, a layer and a key
_Phrase = tuple[_Id, int, int]  # its lesson, its row in the index, and its number of words


class Match(NamedTuple):
    """`relevant` says that lesson and query share enough for it to be loaded unasked."""

    lesson: Lesson
    score: float
    relevant: bool


def rank(layers: Sequence[Layer], lessons: Iterable[Lesson], query: str) -> list[Match]:
    """The lessons that share a word with the query, best first."""
    query = request_in(query)
    (wanted,) = stems([query])
    pool = {(lesson.stored_in, lesson.repo, lesson.key): lesson for lesson in lessons}
    scores, shared = _scores(layers, pool, wanted)
    ranked = sorted(scores, key=lambda id: (-scores[id], precedence(pool[id]), id[2]))
    if not ranked:
        return []

    best = ranked[0]
    asked = sum(map(substance, wanted))
    floor = _floor(asked) * (1 if pool[best].when else WITHOUT_PHRASES)
    is_a_follow_up = all(map(is_vague, wanted))  # "ok, go ahead"
    says_enough = scores[best] >= max(floor, 0.7) or shared[best] >= MOST_OF_QUERY * max(1, asked)

    tags = mentioned(query, {tag for id in ranked for tag in pool[id].tags})
    matches = []
    for place, id in enumerate(ranked):
        # Each further lesson must come closer to the best: 45% for the second, 55% for the third.
        is_close = scores[id] >= scores[best] * min(0.35 + 0.1 * place, 0.9)
        is_tagged = not tags.isdisjoint(pool[id].tags)
        is_relevant = says_enough and is_close and not is_a_follow_up
        matches.append(Match(pool[id], scores[id], is_relevant or is_tagged))
    return matches


def look_alikes(layers: Sequence[Layer], lessons: Iterable[Lesson], new: Lesson) -> list[Lesson]:
    """Up to three other lessons in much the same words, or for much the same requests.

    They may still say the opposite.
    """
    others = (lesson for lesson in lessons if lesson.key != new.key)
    near = [match.lesson for match in rank(layers, others, " ".join([new.rule, *new.when]))[:8]]
    rule, *rules = stems(lesson.rule for lesson in [new, *near])
    phrases, *their_phrases = stems(" ".join(lesson.when) for lesson in [new, *near])
    alike = []
    for place, lesson in enumerate(near):
        if are_alike(rule, rules[place]) or are_alike(phrases, their_phrases[place]):
            alike.append(lesson)
        elif place == 0 and lesson.when:
            # Other words for the same thing tend to be the words of its phrases.
            common = sum(map(substance, (rule | phrases) & (rules[0] | their_phrases[0])))
            if common >= max(3, PARAPHRASE * sum(map(substance, rule | phrases))):
                alike.append(lesson)
    return alike[:3]


def are_alike(one: set[str], other: set[str]) -> bool:
    """Whether two sets of stems are close. Short ones share a word by chance."""
    shares_several = sum(map(substance, one & other)) >= 2
    return _cosine(one, other) > (ALIKE if shares_several else ALIKE_IN_ONE_WORD)


def are_nearly_identical(one: Lesson, other: Lesson) -> bool:
    """Whether two rules differ in hardly a word."""
    return _cosine(*stems([one.rule, other.rule])) >= NEARLY_IDENTICAL


def _cosine(one: set[str], other: set[str]) -> float:
    sizes = sum(map(substance, one)) * sum(map(substance, other))
    return sum(map(substance, one & other)) / sqrt(sizes) if sizes else 0


def _scores(
    layers: Sequence[Layer], pool: dict[_Id, Lesson], wanted: set[str]
) -> tuple[dict[_Id, float], dict[_Id, float]]:
    """Each lesson's score, and how much of the query's substance it has."""
    scores: dict[_Id, float] = defaultdict(float)
    shared: dict[_Id, float] = defaultdict(float)
    in_phrase: dict[_Phrase, list[float]] = defaultdict(list)
    for stem in sorted(wanted):
        weights, phrases = _holders(layers, pool, stem)
        says = substance(stem)
        worth = sqrt(says) * _rarity(len(weights), len(pool)) / _rarity(1, len(pool))
        for id, weight in weights.items():
            scores[id] += worth * weight * (SATURATION + 1) / (weight + SATURATION)
            shared[id] += says
        for phrase in phrases:
            in_phrase[phrase].append(worth)

    bonus: dict[_Id, float] = defaultdict(float)
    for (id, _, size), worths in in_phrase.items():
        bonus[id] = max(bonus[id], WHOLE_PHRASE * sum(worths) * len(worths) / size)
    for id, more in bonus.items():
        scores[id] += more
    return scores, shared


def _holders(
    layers: Sequence[Layer], pool: dict[_Id, Lesson], stem: str
) -> tuple[dict[_Id, float], set[_Phrase]]:
    """How much a stem weighs in each lesson that has it, and the phrases that it stands in."""
    weights: dict[_Id, float] = defaultdict(float)
    phrases = set()
    for layer in layers:
        for key, row, size, column in layer.uses(stem):
            id = layer.stored_in, layer.repo, key
            if id not in pool:
                continue
            weight = COLUMN_WEIGHTS[column]
            if column == "phrase":
                phrases.add((id, row, size))
            elif column != "labels":
                weight /= 1 + LENGTH_BIAS * (size / USUAL_WORDS - 1)
            weights[id] += weight
    return weights, phrases


def _rarity(holders: int, lessons: int) -> float:
    # A handful of lessons says little of how common a word is, so unseen ones are assumed.
    return log(1 + (lessons + 50 - holders + 0.5) / (holders + 0.5))


def _floor(asked: float) -> float:
    """The score that the best lesson needs, for a query with so many words of substance.

    One rare word will do for a short query. A longer one must share more than a chance word.
    """
    return min(0.4 * asked, 1.2 + 0.15 * sqrt(asked))
