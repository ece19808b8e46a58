"""Which lesson a key means, when both a repo and the general layer have it."""

from team_pitfalls.knowledge.layers.stack import find_merge_target, resolve_lesson_key
from team_pitfalls.lessons.lesson import Lesson

KEY = "deps.install"
GENERAL_LESSON = Lesson(KEY, None, "Use npm.")
REPO_LESSON = Lesson(KEY, "shop", "Use pnpm.")


def make_lookup(*lessons):
    lessons_by_id = {lesson.id: lesson for lesson in lessons}
    return lessons_by_id.get


def test_the_repos_lesson_wins_until_it_is_retired():
    lookup = make_lookup(GENERAL_LESSON, REPO_LESSON)
    assert resolve_lesson_key(KEY, "shop", lookup) == REPO_LESSON

    lookup = make_lookup(GENERAL_LESSON, REPO_LESSON._replace(status="retired"))
    assert resolve_lesson_key(KEY, "shop", lookup) == GENERAL_LESSON


def test_a_lesson_is_never_merged_into_itself():
    lookup = make_lookup(GENERAL_LESSON, REPO_LESSON)
    assert find_merge_target(REPO_LESSON, KEY, lookup) == GENERAL_LESSON

    lookup = make_lookup(REPO_LESSON)
    assert find_merge_target(REPO_LESSON, KEY, lookup) is None
