"""How a command finds its knowledge base, its settings and the name of its repo."""

import pytest


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("git@example.com:acme/Store.git", "store"),
        ("https://example.com/acme/订单-api/", "订单-api"),
        ("ssh://git@example.com:22/b/api.git", "other-api"),
        ("https://example.com/a/api", "api"),
        ("/srv/store/.", "store"),
    ],
)
def test_a_repo_is_named_by_the_settings_or_else_by_its_origin(world, url, name):
    world.write("pitfalls.toml", '[repos]\n"example.com/b/api" = "other-api"\n', world.kb)
    world.git("remote", "add", "origin", url)

    assert world.pitfalls("precheck", "--json").json["repo"] == name


def test_a_linked_worktree_is_the_same_project(world):
    world.add("a.one", "One.")
    world.commit()
    world.git("worktree", "add", "-q", "../shop-fix")
    subfolder = world.root / "shop-fix/src"
    subfolder.mkdir()

    added = world.add("a.two", "Two.", cwd=subfolder)

    assert added["repo"] == "shop"
    assert world.keys(cwd=subfolder) == ["a.one", "a.two"]
    assert world.show("a.two")["seen"][0]["task"] == "shop-fix"


def test_add_is_refused_outside_a_project_and_for_a_bad_repo_name(world, pitfalls):
    for folder in world.home, world.kb:
        assert "--general" in pitfalls("add", "a.b", "Rule.", cwd=folder, code=2).err
    assert pitfalls("add", "a.b", "Rule.", "--repo", "../x", code=2).err

    assert world.keys("list", "--all") == []


def test_without_a_knowledge_base_the_error_says_how_to_get_one(pitfalls):
    error = pitfalls("list", "--json", env={"PITFALLS_KB": None}, code=2).json["error"]

    assert error["code"] == "no-kb"
    assert "pitfalls init" in error["message"]


def test_a_knowledge_base_is_found_from_a_folder_inside_it(world):
    world.add("a.b", "Rule.", "--general")

    assert world.keys(cwd=world.kb / "references", env={"PITFALLS_KB": None}) == ["a.b"]


def test_a_bad_setting_is_an_error_with_its_line_and_an_unknown_one_a_warning(world, pitfalls):
    world.write("pitfalls.toml", "review = 'off'\nbudget = 'a'\n", world.kb)
    assert "pitfalls.toml:2: budget must be" in pitfalls("list", code=2).err
    assert pitfalls("lint", code=1).out.startswith("pitfalls.toml:2: settings")

    world.write("pitfalls.toml", "budget = 50\nbudgte = 100\n", world.kb)
    assert 'did you mean "budget"? (warning)' in pitfalls("lint").out
    assert pitfalls("status", "--json").json["budget"] == 50


def test_text_is_intact_in_a_locale_that_is_not_utf8(world):
    env = {"LC_ALL": "C", "LANG": None, "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    world.cold.add("git.强推", "🛑 不要强制推送", env=env)

    assert "git.强推: 🛑 不要强制推送" in world.cold.pitfalls("precheck", env=env).out


@pytest.mark.parametrize("origin", [None, "https://example.com/acme/our-fork"])
def test_the_tools_own_lessons_load_in_a_clone_of_any_name(world, origin):
    world.add("a.b", "Rule.", "--repo", "team-pitfalls")
    # This file makes the knowledge base look like a checkout of the tool.
    world.write("scripts/team_pitfalls/__init__.py", "", world.kb)
    if origin:
        world.kb_git("remote", "add", "origin", origin)

    assert world.keys(cwd=world.kb) == ["a.b"]
    assert world.keys() == []


def test_status_warns_a_forked_knowledge_base_whose_lessons_use_the_upstreams_name(world):
    def list_finding_kinds():
        status = world.pitfalls("status", "--json", cwd=world.kb).json
        return [finding["kind"] for finding in status["attention"]]

    world.add("a.b", "Rule.")
    world.kb_git("remote", "add", "origin", "https://example.com/me/shop-lessons")
    assert list_finding_kinds() == []

    world.add("a.c", "Rule.", "--repo", "lessons")
    world.kb_git("remote", "add", "upstream", "https://example.com/team/lessons")
    assert list_finding_kinds() == ["repo-name"]
