"""A write that would not do what it says is made to do so, or refused."""

import pytest

from tests.agents.hook.events import Client
from tests.world import NPM


def test_ask_on_a_directive_makes_it_a_constraint_that_asks(world):
    world.add("deps.bun", "Use bun.", *NPM)

    world.pitfalls("update", "deps.bun", "--ask")

    assert Client(world, "claude").shell("npm i").ask


def test_a_level_or_type_that_would_defeat_a_check_is_refused(world, pitfalls):
    new = "add", "deps.bun", "Use bun.", *NPM
    assert "only a constraint" in pitfalls(*new, "--ask", "--level=directive", code=2).err
    assert "never in force" in pitfalls(*new, "--type=request", code=2).err

    pitfalls(*new, "--ask")
    assert "--unset ask" in pitfalls("update", "deps.bun", "--level=directive", code=2).err

    world.edit("repos/shop/corrections.md", "constraint", "directive")
    assert "only a constraint" in pitfalls("lint", "--fix").out


def test_a_projects_lessons_take_none_for_another_repo(world, pitfalls):
    del world.env["PITFALLS_KB"]
    pitfalls("init")

    assert "clone of blog" in pitfalls("add", "a.b", "Use yarn.", "--repo=blog", code=2).err
    world.apply({"key": "a.b", "rule": "Use yarn.", "repo": "blog"}, code=2)

    assert world.keys() == []
    pitfalls("add", "a.b", "Use bun.", "--repo=shop")


@pytest.mark.parametrize("folder", [".agents/skills/tp", ".claude/plugins/cache/a/skills/tp"])
def test_no_lesson_is_saved_unasked_in_an_installed_skill(world, pitfalls, folder):
    skill = world.home / folder
    pitfalls("init", skill)
    del world.env["PITFALLS_KB"]
    world.env["PITFALLS_FALLBACK_KB"] = skill  # The skill's launcher sets this.
    pitfalls("install", "claude")

    assert "pitfalls init" in pitfalls("add", "a.b", "A rule.", code=2).err

    pitfalls("add", "a.b", "A rule.", "--kb", skill)
