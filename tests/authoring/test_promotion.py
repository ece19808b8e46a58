"""The ladder."""

from datetime import UTC, datetime, timedelta

import pytest

from team_pitfalls.authoring.promotion import recurs
from team_pitfalls.base.times import format_time
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.lessons.sighting import Sighting
from team_pitfalls.store.settings import Promotion
from tests.world import NPM

NOW = datetime(2026, 6, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("tasks", "oldest", "due"),
    [
        ("aab", timedelta(days=1), True),
        ("ab", timedelta(days=1), False),
        ("aaa", timedelta(days=1), False),
        ("aab", timedelta(days=30), True),
        ("aab", timedelta(days=30, seconds=1), False),
        ("baaa", timedelta(days=31), False),
    ],
)
def test_each_edge_of_three_sightings_two_tasks_and_thirty_days(tasks, oldest, due):
    times = [NOW - oldest, *[NOW] * (len(tasks) - 1)]
    seen = tuple(map(Sighting, map(format_time, times), tasks))
    assert recurs(Lesson("a.b", None, "Rule.", seen=seen), NOW, Promotion()) == due


def recur(world, key):
    world.apply(*({"key": key, "task": task} for task in "aab"))


def due(world):
    return [(each["key"], each["to"]) for each in world.pitfalls("promote", "--json").json["due"]]


def test_a_lesson_climbs_one_step_for_each_recurrence(world, pitfalls):
    world.add("deps.bun", "Use bun.", "--level", "consider")
    world.add("ci.wish", "A faster runner.", "--type", "request")
    recur(world, "deps.bun")
    recur(world, "ci.wish")
    assert due(world) == [("deps.bun", "directive")]
    assert all("deps.bun (shop) is due" in pitfalls(verb).out for verb in ("review", "status"))
    pitfalls("promote", "deps.bun")
    assert not due(world)
    recur(world, "deps.bun")
    assert "needs a check" in pitfalls("promote", "deps.bun", code=2).err
    pitfalls("promote", "deps.bun", *NPM)
    pitfalls("check", "--command", "npm ci", code=1)


def test_a_key_in_two_repos_moves_to_the_general_layer(world, pitfalls):
    for repo, rule in ("shop", "Use bun."), ("blog", "Use bun."), ("legacy", "Use npm."):
        world.add("deps.tool", rule, "--repo", repo)
    assert due(world) == [("deps.tool", "general")]
    pitfalls("promote", "deps.tool")
    assert (world.show("deps.tool")["repo"], world.show("deps.tool")["count"]) == (None, 2)
    assert world.show("deps.tool", "--repo", "legacy")["rule"] == "Use npm."
    assert not due(world)
    pitfalls("lint")
