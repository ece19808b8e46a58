"""Which lessons a query brings, in which order, and which of them match strongly."""

import pytest

from team_pitfalls.knowledge.layers.cache import build_memory_layer
from team_pitfalls.knowledge.precheck.look_alikes import find_nearest
from team_pitfalls.knowledge.precheck.ranking import rank
from team_pitfalls.lessons.lesson import Lesson

PASTED_LOG = "12:00:01 INFO database migration: retry failed payment\n" * 200
LESSONS = [
    Lesson("db.backup", None, "Back up the database before a migration."),
    Lesson("db.index", None, "Build an index on a large database table concurrently."),
    Lesson("pay.retry", None, "Retry a failed payment with backoff.", why="A migration broke it."),
    Lesson("ui.dates", None, "Show dates in the zone of the reader.", tags=("calendar",)),
    Lesson("ui.logo", None, "The logo keeps its purple colour."),
    Lesson("net.idle", None, "Raise idleTimeout.", when=("big upload drops halfway", "上传中断")),
    Lesson("net.size", None, "Go ahead and chunk it.", when=("big file", "upload form", "drops")),
]


def rank_lessons(query, lessons=LESSONS):
    layers = []
    for repo in {lesson.repo for lesson in lessons}:
        repo_lessons = [lesson for lesson in lessons if lesson.repo == repo]
        layers.append(build_memory_layer(repo, repo_lessons))
    return rank(layers, lessons, query)


def find_similar_keys(new_lesson):
    layers = [build_memory_layer(None, LESSONS)]
    return [lesson.key for lesson in find_nearest(layers, LESSONS, new_lesson)]


@pytest.mark.parametrize(
    ("query", "best_first"),
    [
        ("database migration", ["db.backup", "db.index", "pay.retry"]),
        ("index the database", ["db.index", "db.backup"]),
        ("migrations", ["db.backup", "pay.retry"]),
        # A rare word counts for more than a common one.
        ("logo and database", ["ui.logo", "db.backup", "db.index"]),
        ("my big upload drops", ["net.idle", "net.size"]),
        ("文件上传总是中断", ["net.idle"]),
        ("unicorns", []),
        ("the of a", []),
    ],
)
def test_the_best_match_comes_first(query, best_first):
    matches = rank_lessons(query)

    assert [match.lesson.key for match in matches] == best_first


@pytest.mark.parametrize(
    ("query", "strong_keys"),
    [
        ("purple", ["ui.logo"]),
        ("ok, go ahead", []),
        pytest.param(f"{PASTED_LOG}\nmake the logo purple", ["ui.logo"], id="after a pasted log"),
        pytest.param(
            f"make the logo purple\n\n```\n{PASTED_LOG}\n```", ["ui.logo"], id="before a fenced log"
        ),
        ("retry the failed payment after the migration of accounts", ["pay.retry"]),
        # In a long request, one word in common is chance.
        ("write a poem about purple mountains, rivers, forests and distant snowy peaks", []),
    ],
)
def test_a_match_is_strong_only_if_it_has_much_of_the_query(query, strong_keys):
    matches = rank_lessons(query)

    assert matches
    assert [match.lesson.key for match in matches if match.is_strong] == strong_keys


def test_in_a_tie_the_repos_lesson_comes_before_the_general_one():
    lessons = [Lesson("a.one", None, "Mind the gap."), Lesson("b.two", "shop", "Mind the gap.")]

    matches = rank_lessons("gap", lessons)

    assert [match.lesson.repo for match in matches] == ["shop", None]


@pytest.mark.parametrize(
    ("rule", "similar_keys"),
    [
        ("Before migrations, back the database up.", ["db.backup", "db.index", "pay.retry"]),
        ("Name each bucket after its team and region.", []),
    ],
)
def test_the_nearest_lessons_share_a_word_of_substance(rule, similar_keys):
    assert find_similar_keys(Lesson("new.one", None, rule)) == similar_keys


def test_a_lesson_in_other_words_is_the_nearest_if_its_when_phrase_is_similar():
    lesson = Lesson("new.one", None, "Keep sockets open.", when=("a big upload drops",))

    assert find_similar_keys(lesson)[0] == "net.idle"


@pytest.mark.parametrize(
    ("rule", "related", "unrelated"),
    [
        ("列を追加する前にバックアップしてください。", "バックアップしたい", "続けてください"),
        ("画像を差し替えてください。", "画像を載せたい", "ボタンの色を変えてください"),
        ("컬럼 추가 전에 백업을 해주세요.", "컬럼 백업", "버튼 색상을 변경해주세요"),
    ],
)
def test_polite_endings_are_not_a_topic(rule, related, unrelated):
    lessons = [Lesson("db.backup", None, rule)]

    assert rank_lessons(related, lessons)[0].is_strong
    assert not any(match.is_strong for match in rank_lessons(unrelated, lessons))
