"""Which lessons a query brings, in which order, and which of them are relevant."""

import pytest

from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.recall.ranking import find_look_alikes, rank
from team_pitfalls.store.cache import build_memory_layer

LOG = "12:00:01 INFO database migration: retry failed payment\n" * 200
LESSONS = [
    Lesson("db.backup", None, "Back up the database before a migration."),
    Lesson("db.index", None, "Build an index on a large database table concurrently."),
    Lesson("pay.retry", None, "Retry a failed payment with backoff.", why="A migration broke it."),
    Lesson("ui.dates", None, "Show dates in the zone of the reader.", tags=("calendar",)),
    Lesson("ui.logo", None, "The logo keeps its purple colour."),
    Lesson("net.idle", None, "Raise idleTimeout.", when=("big upload drops halfway", "上传中断")),
    Lesson("net.size", None, "Go ahead and chunk it.", when=("big file", "upload form", "drops")),
]


def ranked(query, lessons=LESSONS):
    repos = {lesson.repo for lesson in lessons}
    layers = [build_memory_layer(repo, [e for e in lessons if e.repo == repo]) for repo in repos]
    return rank(layers, lessons, query)


@pytest.mark.parametrize(
    ("query", "best_first"),
    [
        ("database migration", ["db.backup", "db.index", "pay.retry"]),
        ("index the database", ["db.index", "db.backup"]),
        ("migrations", ["db.backup", "pay.retry"]),  # the rule counts for more than its evidence
        ("logo and database", ["ui.logo", "db.backup", "db.index"]),  # a rare word, for more
        ("my big upload drops", ["net.idle", "net.size"]),  # a phrase counts as a unit
        ("文件上传总是中断", ["net.idle"]),
        ("unicorns", []),
        ("the of a", []),
    ],
)
def test_the_order(query, best_first):
    assert [match.lesson.key for match in ranked(query)] == best_first


@pytest.mark.parametrize(
    ("query", "relevant"),
    [
        ("purple", ["ui.logo"]),
        ("ok, go ahead", []),
        (f"{LOG}\nmake the logo purple", ["ui.logo"]),
        (f"make the logo purple\n\n```\n{LOG}\n```", ["ui.logo"]),
        ("retry the failed payment after the migration of accounts", ["pay.retry"]),
        # In a long request, one word in common is chance, unless it is a tag.
        ("write a poem about purple mountains, rivers, forests and distant snowy peaks", []),
        ("write a poem about a calendar, rivers, forests and distant snowy peaks", ["ui.dates"]),
    ],
)
def test_what_is_relevant_enough_to_load_unasked(query, relevant):
    matches = ranked(query)
    assert matches
    assert [match.lesson.key for match in matches if match.relevant] == relevant


def test_a_tie_goes_to_the_repo():
    lessons = [Lesson("a.one", None, "Mind the gap."), Lesson("b.two", "shop", "Mind the gap.")]
    assert [match.lesson.repo for match in ranked("gap", lessons)] == ["shop", None]


@pytest.mark.parametrize(
    ("rule", "alike"),
    [
        ("Before migrations, back the database up.", ["db.backup"]),
        ("Name each database after its team and region.", []),
    ],
)
def test_look_alikes(rule, alike):
    found = find_look_alikes(
        [build_memory_layer(None, LESSONS)], LESSONS, Lesson("new.one", None, rule)
    )
    assert [lesson.key for lesson in found] == alike


def test_phrases_name_a_paraphrase():
    new = Lesson("new.one", None, "Keep sockets open.", when=("a big upload drops",))
    assert find_look_alikes([build_memory_layer(None, LESSONS)], LESSONS, new)[0].key == "net.idle"
