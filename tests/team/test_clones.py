"""Clones that exchange lessons, by `sync --push` and by plain Git with our merge driver."""

import random
from collections import Counter
from itertools import product

import pytest

from team_pitfalls.team import snapshot
from tests.agents.hook.events import Client
from tests.team.helpers import commit_and_pull

PULL_FLAGS = ["--no-rebase", "--rebase"]
EXCHANGE_METHODS = ["sync", *PULL_FLAGS]

# There are few enough ids that two clones will add the same lesson without knowing it.
REPOS = None, "shop", "订单"
LESSON_IDS = [
    (REPOS[number % 3], f"{area}.k{number}") for area, number in product(["git", "db"], range(50))
]


def exchange(clone, method):
    """Take in the team's lessons and push our own. `method` is "sync" or a flag of `git pull`."""
    if method == "sync":
        clone.pitfalls("sync", "--push")
    else:
        commit_and_pull(clone, method)
        clone.kb_git("push", "-q")


def plan_random_writes(clone, rng):
    """Return five lines for `pitfalls apply`. Each adds, repeats or retires a lesson."""
    lessons = snapshot.lessons(snapshot.on_disk(clone.kb))
    known_ids = set(lessons)
    active_ids = {lesson.id for lesson in lessons.values() if lesson.active}

    plan = []
    for _ in range(5):
        roll = rng.random()
        if active_ids and roll < 0.6:
            candidates = sorted(active_ids, key=str)
        else:
            candidates = [lesson_id for lesson_id in LESSON_IDS if lesson_id not in known_ids]
        repo, key = rng.choice(candidates)
        known_ids.add((repo, key))

        if active_ids and roll < 0.12:
            active_ids.remove((repo, key))
            fields = {"op": "retire", "reason": f"Said {clone.kb.name}."}
        else:
            active_ids.add((repo, key))
            fields = {"rule": f"The rule of {key}."}
        plan.append({"repo": repo, "key": key, **fields})
    return plan


@pytest.mark.slow
def test_eight_clones_end_identical_with_every_sighting_counted_once(world):
    rng = random.Random(7)
    world.publish()
    clones = [world.colleague(f"clone{number}") for number in range(8)]
    for clone in clones:
        clone.pitfalls("sync")  # This registers the merge driver.

    writes = []
    for _ in range(40):
        writer = rng.choice(clones)
        plan = plan_random_writes(writer, rng)
        writer.apply(*plan)
        writes += plan
        exchange(rng.choice(clones), rng.choice(EXCHANGE_METHODS))

    # In the first round everybody pushes, and in the second they get what the others pushed.
    for clone in clones * 2:
        exchange(clone, rng.choice(EXCHANGE_METHODS))

    for clone in clones:
        assert clone.lessons() == clones[0].lessons()
        assert not clone.kb_git("status", "--porcelain")
    clones[0].pitfalls("lint")

    expected_counts = Counter((line["repo"], line["key"]) for line in writes if "rule" in line)
    expected_retired = {(line["repo"], line["key"]) for line in writes if "reason" in line}
    lessons = clones[0].pitfalls("list", "--all", "--json").json["entries"]
    counts = {(lesson["repo"], lesson["key"]): lesson["count"] for lesson in lessons}
    retired = [lesson for lesson in lessons if lesson["status"] == "retired"]
    assert counts == expected_counts
    assert {(lesson["repo"], lesson["key"]) for lesson in retired} == expected_retired


@pytest.mark.parametrize("method", EXCHANGE_METHODS)
def test_lessons_that_two_clones_add_to_one_file_all_reach_both(team, method):
    first, second = team
    second.pitfalls("sync")  # This registers the merge driver.

    for clone in team:
        name = clone.kb.name
        lessons = [{"key": f"a.{name}-{number}", "rule": f"Rule {number}."} for number in range(3)]
        clone.apply(*lessons)
        exchange(clone, method)
    exchange(first, method)

    assert len(first.keys()) == 7  # The team began with one lesson.
    assert first.lessons() == second.lessons()
    first.pitfalls("lint")


@pytest.mark.parametrize("pull_flag", PULL_FLAGS)
def test_plain_git_shows_two_rewordings_as_a_conflict_on_that_lesson(team, pull_flag):
    first, second = team
    second.pitfalls("sync")
    first.pitfalls("update", "git.force-push", "--general", "--why", "One\nway")
    first.add("git.kb", "A neighbour, from kb.", "--general")
    second.pitfalls("update", "git.force-push", "--general", "--why", "Another\nway")
    second.add("git.second", "A neighbour, from second.", "--general")
    exchange(first, pull_flag)

    pull = commit_and_pull(second, pull_flag, code=1)

    assert "git.force-push was changed on both sides" in pull.text
    assert second.keys() == ["git.force-push", "git.kb", "git.second"]
    assert second.show("git.force-push")["why"] in ("One\nway", "Another\nway")
    (fault,) = second.pitfalls("lint", "--fix", "--json", code=1).json["faults"]
    assert fault["code"] == "conflict"
    assert fault["key"] == "git.force-push"


@pytest.mark.parametrize("conflict_style", ["merge", "diff3"])
def test_lint_fix_resolves_the_conflicts_that_git_leaves_without_the_driver(team, conflict_style):
    first, second = team
    second.kb_git("config", "merge.conflictStyle", conflict_style)
    for clone in team:
        clone.add("git.force-push", "--general")
        clone.add(f"git.{clone.kb.name}", f"From {clone.kb.name}.", "--general")
    first.pitfalls("sync", "--push")

    second.kb_git("config", "--remove-section", "merge.pitfalls")
    pull = commit_and_pull(second, "--no-rebase", code=1)
    assert "CONFLICT" in pull.out

    second.pitfalls("lint", "--fix")
    assert second.keys() == ["git.force-push", "git.kb", "git.second"]
    assert second.show("git.force-push")["count"] == 3


@pytest.mark.parametrize("first_use", ["write", "hook"])
def test_a_fresh_clone_gets_the_merge_driver_on_its_first_use(team, first_use):
    _, fresh_clone = team
    fresh_clone.kb_git("config", "merge.pitfalls.driver", code=1)

    if first_use == "write":
        fresh_clone.add("git.sign", "Sign.", "--general")
    else:
        Client(fresh_clone, "claude").start()

    assert "merge-driver" in fresh_clone.kb_git("config", "merge.pitfalls.driver")


def test_lint_reports_a_field_that_a_union_merge_doubled(team):
    first, second = team
    second.write(".git/info/attributes", "*.md merge=union\n", second.kb)
    for clone in team:
        clone.pitfalls("update", "git.force-push", "--general", "--why", f"Says {clone.kb.name}.")
    first.pitfalls("sync", "--push")

    commit_and_pull(second, "--no-rebase")

    assert "doubled-field" in second.pitfalls("lint", code=1).out
