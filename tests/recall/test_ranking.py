"""Which lessons a query brings, in which order, and which of them are relevant."""

import pytest

from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.recall.ranking import look_alikes, rank
from team_pitfalls.store.cache import layer_of_lessons

LESSONS = [
    Lesson("db.backup", None, "Back up the database before a migration."),
    Lesson("db.index", None, "Build an index on a large database table concurrently."),
    Lesson("pay.retry", None, "Retry a failed payment with backoff.", why="A migration broke it."),
    Lesson("ui.dates", None, "Show dates in the zone of the reader.", tags=("calendar",)),
    Lesson("ui.logo", None, "The logo keeps its purple colour."),
]


def ranked(query, lessons=LESSONS):
    repos = {lesson.repo for lesson in lessons}
    layers = [layer_of_lessons(repo, [e for e in lessons if e.repo == repo]) for repo in repos]
    return rank(layers, lessons, query)


@pytest.mark.parametrize(
    ("query", "best_first"),
    [
        ("database migration", ["db.backup", "db.index", "pay.retry"]),
        ("index the database", ["db.index", "db.backup"]),
        ("migrations", ["db.backup", "pay.retry"]),  # the rule counts for more than its evidence
        ("logo and database", ["ui.logo", "db.backup", "db.index"]),  # a rare word, for more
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
    found = look_alikes([layer_of_lessons(None, LESSONS)], LESSONS, Lesson("new.one", None, rule))
    assert [lesson.key for lesson in found] == alike
