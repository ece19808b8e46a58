"""What a pre-check leaves out when not every lesson fits."""

from team_pitfalls.knowledge.precheck.briefing import CONSTRAINTS, DIRECTIVES, fit
from team_pitfalls.knowledge.precheck.precheck import select_relevant_keys
from team_pitfalls.knowledge.precheck.ranking import Match
from team_pitfalls.lessons.lesson import Lesson


def test_if_a_constraint_does_not_fit_no_directive_is_loaded_in_its_place():
    long_constraint = Lesson("a.long", None, "Word " * 100, level="constraint")
    short_directive = Lesson("a.short", None, "Word.")
    sections = {CONSTRAINTS: [long_constraint], DIRECTIVES: [short_directive]}

    briefing = fit("Title", sections, budget=60)

    assert briefing.lessons == []
    assert briefing.omitted == 2


def test_of_the_lessons_to_consider_only_the_best_five_are_loaded():
    lessons = [Lesson(f"a.k{number}", None, "Word.", level="consider") for number in range(7)]
    lessons.append(Lesson("a.directive", None, "Word.", level="directive"))
    matches = [Match(lesson, score=1.0, relevant=True) for lesson in lessons]

    keys = select_relevant_keys(matches)

    assert keys == {"a.k0", "a.k1", "a.k2", "a.k3", "a.k4", "a.directive"}
