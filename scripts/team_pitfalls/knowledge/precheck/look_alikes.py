"""Finding lessons that look alike. Only words are compared, so they may still say the opposite."""

from collections.abc import Iterable, Sequence
from math import sqrt

from team_pitfalls.knowledge.layers.cache import Layer
from team_pitfalls.knowledge.layers.words import find_stems, weigh_stem
from team_pitfalls.knowledge.precheck.ranking import rank
from team_pitfalls.lessons.lesson import Lesson

# Thresholds for the cosine similarity of two sets of stems.
ALIKE = 0.38
ALIKE_IN_ONE_WORD = 0.6
NEARLY_IDENTICAL = 0.85
# The share of a new lesson's words that another lesson must have to count as a paraphrase.
PARAPHRASE_SHARE = 0.3


def find_look_alikes(
    layers: Sequence[Layer], lessons: Iterable[Lesson], new: Lesson
) -> list[Lesson]:
    """Find up to three other lessons in much the same words, or for much the same requests."""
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
