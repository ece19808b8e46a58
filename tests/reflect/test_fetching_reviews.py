"""`reflect --reviews`, through the real `gh`."""

import re
import shutil

import pytest

from tests.reflect.github_mock import comment, serving

GH = shutil.which("gh")
pytestmark = pytest.mark.skipif(not GH, reason="needs gh")


@pytest.fixture
def github(world):
    with serving(world, GH) as server:
        yield server


def read_ids(world, *flags):
    found = world.pitfalls("reflect", "--reviews", "--json", *flags).json["candidates"]
    return sorted(int(thread["url"].rpartition("_r")[2]) for thread in found)


def test_every_page_is_fetched_once_and_each_thread_is_shown_once(world, github):
    github.comments = [comment(number, f"Remark {number}.") for number in range(1, 251)]
    shown = []
    while (brief := world.pitfalls("reflect", "--reviews").out) and len(shown) < 300:
        shown += re.findall(r"Remark (\d+)", brief)
    assert sorted(map(int, shown)) == list(range(1, 251))
    assert [query.get("page") for _, _, query in github.asked] == [None, "2", "3", None]
    assert github.asked[0][:2] == ("api.github.com", "/repos/team/shop/pulls/comments")


def test_it_goes_back_90_days_at_first_and_then_to_the_last_run(world, github):
    github.comments = [comment(1, days_ago=91), comment(2, days_ago=89), comment(3, days_ago=0)]
    assert read_ids(world) == [2, 3]
    github.comments += [comment(4, days_ago=0), comment(5, days_ago=2)]
    assert read_ids(world) == [4]
    assert read_ids(world, "--since", "2001-01-01") == [1, 2, 3, 4, 5]
    assert "Not now" in world.pitfalls("reflect", "--reviews", "--if-due").err


def test_an_enterprise_host_is_asked_and_not_github_com(world, github):
    world.git("remote", "set-url", "origin", "https://git.example.com/team/shop.git")
    assert read_ids(world) == []
    assert github.asked[0][:2] == ("git.example.com", "/api/v3/repos/team/shop/pulls/comments")


@pytest.mark.parametrize(
    ("errors", "env", "way_out"),
    [
        ({1: (404, "Not Found")}, {}, "no repository team/shop"),
        ({1: (401, "Bad credentials")}, {}, "gh auth login"),
        ({2: (403, "API rate limit exceeded")}, {}, "Wait an hour"),
        ({2: (502, "Server Error")}, {}, "Try again"),
        ({}, {"GH_TOKEN": None, "GH_ENTERPRISE_TOKEN": None}, "gh auth login"),
    ],
)
def test_a_failure_exits_1_and_marks_nothing_as_read(world, github, errors, env, way_out):
    github.comments, github.errors = list(map(comment, range(1, 151))), errors
    failed = world.pitfalls("reflect", "--reviews", "--json", env=env, code=1)
    assert way_out in failed.err and failed.json["error"]["code"] == "reviews"
    github.errors = {}
    assert len(read_ids(world)) == 150


def test_a_models_plan_cites_the_threads(world, github):
    github.comments = [comment(1)]
    line = '{"key": "py.log", "rule": "Log.", "note": "&"}'
    model = f"grep -o 'https://[^ ,]*' | sed 's|.*|{line}|'"
    world.pitfalls("reflect", "--reviews", "--with", model, "--plan", "plan.jsonl")
    world.pitfalls("apply", "plan.jsonl")
    assert world.show("py.log")["seen"][0]["task"] == "team/shop#1"
