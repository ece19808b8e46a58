import json
import shutil

import pytest
import yaml

from team_pitfalls.team.pin import explain_unreachable_pin
from tests.hook.events import Client
from tests.world import ROOT


def test_a_new_knowledge_base_is_empty_and_lints_clean(world):
    assert world.keys("list", "--all") == []
    assert "0 errors" in world.run("make", "lint-pitfalls", cwd=world.kb).err
    assert "merge-driver" in world.kb_git("config", "merge.pitfalls.driver")


def test_inside_a_project_it_makes_no_repository_and_overwrites_nothing(world, pitfalls):
    world.write("lessons/.gitignore", "mine\n")
    pitfalls("init", "lessons")
    assert not (world.project / "lessons/.git").exists()
    assert (world.project / "lessons/.gitignore").read_text().startswith("mine\n")
    workflow = yaml.safe_load((world.project / ".github/workflows/pitfalls.yml").read_text())
    assert workflow["jobs"]["lint"]["defaults"]["run"]["working-directory"] == "lessons"
    assert "already" in pitfalls("init", "lessons", code=2).err
    world.write("Makefile", "all:\n")
    assert "Makefile exists" in pitfalls("init", ".", code=2).err
    assert not (world.project / "SKILL.md").exists()


def test_it_names_the_lint_command_that_works_in_the_project(world, pitfalls):
    world.env["PITFALLS_KB"] = None
    command = pitfalls("init").err.partition("from here: ")[2].splitlines()[0]
    assert "0 errors" in world.run("sh", "-c", command).err
    world.write(".lessons/references/git.md", "## not a key\n")
    assert "references/git.md:" in world.run("sh", "-c", command, code=2).out


def test_a_general_lesson_in_a_project_is_said_to_stay_there(world, pitfalls):
    world.env["PITFALLS_KB"] = None
    pitfalls("init")
    world.commit()
    general = "add", "git.one", "One.", "--general"
    assert "in this project only" in pitfalls(*general, "--dry-run").out
    assert "reaches no other repository" in pitfalls(*general).err
    assert "reaches no other" in world.apply({"key": "git.two", "repo": None, "rule": "Two."}).err
    assert "reaches no other" not in pitfalls("add", "git.three", "Three.").err
    world.commit()
    report = pitfalls("diff", "HEAD~", "HEAD").out
    assert "in this project only" in report and "every repo" not in report

    pitfalls("install", "claude", "--kb", world.kb)
    assert "reaches no other" not in pitfalls("add", "git.four", "Four.", "--general").err
    assert world.keys(cwd=world.repo("blog")) == ["git.four"]


def test_generated_and_copied_files_are_folded_and_lessons_are_not(world):
    world.add("a.b", "A rule.")
    files = world.kb_git("ls-files", "--others").split()
    for attribute in "linguist-generated", "gitlab-generated":
        rows = world.kb_git("check-attr", attribute, *files).splitlines()
        folded = {row.partition(":")[0] for row in rows if row.endswith(": set")}
        indexes = {"references/INDEX.md", "references/repos/shop/INDEX.md"}
        assert folded == {"SKILL.md", "docs/cookbook.md", "scripts/pitfalls", *indexes}


def test_a_write_keeps_prettier_out_of_an_older_projects_lessons(world):
    del world.env["PITFALLS_KB"]
    world.pitfalls("init")
    (guard := world.project / ".lessons/.prettierrc").unlink()
    world.add("a.b", "Keep __init__.py empty.")
    assert "requirePragma: true" in guard.read_text()


def test_it_adds_hooks_for_the_clients_found_and_writes_only_in_the_project(world, pitfalls):
    world.env["PITFALLS_KB"] = None
    (world.home / ".gemini").mkdir()
    (world.home / ".openclaw").mkdir()
    world.write("CLAUDE.md", "Rules.\n")
    world.write(".gitignore", ".claude/\n")
    world.write(".cursor/hooks.json", "{oops")
    before = sorted(world.home.rglob("*"))
    done = pitfalls("init", "--json")
    assert done.json["hooks"] == ["claude", "gemini"] and sorted(world.home.rglob("*")) == before
    assert "git add -f .claude/settings.json" in done.err and "not plain JSON" in done.err
    assert "pitfalls install NAME --project" in done.err

    hooks = json.loads((world.project / ".claude/settings.json").read_text())["hooks"]
    timeouts = {name: groups[0]["hooks"][0]["timeout"] for name, groups in hooks.items()}
    assert timeouts.pop("SessionStart") == 300 and set(timeouts.values()) == {10}
    assert str(world.root) not in json.dumps(hooks)
    assert pitfalls("init", "--json").json["files"] == []


def test_no_hooks_leaves_them_out(world, pitfalls):
    world.write("CLAUDE.md", "Rules.\n")
    pitfalls("init", "--no-hooks")
    assert not (world.project / ".claude").exists()


@pytest.mark.parametrize("release", ["3ee14c9", "a029005"])
def test_run_again_it_upgrades_a_project_and_keeps_what_people_wrote(world, pitfalls, release):
    def as_released(name):
        return world.run("git", "-c", "safe.directory=*", "show", f"{release}:{name}", cwd=ROOT).out

    world.env["PITFALLS_KB"] = None
    shutil.copytree(ROOT / "tests/release" / release / "kb", kb := world.project / ".lessons")
    for name in "SKILL.md", "scripts/pitfalls":
        world.write(name, as_released(name).replace("\n", "\r\n"), kb)
    world.write("Makefile", "mine:\n", kb)
    world.write(".gitattributes", as_released("templates/gitattributes") + "*.png binary\n", kb)
    url = "git+https://example.com/team/team-pitfalls"
    world.write("scripts/requirements.txt", f"--no-cache-dir\n{url}@{release}\n", kb)
    old_hook = {"type": "command", "command": "pitfalls hook claude || true"}
    world.write(".claude/settings.json", json.dumps({"hooks": {"Stop": [{"hooks": [old_hook]}]}}))
    world.commit()

    assert ".lessons/Makefile was edited" in pitfalls("init").err
    assert world.git("status", "--short", ".lessons/references", ".lessons/Makefile") == ""
    assert (kb / "SKILL.md").read_text() == (ROOT / "SKILL.md").read_text()
    assert (kb / "scripts/pitfalls").read_text() == (ROOT / "templates/launcher.sh").read_text()
    assert {"*.png", "linguist-generated"} < set((kb / ".gitattributes").read_text().split())
    pin = (kb / "scripts/requirements.txt").read_text()
    assert "--no-cache-dir" in pin and f"{url}@" in pin and release not in pin
    (stop,) = json.loads((world.project / ".claude/settings.json").read_text())["hooks"]["Stop"]
    assert ".lessons/scripts/pitfalls' pitfalls hook claude" in stop["hooks"][0]["command"]
    pitfalls("doctor")
    report = pitfalls("diff").out
    assert "requirements.txt` has changed" in report and "scripts/pitfalls` has changed" in report


def test_it_does_not_take_a_project_back_to_an_older_release(world, pitfalls):
    pitfalls("init")
    world.write(".lessons/scripts/requirements.txt", "# team-pitfalls 0.11.0, later\nx\n")
    assert "later release" in pitfalls("init", code=2).err


@pytest.mark.parametrize(
    ("pin", "cause"),
    [
        ("git+ssh://git@example.com/a/b@abc", "SSH"),
        ("file:///opt/tool", "this machine"),
        ("# once file:///x\ngit+https://example.com/a/b@abc", ""),
    ],
)
def test_a_pin_that_others_cannot_reach_is_named(pin, cause):
    found = explain_unreachable_pin(pin)
    assert cause in found if cause else found is None


def test_a_sparse_checkout_is_told_what_it_lacks_and_init_overwrites_nothing(world, pitfalls):
    world.env["PITFALLS_KB"] = None
    pitfalls("init")
    pitfalls("install", "claude")
    world.commit()
    world.git("sparse-checkout", "set", "--cone", "src")
    way_out = "git sparse-checkout add .lessons"
    assert way_out in Client(world, "claude").send("SessionStart").notice
    assert way_out in pitfalls("list", code=2).err and way_out in pitfalls("init", code=2).err
    assert world.git("status", "--short") == ""


def test_an_old_git_is_named(world, pitfalls):
    world.write("bin/git", "#!/bin/sh\necho git version 2.25.1\n", world.root).chmod(0o755)
    env = {"PATH": f"{world.root}/bin:{world.env['PATH']}"}
    for verb in ["init"], ["git-hook", "pre-commit"]:
        assert "Git 2.30 or newer" in pitfalls(*verb, env=env, code=2).err
