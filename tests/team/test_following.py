"""`sync`, `propose` and `diff` in a project that follows a team."""

import pytest

from tests.team.company import change_at_team, clone_project, follow, publish_team, review
from tests.team.helpers import propose, read_remote_history


@pytest.fixture
def team(world):
    publish_team(world)
    return world


@pytest.fixture
def shop(team):
    return follow(team, "shop")


def reword(project, key, rule):
    project.pitfalls("update", key, "--general", "--rule", rule)


def test_a_lesson_reaches_another_project_and_nothing_private_leaves(team, shop):
    pay = follow(team, "pay")
    shop.git("switch", "-qc", "PRIVATE-branch")
    shop.add("own.rule", "PRIVATE rule.")
    shop.add("db.backup", "--note", "PRIVATE note")
    assert shop.pending() == []
    assert propose(shop) is None
    shop.add("ui.tabs", "Tabs.", "--note", "PRIVATE note")
    shop.pitfalls("promote", "ui.tabs", "--to", "general")
    assert shop.pending() == ["ui.tabs"]

    review(team, propose(shop))
    head = pay.git("rev-parse", "HEAD")
    pay.pitfalls("sync")
    shop.pitfalls("sync")

    assert "PRIVATE" not in read_remote_history(team)
    assert pay.show("ui.tabs")["rule"] == "Tabs."
    assert pay.git("rev-parse", "HEAD") == head
    assert [project.show("db.backup")["count"] for project in (team, shop, pay)] == [2, 2, 2]
    assert team.show("deps.npm")["seen"][0]["note"] == "TEAM-NOTE"
    assert [sighting["note"] for sighting in shop.show("ui.tabs")["seen"]] == ["PRIVATE note"]
    assert shop.pending() == []
    team.pitfalls("lint")


def test_a_reviewers_wording_wins_in_any_clone_and_ours_is_printed(team, shop):
    shop.add("ui.tabs", "Tabs.", "--general", "--why", "Our reason.")
    shop.commit()
    review(team, propose(shop), "update", "ui.tabs", "--rule", "Indent with tabs.", "--unset=why")
    clone = clone_project(shop, "clone")

    assert "Our reason." in clone.pitfalls("sync").out
    assert clone.show("ui.tabs")["rule"] == "Indent with tabs."
    assert clone.pending() == []


@pytest.mark.parametrize("how", [("--reason", "No."), ("--into", "db.backup")])
def test_a_proposal_that_the_reviewer_retires_is_retired_here(team, shop, how):
    shop.add("db.dump", "Dump first.", "--general", "--note", "Ours.")
    review(team, propose(shop), "retire", "db.dump", *how)

    shop.pitfalls("sync")

    assert shop.show("db.dump")["status"] == "retired"
    assert shop.show("db.dump")["count"] + shop.show("db.backup")["count"] == 2
    assert b"Ours." in b"".join(shop.lessons().values())
    assert shop.pending() == []


def test_a_rejected_lesson_goes_to_the_repo_layer_and_a_rejected_edit_is_undone(shop):
    shop.add("ui.tabs", "Tabs.")
    shop.pitfalls("promote", "ui.tabs", "--to", "general")
    shop.pitfalls("retire", "db.backup", "--general", "--into", "deps.npm")
    propose(shop)
    shop.pitfalls("sync")
    assert shop.pending() == ["db.backup", "ui.tabs"]

    shop.pitfalls("sync", "--discard", "ui.tabs", "--discard", "db.backup")

    entries = shop.pitfalls("list", "--all", "--json").json["entries"]
    assert [(row["key"], row["repo"], row["status"], row["count"]) for row in entries] == [
        ("ui.tabs", "shop", "active", 1),
        ("db.backup", None, "active", 1),
        ("deps.npm", None, "active", 1),
    ]


def test_proposing_again_replaces_the_branch_and_keeps_the_reviewers_edit(team, shop):
    shop.add("ui.tabs", "Tabs.", "--general")
    shop.add("ui.later", "Not yet.", "--general")
    branch = shop.pitfalls("propose", "ui.tabs", "--json").json["branch"]
    assert "Not yet" not in read_remote_history(team)
    reviewer = team.colleague("reviewer")
    reviewer.kb_git("switch", "-q", branch)
    reword(reviewer, "ui.tabs", "The reviewer's words.")
    reviewer.commit(cwd=reviewer.kb)
    reviewer.kb_git("push", "-q")

    assert propose(shop) == branch

    review(team, branch)
    assert team.show("ui.tabs")["rule"] == "The reviewer's words."
    assert team.show("ui.later")["rule"] == "Not yet."


def test_two_projects_that_propose_one_key_differently_have_a_conflict(team, shop):
    pay = follow(team, "pay")
    shop.add("ui.indent", "Tabs.", "--general")
    pay.add("ui.indent", "Spaces.", "--general")
    review(team, propose(shop))

    pay.pitfalls("propose", code=1)
    for _ in range(2):
        assert "Conflict on ui.indent" in pay.pitfalls("sync", "--push", code=1).out
    assert pay.show("ui.indent")["rule"] == "Spaces."

    pay.pitfalls("sync", "--discard", "ui.indent")
    assert pay.show("ui.indent")["rule"] == "Tabs."
    assert pay.show("ui.indent")["count"] == 2
    pay.pitfalls("lint")


@pytest.mark.parametrize("has_driver", [True, False])
def test_two_branches_that_each_synced_end_at_the_later_commit(team, shop, has_driver):
    for branch, rule in ("early", "Back up twice."), ("late", "Back up thrice."):
        change_at_team(team, "update", "db.backup", "--rule", rule)
        shop.git("switch", "-qc", branch, "main")
        shop.pitfalls("sync")
        shop.commit()
    if not has_driver:
        shop.git("config", "--remove-section", "merge.pitfalls")
    shop.git("switch", "-q", "early")
    shop.git("merge", "late", code=1)
    assert "two branches have each synced" in shop.pitfalls("lint", code=1).out

    shop.pitfalls("sync")

    assert not shop.git("diff", "late")


@pytest.mark.parametrize("reverted", ["team.lock", "references", "references/db.md"])
def test_a_sync_that_is_reverted_in_part_is_repeated_and_undoes_nothing(team, shop, reverted):
    change_at_team(team, "update", "db.backup", "--rule", "Back up twice.")
    change_at_team(team, "add", "db.new", "New.")
    shop.pitfalls("sync")
    shop.commit()
    shop.git("checkout", "HEAD~", "--", f".lessons/{reverted}")
    change_at_team(team, "update", "db.backup", "--rule", "Back up thrice.")

    assert shop.pitfalls("sync", "--push", "--json").json["pushed"] == []

    assert shop.show("db.backup")["rule"] == "Back up thrice."
    assert shop.show("db.new")["count"] == 1
    shop.pitfalls("lint")


def test_going_back_to_earlier_words_on_purpose_is_a_change_in_any_clone(team, shop):
    reword(shop, "db.backup", "Back up twice.")
    shop.pitfalls("sync", "--push")
    reword(shop, "db.backup", "Back up first.")
    shop.commit()
    clone = clone_project(shop, "clone")

    clone.pitfalls("sync")
    clone.pitfalls("sync", "--push")

    team.pitfalls("sync")
    assert team.show("db.backup")["rule"] == "Back up first."


def test_a_missing_lesson_fails_lint_and_is_restored_but_a_retirement_travels(team, shop):
    (shop.kb / "references/deps.md").unlink()
    shop.pitfalls("retire", "db.backup", "--general", "--reason", "No data.")
    assert "deps.npm is missing" in shop.pitfalls("lint", code=1).out

    shop.pitfalls("sync", "--push")

    team.pitfalls("sync")
    assert shop.keys() == team.keys() == ["deps.npm"]
    shop.pitfalls("lint")


def test_once_the_base_is_gone_each_difference_is_a_conflict(team, shop):
    shop.add("ui.tabs", "Tabs.", "--general")
    reword(team, "db.backup", "Back up twice.")
    team.add("api.rest", "Use REST.", "--general")
    team.kb_git("add", "-A")
    team.kb_git("commit", "-q", "--amend", "--no-edit")
    team.kb_git("push", "-q", "--force")

    synced = shop.pitfalls("sync", "--json", code=1).json

    assert [conflict["key"] for conflict in synced["conflicts"]] == ["db.backup"]
    assert shop.keys() == ["api.rest", "db.backup", "deps.npm", "ui.tabs"]


def test_without_the_network_nothing_changes_and_writing_still_works(team, shop):
    (team.root / "remote.git").rename(team.root / "gone.git")
    shop.add("ui.tabs", "Tabs.", "--general")
    shop.commit()

    for verb in "sync", "propose":
        assert "remote.git cannot be reached" in shop.pitfalls(verb, code=2).err
    assert shop.pending() == ["ui.tabs"]
    assert not shop.git("status", "--porcelain")


def test_a_url_that_was_written_by_hand_sends_none_of_the_projects_lessons(team, shop):
    shop.add("ui.tabs", "PRIVATE rule.", "--general")
    (shop.kb / "team.lock").unlink()
    shop.pitfalls("lint", code=1)

    shop.pitfalls("sync", "--push")

    assert shop.show("ui.tabs")["repo"] == "shop"
    assert "PRIVATE" not in read_remote_history(team)


def test_diff_tells_the_teams_changes_from_pending_ones(team, shop):
    change_at_team(team, "add", "api.rest", "Use REST.")
    shop.git("switch", "-qc", "work")
    shop.pitfalls("sync")
    reword(shop, "db.backup", "Back up twice.")
    shop.add("own.rule", "Ours.")
    shop.commit()

    changes = shop.pitfalls("diff", "main", "HEAD", "--json").json["changes"]
    text = shop.pitfalls("diff", "main", "HEAD").out

    assert [change["origin"] for change in changes] == ["team", "pending", None]
    assert "| `api.rest` | general, from the team |" in text
    assert text.endswith("takes them to the team: `db.backup`\n")


@pytest.mark.slow
def test_a_push_that_is_killed_at_any_step_is_finished_by_the_next(team, shop):
    codes = []
    for moment in range(0, 100, 3):
        key = f"ui.k{moment}"
        shop.add(key, f"Rule {moment}.", "--general")
        codes.append(shop.pitfalls("sync", "--push", env={"KILL_AT": moment}, code=None).code)

        shop.pitfalls("sync", "--push")

        assert shop.show(key)["count"] == 1
        assert shop.pending() == []
    team.pitfalls("sync")
    assert sum(code < 0 for code in codes) > 10
    assert team.keys() == shop.keys()
    shop.pitfalls("lint")
