"""What is left out of a pre-check."""

from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.recall.briefing import CONSTRAINTS, DIRECTIVES, fit
from team_pitfalls.recall.precheck import select_relevant_keys
from team_pitfalls.recall.ranking import Match


def test_no_directive_takes_the_room_that_a_constraint_has_left():
    long = Lesson("a.long", None, "Word " * 100, level="constraint")
    short = Lesson("a.short", None, "Word.")
    briefing = fit("Title", {CONSTRAINTS: [long], DIRECTIVES: [short]}, budget=60)
    assert (briefing.lessons, briefing.omitted) == ([], 2)


def test_of_the_lessons_to_consider_only_the_best_five_are_loaded():
    lessons = [Lesson(f"a.k{number}", None, "Word.", level="consider") for number in range(7)]
    lessons.append(Lesson("a.directive", None, "Word.", level="directive"))
    keys = select_relevant_keys(Match(lesson, 1.0, True) for lesson in lessons)
    assert keys == {"a.k0", "a.k1", "a.k2", "a.k3", "a.k4", "a.directive"}
