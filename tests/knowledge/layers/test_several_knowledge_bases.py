"""How a project's own lessons (in `.lessons`), the team's and the user's work together."""

from dataclasses import replace

import pytest

from tests.agents.hook.events import Client
from tests.world import BLOCKS, NPM, path_check


@pytest.fixture
def no_team(world):
    """A world in which nothing points to the team's knowledge base."""
    env = dict(world.env)
    del env["PITFALLS_KB"]
    return replace(world, env=env)


@pytest.fixture
def standalone(no_team):
    """A world whose only knowledge base is the project's own."""
    no_team.pitfalls("init")
    return no_team


@pytest.fixture
def all_three(standalone):
    """A world with the project's knowledge base, the team's and a personal one."""
    standalone.pitfalls("install", "claude", "--kb", standalone.kb)
    standalone.add("me.terse", "Answer briefly.", "--personal", "--general")
    return standalone


def read_lesson_files(folder):
    return "\n".join(file.read_text() for file in folder.rglob("references/**/*.md"))


def test_a_clone_under_another_name_obeys_the_projects_lessons_and_stays_clean(standalone):
    standalone.add("deps.npm", "Use bun.", *BLOCKS, *NPM)
    standalone.commit()
    fork = standalone.root / "my-fork"
    standalone.git("clone", "-q", standalone.project, fork)

    reply = Client(standalone, "claude", cwd=fork).shell("npm i")

    assert "Use bun." in reply.block
    assert standalone.git("status", "--porcelain", "--ignored", cwd=fork) == ""


def test_install_works_without_a_knowledge_base_and_the_hooks_stop_warning(no_team):
    agent = Client(no_team, "claude")
    assert "unchecked" in agent.shell("ls").notice

    assert "pitfalls init" in no_team.pitfalls("install", "claude").out
    assert not agent.shell("ls").notice

    no_team.pitfalls("init")
    assert no_team.pitfalls("doctor", "--json").json["obeyed"]


def test_installing_from_a_project_does_not_apply_its_lessons_elsewhere(standalone):
    standalone.add("deps.npm", "Use bun.", "--general", *BLOCKS, *NPM)

    standalone.pitfalls("install", "claude")

    assert not (standalone.home / ".claude/skills/team-pitfalls").is_symlink()
    agent_elsewhere = Client(standalone, "claude", cwd=standalone.repo("other"))
    assert not agent_elsewhere.shell("npm i").block


def test_a_new_lesson_is_saved_by_its_layer_and_an_update_where_the_lesson_is(all_three):
    all_three.add("db.backup", "Back up first.")
    all_three.add("git.rebase", "Rebase, do not merge.", "--general")
    all_three.pitfalls("update", "me.terse", "--general", "--rule", "Answer in one line.")

    project_text = read_lesson_files(all_three.project / ".lessons")
    team_text = read_lesson_files(all_three.kb)
    personal_text = read_lesson_files(all_three.home / ".local/share")
    assert "Back up" in project_text
    assert "Back up" not in team_text
    assert "Rebase" in team_text
    assert "Rebase" not in project_text
    assert "one line" in personal_text
    assert "me.terse" not in team_text

    assert sorted(all_three.keys()) == ["db.backup", "git.rebase", "me.terse"]
    assert all_three.keys("list", "--kb", all_three.kb) == ["git.rebase"]
    assert all_three.pending() == ["git.rebase"]


@pytest.mark.parametrize(
    "destination", [("--kb", ".lessons"), ("--personal",)], ids=["project", "personal"]
)
def test_another_knowledge_base_cannot_override_the_teams_constraint(all_three, destination):
    all_three.add("deps.npm", "Use bun.", "--general", *BLOCKS, *NPM)

    all_three.add("deps.npm", "Any installer is fine.", "--repo", "shop", *destination)

    assert "Use bun." in Client(all_three, "claude").shell("npm i").block
    assert "Say which" in all_three.pitfalls("retire", "deps.npm", "--reason", "x", code=2).err


@pytest.mark.parametrize(
    ("link", "target"),
    [(".pitfalls", "outside"), ("references/repos", "outside"), ("references/git.md", "outside/x")],
)
def test_nothing_is_written_through_a_link_in_a_projects_knowledge_base(standalone, link, target):
    outside = standalone.root / "outside"
    outside.mkdir()
    (standalone.project / ".lessons" / link).symlink_to(standalone.root / target)

    Client(standalone, "claude").start()
    standalone.pitfalls("add", "db.backup", "Back up first.", code=None)
    standalone.pitfalls("add", "git.rebase", "Rebase.", "--general", code=None)

    assert list(outside.iterdir()) == []


def test_a_commit_that_retires_a_lesson_is_still_judged_by_it(standalone):
    standalone.add("build.dist", "Leave dist.", *BLOCKS, *path_check("dist/**", "dist/a.js"))
    standalone.commit()

    standalone.pitfalls("retire", "build.dist", "--reason", "It is in my way.")
    standalone.write("dist/a.js", "x")
    standalone.commit()

    assert "build.dist" in standalone.pitfalls("check", "--range", "HEAD~1..HEAD", code=1).text


def test_a_text_check_does_not_fire_on_the_projects_own_lesson_files(standalone):
    standalone.commit()
    check = "--forbid-text", "TODO", "--catches", "TODO", "--allows", "done"

    standalone.add("docs.todo", "Leave no TODO.", *BLOCKS, *check)
    standalone.pitfalls("check")

    standalone.write("a.md", "TODO\n")
    standalone.pitfalls("check", code=1)


def test_status_warns_a_fork_whose_name_matches_none_of_the_teams_lessons(world):
    world.add("db.backup", "Back up first.")
    world.git("remote", "add", "origin", "https://example.com/me/shop-fork.git")

    (finding,) = world.pitfalls("status", "--json").json["attention"]

    assert finding["kind"] == "repo-name"
    assert "[repos]" in finding["message"]


def test_a_renamed_project_keeps_its_history_and_its_count_of_fired_checks(standalone):
    standalone.add("deps.npm", "Use bun.", *BLOCKS, *NPM)
    standalone.write("dist/a.js", "built")
    standalone.commit()
    Client(standalone, "claude").shell("npm i")

    # The origin changes the project's name from "shop" to "store".
    standalone.git("remote", "add", "origin", "https://example.com/team/store.git")
    Client(standalone, "claude", session="two").shell("npm i")

    assert standalone.pitfalls("status", "--json").json["fired"] == {"deps.npm": 2}
    dry_run = standalone.pitfalls("add", "a.b", "B.", *path_check("dist/**", "dist/a"), "--dry-run")
    assert "would have fired 1 time" in dry_run.out


def test_a_small_budget_goes_to_the_teams_constraints_before_the_projects(all_three):
    rule = "Keep to this rule, " + "which is long, " * 20 + "always."
    all_three.add("a.projects", rule, *BLOCKS)
    all_three.add("z.teams", rule.upper(), "--general", *BLOCKS)
    assert all_three.pitfalls("precheck", "--json").json["omitted"] == 0

    precheck = all_three.pitfalls("precheck", "--budget", "130", "--json").json

    assert [lesson["key"] for lesson in precheck["constraints"]] == ["z.teams"]
