"""`init`: it creates a knowledge base, alone or in a project, and upgrades one when run again."""

import json
import shutil
from types import SimpleNamespace

import pytest
import yaml

from team_pitfalls.agents.setup.copied_files import add_stamp
from team_pitfalls.knowledge.pin import build_own_requirement, explain_unreachable_pin
from tests.agents.hook.events import Client
from tests.agents.setup.fresh_clone import PIN_FILE, URL
from tests.world import ROOT


def read_claude_hooks(world):
    settings = json.loads((world.project / ".claude/settings.json").read_text())
    return settings["hooks"]


def test_a_new_knowledge_base_is_empty_passes_lint_and_has_the_merge_driver(world):
    assert world.keys("list", "--all") == []
    assert "0 errors" in world.run("make", "lint-pitfalls", cwd=world.kb).err
    assert "merge-driver" in world.kb_git("config", "merge.pitfalls.driver")


def test_inside_a_project_init_makes_no_repository_and_overwrites_nothing(world, pitfalls):
    gitignore = world.write("lessons/.gitignore", "mine\n")

    pitfalls("init", "lessons")

    assert not (world.project / "lessons/.git").exists()
    assert gitignore.read_text().startswith("mine\n")
    workflow = yaml.safe_load((world.project / ".github/workflows/pitfalls.yml").read_text())
    assert workflow["jobs"]["lint"]["defaults"]["run"]["working-directory"] == "lessons"

    assert "already" in pitfalls("init", "lessons", code=2).err

    world.write("Makefile", "all:\n")
    assert "Makefile exists" in pitfalls("init", ".", code=2).err
    assert not (world.project / "SKILL.md").exists()


def test_the_kb_flag_names_the_folder_of_init_too(world, pitfalls):
    pitfalls("init", "--kb", "one", "two", code=2)

    pitfalls("init", "--kb", "one")

    assert (world.project / "one/references").is_dir()
    assert not (world.project / ".lessons").exists()


def test_init_prints_a_lint_command_that_works_from_the_project(world, pitfalls):
    world.env["PITFALLS_KB"] = None

    message = pitfalls("init").err

    lint_command = message.partition("from here: ")[2].splitlines()[0]
    assert "0 errors" in world.run("sh", "-c", lint_command).err

    world.write(".lessons/references/git.md", "## not a key\n")
    assert "references/git.md:" in world.run("sh", "-c", lint_command, code=2).out


def test_saving_a_general_lesson_in_a_project_warns_that_it_applies_only_there(world, pitfalls):
    world.env["PITFALLS_KB"] = None
    pitfalls("init")
    world.commit()

    add_general = "add", "git.one", "One.", "--general"
    assert "in this project only" in pitfalls(*add_general, "--dry-run").out
    assert "reaches no other repository" in pitfalls(*add_general).err
    assert "reaches no other" in world.apply({"key": "git.two", "repo": None, "rule": "Two."}).err
    assert "reaches no other" not in pitfalls("add", "git.three", "Three.").err

    world.commit()
    report = pitfalls("diff", "HEAD~", "HEAD").out
    assert "in this project only" in report
    assert "every repo" not in report

    # Once the user has a shared knowledge base, a general lesson goes there.
    pitfalls("install", "claude", "--kb", world.kb)
    assert "reaches no other" not in pitfalls("add", "git.four", "Four.", "--general").err
    assert world.keys(cwd=world.repo("blog")) == ["git.four"]


def test_generated_and_copied_files_are_marked_as_generated_and_lessons_are_not(world):
    world.add("a.b", "A rule.")
    files = world.kb_git("ls-files", "--others").split()

    for attribute in "linguist-generated", "gitlab-generated":
        rows = world.kb_git("check-attr", attribute, *files).splitlines()
        marked_files = {row.partition(":")[0] for row in rows if row.endswith(": set")}
        assert marked_files == {
            "SKILL.md",
            "docs/cookbook.md",
            "references/INDEX.md",
            "references/repos/shop/INDEX.md",
        }


def test_init_adds_hooks_for_the_clients_it_finds_and_writes_only_in_the_project(world, pitfalls):
    world.env["PITFALLS_KB"] = None
    (world.home / ".gemini").mkdir()
    (world.home / ".openclaw").mkdir()
    world.write("CLAUDE.md", "Rules.\n")
    world.write(".gitignore", ".claude/\n")
    world.write(".cursor/hooks.json", "{oops")
    home_before = sorted(world.home.rglob("*"))

    result = pitfalls("init", "--json")

    assert result.json["hooks"] == ["claude", "gemini"]
    assert sorted(world.home.rglob("*")) == home_before
    assert "git add -f .claude/settings.json" in result.err
    assert "not plain JSON" in result.err
    assert "pitfalls install NAME --project" in result.err

    hooks = read_claude_hooks(world)
    assert str(world.root) not in json.dumps(hooks)
    timeouts = {name: groups[0]["hooks"][0]["timeout"] for name, groups in hooks.items()}
    assert timeouts.pop("SessionStart") == 300  # This hook may have to install the tool.
    assert set(timeouts.values()) == {10}

    assert pitfalls("init", "--json").json["files"] == []


def test_init_with_no_hooks_writes_no_client_settings(world, pitfalls):
    world.write("CLAUDE.md", "Rules.\n")

    pitfalls("init", "--no-hooks")

    assert not (world.project / ".claude").exists()


def read_released_file(world, release, path):
    return world.run("git", "-c", "safe.directory=*", "show", f"{release}:{path}", cwd=ROOT).out


def set_up_old_project(world, release):
    """Commit a project as `release` set it up, with a few edits by hand. Return its .lessons."""
    kb = world.project / ".lessons"
    shutil.copytree(ROOT / "tests/release" / release.replace("566a9e1", "0.3.0") / "kb", kb)
    # Git on Windows changes line endings, which must not count as an edit.
    for path in "SKILL.md", "scripts/pitfalls":
        text = read_released_file(world, release, path)
        world.write(path, text.replace("\n", "\r\n"), kb)

    world.write("Makefile", "mine:\n", kb)
    attributes = read_released_file(world, release, "templates/gitattributes")
    world.write(".gitattributes", attributes + "*.png binary\n", kb)
    world.write(PIN_FILE, f"--no-cache-dir\n{URL}@{release}\n")

    old_hook = {"type": "command", "command": "pitfalls hook claude || true"}
    settings = {"hooks": {"Stop": [{"hooks": [old_hook]}]}}
    world.write(".claude/settings.json", json.dumps(settings))
    world.commit()
    return kb


@pytest.mark.parametrize("release", ["3ee14c9", "a029005", "566a9e1"])
def test_init_upgrades_an_old_project_and_keeps_what_people_wrote(world, pitfalls, release):
    world.env["PITFALLS_KB"] = None
    kb = set_up_old_project(world, release)

    message = pitfalls("init").err

    assert ".lessons/Makefile was edited" in message
    assert world.git("status", "--short", ".lessons/Makefile") == ""
    assert pitfalls("diff", "--json").json["changes"] == []
    assert (kb / "SKILL.md").read_text().startswith((ROOT / "SKILL.md").read_text())
    assert "follow_default_branch" in (kb / "scripts/pitfalls").read_text()

    attributes = (kb / ".gitattributes").read_text().split()
    assert "*.png" in attributes
    assert "linguist-generated" in attributes

    pin = (world.project / PIN_FILE).read_text()
    assert "--no-cache-dir" in pin
    assert f"{URL}@" in pin
    assert release not in pin

    (stop_group,) = read_claude_hooks(world)["Stop"]
    assert "' pitfalls hook claude --project" in stop_group["hooks"][0]["command"]
    pitfalls("doctor")

    report = pitfalls("diff").out
    assert "requirements.txt` has changed" in report
    assert "scripts/pitfalls` has changed" in report


def test_init_refuses_to_downgrade_a_project(world, pitfalls):
    pitfalls("init")
    world.write(PIN_FILE, "# team-pitfalls 0.11.0, later\nx\n")

    assert "later release" in pitfalls("init", code=2).err


@pytest.mark.parametrize(
    ("pin", "cause"),
    [("git+ssh://git@example.com/a/b@abc", "SSH"), ("file:///opt/tool", "this machine")],
)
def test_a_pin_that_teammates_cannot_reach_gets_an_explanation(pin, cause):
    assert cause in explain_unreachable_pin(pin)


def test_an_https_pin_is_reachable_whatever_its_comment_says():
    assert explain_unreachable_pin("# once file:///x\ngit+https://example.com/a/b@abc") is None


def test_a_sparse_checkout_is_told_to_add_the_lessons_and_init_overwrites_nothing(world, pitfalls):
    world.env["PITFALLS_KB"] = None
    pitfalls("init")
    pitfalls("install", "claude")
    world.commit()

    world.git("sparse-checkout", "set", "--cone", "src")

    advice = "git sparse-checkout add .lessons"
    assert advice in Client(world, "claude").send("SessionStart").notice
    assert advice in pitfalls("list", code=2).err
    assert advice in pitfalls("init", code=2).err
    assert world.git("status", "--short") == ""


def test_with_an_old_git_the_refusal_names_the_version_needed(world, pitfalls):
    world.write("bin/git", "#!/bin/sh\necho git version 2.25.1\n", world.root).chmod(0o755)
    world.env["PATH"] = f"{world.root}/bin:{world.env['PATH']}"

    assert "Git 2.30 or newer" in pitfalls("init", code=2).err
    assert "Git 2.30 or newer" in pitfalls("git-hook", "pre-commit", code=2).err


def test_the_pin_has_none_of_the_credentials_that_the_tool_was_installed_with(monkeypatch):
    origin = {
        "url": "https://me:hunter2@example.com/tool",
        "vcs_info": {"vcs": "git", "commit_id": "a1"},
    }
    installed = SimpleNamespace(read_text=lambda name: json.dumps(origin))
    monkeypatch.setattr("importlib.metadata.distribution", lambda name: installed)

    assert build_own_requirement() == "git+https://example.com/tool@a1"


@pytest.mark.parametrize("is_stamped", [True, False])
def test_init_renews_a_copy_from_any_build_unless_it_was_edited(world, pitfalls, is_stamped):
    world.env["PITFALLS_KB"] = None
    pitfalls("init")
    skill, cookbook = (
        world.project / ".lessons/SKILL.md",
        world.project / ".lessons/docs/cookbook.md",
    )
    for file in skill, cookbook:
        text = "# team-pitfalls, an earlier build\n"
        file.write_text(add_stamp(file, text) if is_stamped else text)
    world.commit()
    cookbook.write_text(f"Our own recipe.\n{cookbook.read_text()}")
    world.commit()

    assert "cookbook.md was edited" in pitfalls("init").err

    assert "earlier build" not in skill.read_text()
    assert "Our own recipe." in cookbook.read_text()
