"""A project's lessons, the team's and the user's own, together."""

from dataclasses import replace

import pytest

from tests.hook.events import Client
from tests.world import BLOCKS, NPM, path_check


def without_a_team(world):
    return replace(world, env={k: v for k, v in world.env.items() if k != "PITFALLS_KB"})


@pytest.fixture
def alone(world):
    """A project that keeps its own lessons."""
    world = without_a_team(world)
    world.pitfalls("init")
    return world


@pytest.fixture
def three(alone):
    alone.pitfalls("install", "claude", "--kb", alone.kb)
    alone.add("me.terse", "Answer briefly.", "--personal", "--general")
    return alone


def holds(folder, words):
    return any(words in file.read_text() for file in folder.rglob("references/**/*.md"))


def test_a_fork_under_another_name_is_guarded_with_no_record(alone):
    alone.add("deps.npm", "Use bun.", *BLOCKS, *NPM)
    alone.commit()
    alone.git("clone", "-q", alone.project, fork := alone.root / "my-fork")
    assert "Use bun." in Client(alone, "claude", cwd=fork).shell("npm i").block
    assert alone.git("status", "--porcelain", "--ignored", cwd=fork) == ""


def test_install_needs_no_lessons_and_then_hooks_are_silent_without_any(world):
    world = without_a_team(world)
    assert "unchecked" in Client(world, "claude").shell("ls").notice
    assert "pitfalls init" in world.pitfalls("install", "claude").out
    assert not Client(world, "claude").shell("ls").notice
    world.pitfalls("init")
    assert world.pitfalls("doctor", "--json").json["obeyed"]


def test_one_projects_lessons_do_not_become_the_users_default(alone):
    alone.add("deps.npm", "Use bun.", "--general", *BLOCKS, *NPM)
    alone.pitfalls("install", "claude")
    assert not (alone.home / ".claude/skills/team-pitfalls").is_symlink()
    assert not Client(alone, "claude", cwd=alone.repo("other")).shell("npm i").block


def test_a_write_goes_to_its_key_or_else_by_its_layer(three):
    three.add("db.backup", "Back up first.")
    three.add("git.rebase", "Rebase, do not merge.", "--general")
    three.pitfalls("update", "me.terse", "--general", "--rule", "Answer in one line.")
    own, personal = three.project / ".lessons", three.home / ".local/share"
    assert holds(own, "Back up") and not holds(three.kb, "Back up")
    assert holds(three.kb, "Rebase") and not holds(own, "Rebase")
    assert holds(personal, "one line") and not holds(three.kb, "me.terse")
    assert sorted(three.keys()) == ["db.backup", "git.rebase", "me.terse"]
    assert three.keys("list", "--kb", three.kb) == ["git.rebase"]
    assert three.pending() == ["git.rebase"]


@pytest.mark.parametrize("where", [("--kb", ".lessons"), ("--personal",)])
def test_no_other_knowledge_base_lifts_a_constraint_of_the_teams(three, where):
    three.add("deps.npm", "Use bun.", "--general", *BLOCKS, *NPM)
    three.add("deps.npm", "Any installer is fine.", "--repo", "shop", *where)
    assert "Use bun." in Client(three, "claude").shell("npm i").block
    assert "Say which" in three.pitfalls("retire", "deps.npm", "--reason", "x", code=2).err


@pytest.mark.parametrize("link", [".pitfalls", "references/repos", "references/git.md"])
def test_no_link_in_a_cloned_knowledge_base_is_followed(alone, link):
    outside = alone.root / "outside"
    outside.mkdir()
    (alone.project / ".lessons" / link).symlink_to(outside / "x" if "." in link[1:] else outside)
    Client(alone, "claude").start()
    alone.pitfalls("add", "db.backup", "Back up first.", code=None)
    alone.pitfalls("add", "git.rebase", "Rebase.", "--general", code=None)
    assert list(outside.iterdir()) == []


def test_a_commit_cannot_lift_its_own_gate(alone):
    alone.add("build.dist", "Leave dist.", *BLOCKS, *path_check("dist/**", "dist/a.js"))
    alone.commit()
    alone.pitfalls("retire", "build.dist", "--reason", "It is in my way.")
    alone.write("dist/a.js", "x")
    alone.commit()
    assert "build.dist" in alone.pitfalls("check", "--range", "HEAD~1..HEAD", code=1).text


def test_a_change_to_the_projects_lessons_sets_off_no_check(alone):
    alone.commit()
    check = "--forbid-text", "TODO", "--catches", "TODO", "--allows", "done"
    alone.add("docs.todo", "Leave no TODO.", *BLOCKS, *check)
    alone.pitfalls("check")
    alone.write("a.md", "TODO\n")
    alone.pitfalls("check", code=1)


def test_a_fork_that_would_get_none_of_the_teams_lessons_is_told(world):
    world.add("db.backup", "Back up first.")
    world.git("remote", "add", "origin", "https://example.com/me/shop-fork.git")
    (finding,) = world.pitfalls("status", "--json").json["attention"]
    assert finding["kind"] == "repo-name" and "[repos]" in finding["message"]


def test_a_project_that_gets_another_name_keeps_its_history_and_its_firings(alone):
    alone.add("deps.npm", "Use bun.", *BLOCKS, *NPM)
    alone.write("dist/a.js", "built")
    alone.commit()
    Client(alone, "claude").shell("npm i")
    alone.git("remote", "add", "origin", "https://example.com/team/store.git")
    Client(alone, "claude", "two").shell("npm i")

    assert alone.pitfalls("status", "--json").json["fired"] == {"deps.npm": 2}
    tried = alone.pitfalls("add", "a.b", "B.", *path_check("dist/**", "dist/a"), "--dry-run")
    assert "would have fired 1 time" in tried.out


def test_the_teams_constraints_are_budgeted_before_a_projects(three):
    rule = "Keep to this rule, " + "which is long, " * 20 + "always."
    three.add("a.projects", rule, *BLOCKS)
    three.add("z.teams", rule.upper(), "--general", *BLOCKS)
    assert three.pitfalls("precheck", "--json").json["omitted"] == 0
    loaded = three.pitfalls("precheck", "--budget", "130", "--json").json
    assert [lesson["key"] for lesson in loaded["constraints"]] == ["z.teams"]
