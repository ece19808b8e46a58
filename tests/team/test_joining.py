"""`init --team`, and a project's copy of the team's layer beside an installed one."""

import os
import time

import pytest

from tests.agents.hook.events import Client
from tests.team.company import change_at_team, clone_project, follow, open_project, publish_team
from tests.team.helpers import use_knowledge_base
from tests.world import BLOCKS, NPM


@pytest.fixture
def team(world):
    publish_team(world)
    return world


@pytest.fixture
def remote(team):
    return team.root / "remote.git"


def install_team(team):
    """Return the project's world on a machine where the team is installed."""
    shop = open_project(team, "shop")
    shop.pitfalls("install", "claude", "--kb", team.kb)
    return shop


def test_a_clone_has_both_layers_with_no_access_to_the_team(team, remote):
    team.add("db.backup", "This repo has no data.", "--repo", "shop", "--note", "TEAM-NOTE")
    team.add("pay.secret", "Another repo's.", "--repo", "pay")
    team.pitfalls("sync", "--push")
    clone = clone_project(follow(team, "shop"), "clone")
    remote.rename(team.root / "gone.git")

    agent = Client(clone, "claude")

    assert "no data" in agent.start()
    assert "deps.npm" in agent.shell("npm i").block
    assert clone.keys("list", "--all") == ["db.backup", "db.backup", "deps.npm"]
    assert b"TEAM-NOTE" not in b"".join(clone.lessons().values())
    assert clone.pending() == []
    clone.pitfalls("lint")


def test_joining_loses_no_lesson_and_offers_none(team, remote):
    shop = open_project(team, "shop")
    shop.write(".lessons/pitfalls.toml", "# Ours.\r\nbudget = 1500")
    shop.pitfalls("init", "--no-hooks")
    shop.add("deps.npm", "npm is fine here.", "--general")
    shop.add("db.backup", "Back up first.", "--general", "--note", "Our own sighting.")
    shop.add("ui.tabs", "Tabs.", "--general")
    shop.add("ui.tabs", "Spaces.", "--repo", "shop")

    told = shop.pitfalls("init", "--no-hooks", "--team", remote).text

    assert "as public as this project" in told
    assert "deps.npm shadows the team's" in told
    assert shop.show("deps.npm")["repo"] == "shop"
    assert shop.show("db.backup")["repo"] is None
    assert shop.show("db.backup")["count"] == 2
    assert shop.show("ui.tabs")["rule"] == "Spaces."
    assert shop.show("ui.tabs-2")["status"] == "retired"
    assert (shop.kb / "pitfalls.toml").read_text().startswith("# Ours.\nbudget = 1500\n\n[team]")
    assert shop.pitfalls("propose", "--json").json["branch"] is None
    shop.pitfalls("lint")


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("../missing.git", "cannot be reached"),
        ("../empty.git", "is empty"),
        ("../other", "not a knowledge base"),
        ("--upload-pack=touch x", "not the URL"),
        ("", "not the URL"),
    ],
)
def test_a_bad_url_changes_nothing(team, url, cause):
    team.git("init", "-q", "--bare", team.root / "empty.git")
    team.commit(cwd=team.repo("other"))
    shop = open_project(team, "shop")

    assert cause in shop.pitfalls("init", f"--team={url}", code=2).err
    assert not shop.git("status", "--porcelain")


def test_credentials_are_neither_stored_nor_printed(team, remote):
    secret_url = "https://dev:hunter22@example.com/lessons.git"
    team.git("config", "--global", f"url.{remote}.insteadOf", secret_url)
    shop = open_project(team, "shop")

    told = shop.pitfalls("init", "--no-hooks", "--team", secret_url).text

    settings = (shop.kb / "pitfalls.toml").read_text()
    assert settings == '[team]\nurl = "https://example.com/lessons.git"\n'
    assert "hunter22" not in told


def test_under_a_new_url_the_same_team_keeps_what_is_pending(team, remote):
    shop = follow(team, "shop")
    shop.add("ui.tabs", "Tabs.", "--general")
    moved = remote.rename(team.root / "moved.git")

    shop.pitfalls("init", "--no-hooks", "--team", moved)

    assert shop.pending() == ["ui.tabs"]
    assert str(moved) in shop.pitfalls("sync").err


def test_another_team_replaces_the_first_and_is_offered_nothing(team):
    shop = follow(team, "shop")
    shop.add("ui.tabs", "Tabs.", "--general")
    other = use_knowledge_base(team, team.root / "other")
    other.pitfalls("init", other.kb)
    other.add("api.rest", "Use REST.", "--general")
    other.commit(cwd=other.kb)
    assert "only the user" in Client(shop, "claude").shell(f"pitfalls init --team {other.kb}").block

    told = shop.pitfalls("init", "--no-hooks", "--team", other.kb).text

    assert "will change" in told
    assert "deleted deps.npm" in told
    assert "added api.rest" in told
    assert shop.keys() == ["ui.tabs", "api.rest"]
    assert shop.pending() == []


def test_the_precheck_reminds_after_a_week_with_no_sync(team):
    shop = follow(team, "shop")
    assert "synced" not in shop.pitfalls("precheck").out
    os.utime(shop.kb / "team.lock", (time.time() - 8 * 86400,) * 2)

    assert "Not synced for 8 days" in shop.pitfalls("precheck").out

    shop.pitfalls("sync")
    assert "synced" not in shop.pitfalls("precheck").out
    assert not shop.git("status", "--porcelain")


def test_the_record_is_read_whatever_its_line_ends(team):
    shop = follow(team, "shop")
    shop.write(".lessons/team.lock", (shop.kb / "team.lock").read_text().replace("\n", " \r\n"))

    assert shop.pending() == []
    shop.pitfalls("lint")


def test_an_agent_may_not_edit_the_record(team):
    assert (
        "only the user" in Client(follow(team, "shop"), "claude").edit(".lessons/team.lock").block
    )


def test_what_a_clone_would_lack_is_said_with_the_command(team, remote):
    shop = install_team(team)

    for verb in ["init", "--no-hooks"], ["status"], ["doctor"]:
        assert f"pitfalls init --team {remote}" in shop.pitfalls(*verb).text

    assert "would lack" not in shop.pitfalls("init", "--no-hooks", "--team", remote).text
    change_at_team(team, "add", "ui.tabs", "Tabs.")
    assert shop.pitfalls("status", "--json").json["clones_lack"].endswith("pitfalls sync")


def test_the_projects_copy_stands_in_for_the_installed_team_key_by_key(team):
    follow(team, "shop")
    shop = install_team(team)
    change_at_team(team, "add", "ui.tabs", "Tabs.")
    team_files = team.lessons()

    shop.add("deps.npm", "npm is fine here.", "--repo", "shop")
    shop.pitfalls("update", "db.backup", "--general", "--rule", "Back up twice.")
    shop.add("api.rest", "Use REST.", "--general")

    shop.pitfalls("check", "--command", "npm i")
    assert sorted(shop.keys()) == ["api.rest", "db.backup", "deps.npm", "ui.tabs"]
    assert shop.pending() == ["api.rest", "db.backup"]
    assert team.lessons() == team_files


def test_a_project_that_follows_another_team_lifts_no_installed_constraint(team):
    other = use_knowledge_base(team, team.root / "other")
    other.pitfalls("init", other.kb)
    other.add("deps.npm", "npm is fine.", "--general")
    other.commit(cwd=other.kb)
    shop = install_team(team)

    shop.pitfalls("init", "--no-hooks", "--team", other.kb)

    shop.pitfalls("check", "--command", "npm i", code=1)


def test_promote_copies_a_projects_lesson_to_an_installed_team(team):
    shop = install_team(team)
    shop.pitfalls("init", "--no-hooks")
    shop.add("deps.yarn", "No npm, again.", *NPM, *BLOCKS)

    shop.pitfalls("promote", "deps.yarn", "--to", "general")

    assert team.show("deps.yarn")["repo"] is None
    assert "deps.yarn" in shop.keys("list", "--kb", shop.kb)
    assert shop.pitfalls("precheck").out.count("deps.yarn") == 1
    assert shop.add("deps.yarn", "--note", "Again.")["count"] == 2
