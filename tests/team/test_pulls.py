"""Plain Git merges one file at a time, so `lint --fix` or `sync` must finish what a pull began."""

import shutil
from typing import NamedTuple

import pytest

from tests.team import model
from tests.team.helpers import commit_and_pull, copy_team, use_knowledge_base
from tests.world import BLOCKS, NPM, World

X = "deps.x"
Y = "deps.y"
X_AND_Y = {"key": X, "rule": "X."}, {"key": Y, "rule": "Y."}


class Case(NamedTuple):
    """The command that a colleague ran and pushed, and the one that we ran before pulling."""

    theirs: list
    ours: list
    is_conflict: bool = False


CASES = {
    "promoted and given a check": Case(
        theirs=["promote", X, "--to", "general"],
        ours=["update", X, *NPM, *BLOCKS],
    ),
    "retyped and seen again": Case(
        theirs=["update", X, "--type", "fact"],
        ours=["add", X],
    ),
    "retyped and reworded": Case(
        theirs=["update", X, "--type", "fact"],
        ours=["update", X, "--rule", "New."],
    ),
    "merged away and seen again": Case(
        theirs=["retire", X, "--into", Y],
        ours=["add", X],
    ),
    "merged into each other": Case(
        theirs=["retire", X, "--into", Y],
        ours=["retire", Y, "--into", X],
        is_conflict=True,
    ),
    "merged into a deleted lesson": Case(
        theirs=["retire", X, "--into", Y],
        ours=["retire", Y, "--delete"],
        is_conflict=True,
    ),
    "file emptied and added to": Case(
        theirs=["retire", "git.force-push", "--general", "--delete"],
        ours=["add", "git.b", "B.", "--general"],
    ),
}


def read_state(clone):
    """Return the lessons as the command lists them, and as the tests' own reader finds them."""
    return {
        "listed": clone.pitfalls("list", "--all", "--json").json,
        "on disk": model.read_lessons(clone.kb, side="theirs"),
    }


def copy_clone(clone, folder):
    """Return a copy of a clone. It has the same remote, so it must not push."""
    shutil.copytree(clone.kb, folder, dirs_exist_ok=True)
    return use_knowledge_base(clone, folder)


@pytest.fixture(scope="module")
def team_with_x_and_y(team_template, tmp_path_factory):
    """Three clones to copy. The first pushed X and Y, the second synced, and the third pulled."""
    first, second = copy_team(team_template, tmp_path_factory.mktemp("x-and-y"))
    third = first.colleague("third")
    first.apply(*X_AND_Y)
    first.pitfalls("sync", "--push")
    second.pitfalls("sync")
    third.kb_git("pull", "-q")
    return first, second, third


class BeforePull(NamedTuple):
    """A clone that is about to pull, and what `sync` would give it instead."""

    clone: World
    sync_exit_code: int
    synced_state: dict


@pytest.fixture(scope="module", params=CASES)
def clones_before_pull(request, team_with_x_and_y, tmp_path_factory):
    """One of the cases, played up to the pull in a clone with our merge driver and one without."""
    case = CASES[request.param]
    root = tmp_path_factory.mktemp("case")
    colleague, with_driver, without_driver = copy_team(team_with_x_and_y, root)
    colleague.pitfalls(*case.theirs)
    colleague.pitfalls("sync", "--push")
    with_driver.pitfalls(*case.ours)
    without_driver.pitfalls(*case.ours)
    # Any write registers the merge driver, so it has to be removed afterwards.
    without_driver.kb_git("config", "--remove-section", "merge.pitfalls")

    def record_sync(clone):
        exit_code = 1 if case.is_conflict else 0
        synced_copy = copy_clone(clone, tmp_path_factory.mktemp("synced"))
        synced_copy.pitfalls("sync", code=exit_code)
        return BeforePull(clone, exit_code, read_state(synced_copy))

    return {"with driver": record_sync(with_driver), "without driver": record_sync(without_driver)}


@pytest.mark.parametrize(
    ("pull_flag", "clone_name"),
    [
        pytest.param("--no-rebase", "with driver", id="merge"),
        pytest.param("--no-rebase", "without driver", id="merge without the driver"),
        pytest.param("--rebase", "with driver", id="rebase"),
    ],
)
def test_lint_fix_after_a_pull_gives_the_same_lessons_as_sync(
    clones_before_pull, tmp_path, pull_flag, clone_name
):
    before = clones_before_pull[clone_name]
    clone = copy_clone(before.clone, tmp_path)

    commit_and_pull(clone, pull_flag, code=None)
    clone.pitfalls("lint", "--fix", code=before.sync_exit_code)
    assert read_state(clone) == before.synced_state

    # A second run must not apply the correction again.
    clone.pitfalls("lint", "--fix", code=before.sync_exit_code)
    assert read_state(clone) == before.synced_state


def test_sync_after_a_pull_moves_a_new_check_to_the_promoted_lesson(team):
    first, second = team
    first.add(X, "X.")
    first.pitfalls("sync", "--push")
    second.pitfalls("sync", "--push")

    first.pitfalls("promote", X, "--to", "general")
    first.add("a.keeps-the-file", "Kept.")
    first.pitfalls("sync", "--push")
    second.pitfalls("update", X, *NPM, *BLOCKS)

    commit_and_pull(second, "--rebase")
    second.pitfalls("sync", "--push")

    second.pitfalls("check", "--command", "npm i", code=1)


def test_discarding_a_merge_of_two_lessons_gives_each_its_sighting_back(
    team_with_x_and_y, tmp_path
):
    clone, _, _ = copy_team(team_with_x_and_y, tmp_path)
    clone.pitfalls("retire", X, "--into", Y)

    clone.pitfalls("sync", "--discard", X)

    assert clone.show(X)["count"] == 1
    assert clone.show(Y)["count"] == 1
    assert not clone.pending()


def test_lint_reports_lessons_that_are_merged_into_each_other(world):
    world.apply(*X_AND_Y)
    world.pitfalls("retire", X, "--into", Y)
    world.pitfalls("retire", Y, "--reason", "Old.")
    world.pitfalls("lint")

    world.edit("repos/shop/corrections.md", "** Old.", f"** Old.\n- **Into:** `{X}`")

    assert "merged into each other" in world.pitfalls("lint", code=1).out
