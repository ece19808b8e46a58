"""Which lesson a key means."""

from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.store.stack import find_merge_target, resolve_lesson_key

GENERAL = Lesson("deps.install", None, "Use npm.")
OWN = Lesson("deps.install", "shop", "Use pnpm.")


def lookup_among(*lessons):
    return {lesson.id: lesson for lesson in lessons}.get


def test_the_repo_wins_until_its_lesson_is_retired():
    assert resolve_lesson_key("deps.install", "shop", lookup_among(GENERAL, OWN)) == OWN
    retired = OWN._replace(status="retired")
    assert resolve_lesson_key("deps.install", "shop", lookup_among(GENERAL, retired)) == GENERAL


def test_a_lesson_is_never_merged_into_itself():
    assert find_merge_target(OWN, "deps.install", lookup_among(GENERAL, OWN)) == GENERAL
    assert find_merge_target(OWN, "deps.install", lookup_among(OWN)) is None
