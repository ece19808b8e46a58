"""A lesson that keeps recurring is due for a higher level, or for the general layer."""

from datetime import UTC, datetime, timedelta

import pytest

from team_pitfalls.base.times import format_time
from team_pitfalls.knowledge.layers.settings import Promotion
from team_pitfalls.knowledge.writer.promotion import keeps_recurring
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.lessons.sighting import Sighting
from tests.world import NPM

NOW = datetime(2026, 6, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    # Each letter of `tasks` is one sighting, in the task of that name. Only the first is old.
    ("tasks", "age_of_first", "expected"),
    [
        pytest.param("aab", timedelta(days=1), True, id="just enough"),
        pytest.param("ab", timedelta(days=1), False, id="two sightings"),
        pytest.param("aaa", timedelta(days=1), False, id="one task"),
        pytest.param("aab", timedelta(days=30), True, id="just recent enough"),
        pytest.param("aab", timedelta(days=30, seconds=1), False, id="just too old"),
        pytest.param("baaa", timedelta(days=31), False, id="second task too old"),
    ],
)
def test_recurring_takes_three_sightings_in_two_tasks_in_30_days(tasks, age_of_first, expected):
    sightings = [Sighting(format_time(NOW - age_of_first), tasks[0])]
    for task in tasks[1:]:
        sightings.append(Sighting(format_time(NOW), task))
    lesson = Lesson("a.b", None, "Rule.", seen=tuple(sightings))

    assert keeps_recurring(lesson, NOW, Promotion()) == expected


def record_recurrence(world, key):
    """Record three sightings in two tasks."""
    plan = [{"key": key, "task": task} for task in ("a", "a", "b")]
    world.apply(*plan)


def list_due_promotions(world):
    promotions = world.pitfalls("promote", "--json").json["due"]
    return [(promotion["key"], promotion["to"]) for promotion in promotions]


def test_a_lesson_rises_one_level_for_each_recurrence(world, pitfalls):
    world.add("deps.bun", "Use bun.", "--level", "consider")
    world.add("ci.wish", "A faster runner.", "--type", "request")

    # A request is not promoted, however often it recurs.
    record_recurrence(world, "deps.bun")
    record_recurrence(world, "ci.wish")
    assert list_due_promotions(world) == [("deps.bun", "directive")]
    assert "deps.bun (shop) is due" in pitfalls("review").out
    assert "deps.bun (shop) is due" in pitfalls("status").out

    pitfalls("promote", "deps.bun")
    assert list_due_promotions(world) == []

    # The next level is a constraint, which blocks.
    record_recurrence(world, "deps.bun")
    assert "needs a check" in pitfalls("promote", "deps.bun", code=2).err
    pitfalls("promote", "deps.bun", *NPM)
    pitfalls("check", "--command", "npm ci", code=1)


def test_a_rule_that_two_repos_share_moves_to_the_general_layer(world, pitfalls):
    world.add("deps.tool", "Use bun.", "--repo", "shop")
    world.add("deps.tool", "Use bun.", "--repo", "blog")
    world.add("deps.tool", "Use npm.", "--repo", "legacy")
    assert list_due_promotions(world) == [("deps.tool", "general")]

    pitfalls("promote", "deps.tool")

    promoted = world.show("deps.tool")
    assert promoted["repo"] is None
    assert promoted["count"] == 2
    assert world.show("deps.tool", "--repo", "legacy")["rule"] == "Use npm."
    assert list_due_promotions(world) == []
    pitfalls("lint")
