"""Plain Git merges one file at a time, so `lint --fix` or `sync` must finish what a pull began."""

import shutil
from functools import cache
from typing import NamedTuple

import pytest

from tests.team import model
from tests.team.helpers import commit_and_pull, copy_team, use_knowledge_base
from tests.world import BLOCKS, NPM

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


def sync_a_copy(clone, code):
    """Return the state that `sync` would bring a clone to. The clone itself is not changed."""
    copy = use_knowledge_base(clone, clone.root / "copy")
    shutil.copytree(clone.kb, copy.kb)
    copy.pitfalls("sync", code=code)
    state = read_state(copy)
    shutil.rmtree(copy.kb)
    return state


@pytest.fixture(scope="module")
def team_with_x_and_y(team_template, tmp_path_factory):
    """A team to copy, whose first clone has pushed the lessons X and Y."""
    first, second = copy_team(team_template, tmp_path_factory.mktemp("x-and-y"))
    first.apply(*X_AND_Y)
    first.pitfalls("sync", "--push")
    return first, second


@pytest.fixture(scope="module")
def prepare_case(team_with_x_and_y, tmp_path_factory):
    """A function that plays a case up to the pull, once for all the ways of pulling.

    It returns a team to copy, and the state that `sync` gives to the second clone.
    """

    @cache
    def prepare(name, has_driver):
        case = CASES[name]
        colleague, clone = copy_team(team_with_x_and_y, tmp_path_factory.mktemp("case"))
        if has_driver:
            clone.pitfalls("sync")
        else:
            clone.kb_git("pull", "-q")

        colleague.pitfalls(*case.theirs)
        colleague.pitfalls("sync", "--push")
        clone.pitfalls(*case.ours)
        if not has_driver:
            # Any write registers the merge driver, so it has to be removed afterwards.
            clone.kb_git("config", "--remove-section", "merge.pitfalls")

        synced_state = sync_a_copy(clone, code=1 if case.is_conflict else 0)
        return (colleague, clone), synced_state

    return prepare


@pytest.mark.parametrize(
    ("pull_flag", "has_driver"),
    [
        pytest.param("--no-rebase", True, id="merge"),
        pytest.param("--no-rebase", False, id="merge without the driver"),
        pytest.param("--rebase", True, id="rebase"),
    ],
)
@pytest.mark.parametrize("name", CASES)
def test_lint_fix_after_a_pull_gives_the_same_lessons_as_sync(
    prepare_case, tmp_path, name, pull_flag, has_driver
):
    prepared_team, synced_state = prepare_case(name, has_driver)
    _, clone = copy_team(prepared_team, tmp_path)
    expected_code = 1 if CASES[name].is_conflict else 0

    commit_and_pull(clone, pull_flag, code=None)
    clone.pitfalls("lint", "--fix", code=expected_code)
    assert read_state(clone) == synced_state

    # A second run must not apply the correction again.
    clone.pitfalls("lint", "--fix", code=expected_code)
    assert read_state(clone) == synced_state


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
    clone, _ = copy_team(team_with_x_and_y, tmp_path)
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
