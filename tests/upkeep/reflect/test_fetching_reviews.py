"""`reflect --reviews` fetches review comments with the real `gh`, from a stand-in for GitHub."""

import re
import shutil

import pytest

from tests.upkeep.reflect.github_mock import comment, serving

GH = shutil.which("gh")
pytestmark = pytest.mark.skipif(not GH, reason="needs gh")


@pytest.fixture
def github(world):
    with serving(world, GH) as server:
        yield server


def fetch_comment_ids(world, *flags):
    """Run `reflect --reviews`, and return the id of the first comment of each thread it shows."""
    threads = world.pitfalls("reflect", "--reviews", "--json", *flags).json["candidates"]
    return sorted(int(thread["url"].rpartition("#discussion_r")[2]) for thread in threads)


def test_every_page_is_fetched_once_and_each_thread_is_shown_once(world, github):
    numbers = list(range(1, 251))
    github.comments = [comment(number, f"Remark {number}.") for number in numbers]

    shown_numbers = []
    # The limit ends the loop if the same threads keep coming back.
    while len(shown_numbers) < 300:
        brief = world.pitfalls("reflect", "--reviews").out
        if not brief:
            break
        shown_numbers += map(int, re.findall(r"Remark (\d+)", brief))

    assert sorted(shown_numbers) == numbers
    # After the three pages, all the runs together ask GitHub only once more, for anything new.
    assert [request.query.get("page") for request in github.requests] == [None, "2", "3", None]
    assert github.requests[0].host == "api.github.com"
    assert github.requests[0].path == "/repos/team/shop/pulls/comments"


def test_the_first_run_goes_back_90_days_and_the_next_only_to_the_last_run(world, github):
    github.comments = [comment(1, days_ago=91), comment(2, days_ago=89), comment(3, days_ago=0)]
    assert fetch_comment_ids(world) == [2, 3]

    github.comments += [comment(4, days_ago=0), comment(5, days_ago=2)]
    assert fetch_comment_ids(world) == [4]

    assert fetch_comment_ids(world, "--since", "2001-01-01") == [1, 2, 3, 4, 5]
    assert "Not now" in world.pitfalls("reflect", "--reviews", "--if-due").err


@pytest.mark.parametrize(("choice", "repo"), [("base", "team/shop"), ("parent/app", "parent/app")])
def test_the_repository_that_gh_has_as_its_default_is_asked(world, github, choice, repo):
    world.git("config", "remote.origin.gh-resolved", choice)

    world.pitfalls("reflect", "--reviews")

    assert github.requests[0].path == f"/repos/{repo}/pulls/comments"


def test_with_an_enterprise_remote_that_host_is_asked(world, github):
    world.git("remote", "set-url", "origin", "https://git.example.com/team/shop.git")

    assert fetch_comment_ids(world) == []

    assert github.requests[0].host == "git.example.com"
    assert github.requests[0].path == "/api/v3/repos/team/shop/pulls/comments"


@pytest.mark.parametrize(
    ("errors_by_page", "env", "advice"),
    [
        ({1: (404, "Not Found")}, {}, "no repository team/shop"),
        ({1: (401, "Bad credentials")}, {}, "gh auth login"),
        ({2: (403, "API rate limit exceeded")}, {}, "Wait an hour"),
        ({2: (502, "Server Error")}, {}, "Try again"),
        ({}, {"GH_TOKEN": None, "GH_ENTERPRISE_TOKEN": None}, "gh auth login"),
    ],
    ids=["no repository", "bad token", "rate limit", "server error", "no token"],
)
def test_a_failure_exits_1_and_marks_nothing_as_read(world, github, errors_by_page, env, advice):
    github.comments = [comment(number) for number in range(1, 151)]
    github.errors_by_page = errors_by_page

    result = world.pitfalls("reflect", "--reviews", "--json", env=env, code=1)
    assert advice in result.err
    assert result.json["error"]["code"] == "reviews"

    github.errors_by_page = {}
    assert len(fetch_comment_ids(world)) == 150


def test_a_lesson_that_cites_a_thread_gets_its_pull_request_as_the_task(world, github):
    github.comments = [comment(1)]
    # This "model" turns each URL in the brief into a lesson. `sed` puts the URL in place of `&`.
    plan_line = '{"key": "py.log", "rule": "Log.", "note": "&"}'
    model = f"grep -o 'https://[^ ,]*' | sed 's|.*|{plan_line}|'"

    world.pitfalls("reflect", "--reviews", "--with", model, "--plan", "plan.jsonl")
    world.pitfalls("apply", "plan.jsonl")

    assert world.show("py.log")["seen"][0]["task"] == "team/shop#1"
