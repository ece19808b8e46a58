"""After a plain `git pull`, `lint --fix` reaches the result that `sync` would."""

import shutil

import pytest

from tests.team import model
from tests.team.helpers import pull
from tests.world import BLOCKS, NPM

X, Y = "deps.x", "deps.y"
CASES = {
    "promotion": (["promote", X, "--to", "general"], ["update", X, *NPM, *BLOCKS]),
    "type": (["update", X, "--type", "fact"], ["add", X]),
    "type and words": (["update", X, "--type", "fact"], ["update", X, "--rule", "New."]),
    "into": (["retire", X, "--into", Y], ["add", X]),
    "crossed": (["retire", X, "--into", Y], ["retire", Y, "--into", X]),
    "deleted": (["retire", X, "--into", Y], ["retire", Y, "--delete"]),
    "emptied file": (
        ["retire", "git.force-push", "--general", "--delete"],
        ["add", "git.b", "B.", "--general"],
    ),
}


def state(clone):
    return [clone.pitfalls("list", "--all", "--json").json, model.read(clone.kb, ours=False)]


@pytest.mark.parametrize(
    ("how", "has_driver"), [("--no-rebase", True), ("--no-rebase", False), ("--rebase", True)]
)
@pytest.mark.parametrize("case", CASES)
def test_lint_fix_after_a_pull_is_a_sync(team, case, how, has_driver):
    first, puller = team
    first.apply({"key": X, "rule": "X."}, {"key": Y, "rule": "Y."})
    first.pitfalls("sync", "--push")
    if has_driver:
        puller.pitfalls("sync")
    else:
        puller.kb_git("pull", "-q")
    theirs, ours = CASES[case]
    first.pitfalls(*theirs)
    first.pitfalls("sync", "--push")
    puller.pitfalls(*ours)
    syncer = first.colleague("syncer")
    shutil.rmtree(syncer.kb)
    shutil.copytree(puller.kb, syncer.kb)

    code = syncer.pitfalls("sync", code=None).code
    assert code == (case in ("crossed", "deleted"))
    pull(puller, how, code=None)
    for _ in range(2):
        puller.pitfalls("lint", "--fix", code=code)
        assert state(puller) == state(syncer)


def test_a_sync_makes_good_the_pull_before_it(team):
    first, second = team
    first.add(X, "X.")
    for clone in team:
        clone.pitfalls("sync", "--push")
    first.pitfalls("promote", X, "--to", "general")
    first.add("a.keeps-the-file", "Kept.")
    first.pitfalls("sync", "--push")
    second.pitfalls("update", X, *NPM, *BLOCKS)
    pull(second, "--rebase")
    second.pitfalls("sync", "--push")
    second.pitfalls("check", "--command", "npm i", code=1)


def test_discarding_a_merge_takes_its_sightings_back(team):
    world, _ = team
    world.apply({"key": X, "rule": "X."}, {"key": Y, "rule": "Y."})
    world.pitfalls("sync", "--push")
    world.pitfalls("retire", X, "--into", Y)
    world.pitfalls("sync", "--discard", X)
    assert [world.show(key)["count"] for key in (X, Y)] == [1, 1] and not world.pending()


def test_lint_names_lessons_that_are_merged_into_each_other(world):
    world.apply({"key": X, "rule": "X."}, {"key": Y, "rule": "Y."})
    world.pitfalls("retire", X, "--into", Y)
    world.pitfalls("retire", Y, "--reason", "Old.")
    world.pitfalls("lint")
    world.edit("repos/shop/corrections.md", "** Old.", f"** Old.\n- **Into:** `{X}`")
    assert "merged into each other" in world.pitfalls("lint", code=1).out
