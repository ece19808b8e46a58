import json
import shutil

import pytest

from team_pitfalls.base.names import ALLOWED_VERBS
from tests.hook.events import HOSTS
from tests.world import BIN, BLOCKS, NPM, World

FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
}
MINE = {
    "theme": "深色",
    "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo mine"}]}]},
    "permissions": {"allow": ["Bash(ls)"]},
}


def before_tool(file):
    hooks = json.loads(file.read_text())["hooks"]
    (group,) = hooks.get("PreToolUse") or hooks["BeforeTool"]
    return group


def run_hook(world, command, line, **env):
    event = {"hook_event_name": "PreToolUse", "cwd": str(world.project), "tool_name": "Bash"}
    stdin = json.dumps({**event, "tool_input": {"command": line}})
    return world.run("/bin/sh", "-c", command, stdin=stdin, env={"PITFALLS_KB": None, **env}).json


@pytest.mark.parametrize("host", HOSTS)
def test_other_settings_survive_installing_twice_and_uninstalling(world, pitfalls, host):
    file = world.write(FILES[host], "\ufeff" + json.dumps(MINE), world.home)
    assert "would" in pitfalls("install", "--dry-run").out
    assert "pitfalls" not in file.read_text()
    assert ("/hooks" in pitfalls("install").out) == (host == "codex")
    once = file.read_text()
    assert pitfalls("install", "--json").json["changes"] == []
    assert file.read_text() == once
    assert "echo mine" in once
    assert "Glob" not in before_tool(file)["matcher"]
    assert before_tool(file)["hooks"][0]["timeout"] == (10_000 if host == "gemini" else 10)
    assert (skill := file.parent / "skills/team-pitfalls").resolve() == world.kb
    pitfalls("uninstall")
    assert json.loads(file.read_text()) == MINE
    assert not skill.exists()
    assert (world.kb / "SKILL.md").exists()


def test_the_permission_covers_nothing_that_runs_or_publishes(world, pitfalls):
    pitfalls("install", "claude")
    allowed = json.loads((world.home / FILES["claude"]).read_text())["permissions"]["allow"]
    shells = "Bash", "PowerShell"
    assert allowed == [f"{shell}(pitfalls {verb} *)" for shell in shells for verb in ALLOWED_VERBS]
    assert "add" in ALLOWED_VERBS
    assert not {"verify", "reflect", "install", "uninstall", "sync", "propose"} & set(ALLOWED_VERBS)


@pytest.mark.parametrize(
    "text", ["{ mine }", "[]", '{"hooks": {"AfterAgent": "x"}}', '{"hooks": 1}']
)
def test_settings_that_cannot_be_read_are_left_untouched(world, text):
    file = world.write(FILES["gemini"], text, world.home)
    assert "gemini" in world.pitfalls("install", "gemini", code=2).err
    assert "gemini" in world.pitfalls("install", "claude", "gemini", code=1).err
    assert file.read_text() == text
    assert "pitfalls hook" in (world.home / FILES["claude"]).read_text()


def test_a_project_gets_no_path_of_this_machine(world, pitfalls):
    pitfalls("install", *HOSTS, "--project")
    written = [f for f in world.project.rglob("*") if ".git" not in f.parts and not f.is_dir()]
    assert len(written) == 10
    for file in written:
        assert not file.is_symlink()
        assert str(world.root) not in file.read_text()
        assert str(BIN) not in file.read_text()
    pitfalls("doctor", env={"PITFALLS_KB": None})
    command = before_tool(world.project / FILES["claude"])["hooks"][0]["command"]
    assert "could not start" in run_hook(world, command, "ls", PATH="/nowhere")["systemMessage"]


def test_the_hook_guards_from_folders_with_spaces_and_an_empty_path(tmp_path):
    world = World.create(tmp_path / "Team Files/it's my app")
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    world.pitfalls("install", "claude")
    command = before_tool(world.home / FILES["claude"])["hooks"][0]["command"]
    assert run_hook(world, command, "ls", PATH="/nowhere") == {}
    assert run_hook(world, command, "npm i", PATH="/nowhere")["decision"] == "block"


def test_setting_up_from_the_tools_checkout_keeps_the_teams_lessons(world, pitfalls):
    pitfalls("install", "claude")
    pitfalls("init", checkout := world.root / "tool")
    (checkout / "scripts/team_pitfalls").mkdir()
    there = {"cwd": checkout, "env": {"PITFALLS_KB": None}}
    assert "Nothing to change" in pitfalls("install", "claude", **there).out
    pitfalls("doctor", **there)
    assert f"knowledge base {checkout}" in pitfalls("install", "claude", "--kb=.", **there).out


def test_lessons_outlive_the_skill_folder(world, pitfalls):
    pitfalls("install", "claude")
    world.add("a.b", "Rule.", env={"PITFALLS_KB": None})
    shutil.rmtree(world.home / ".claude/skills")
    pitfalls("install", "claude", env={"PITFALLS_KB": None})
    assert world.keys() == ["a.b"]
    assert (world.home / ".claude/skills/team-pitfalls/SKILL.md").exists()


def without(event):
    def change(world, settings):
        del settings["hooks"][event]

    return change


def narrowed(world, settings):
    settings["hooks"]["PreToolUse"][0]["matcher"] = "Read"


def moved(world, settings):
    settings.update(json.loads(json.dumps(settings).replace(str(BIN), "/gone")))


def damaged(world, settings):
    world.write("references/a.md", "## not a key\n", world.kb)


def forgotten(world, settings):
    shutil.rmtree(world.home / ".config")


@pytest.mark.parametrize(
    ("harm", "broken"),
    [
        (lambda world, settings: None, []),
        (damaged, ["saved"]),
        (lambda world, settings: (world.kb / "references").chmod(0o555), ["saved"]),
        (without("SessionStart"), ["loaded"]),
        (without("PreToolUse"), ["obeyed"]),
        (narrowed, ["obeyed"]),
        (moved, ["loaded", "obeyed"]),
        (forgotten, ["loaded", "obeyed"]),
        (lambda world, settings: settings.clear(), ["loaded", "obeyed"]),
    ],
)
def test_doctor_names_the_broken_link(world, pitfalls, harm, broken):
    pitfalls("install", "claude")
    settings = json.loads((file := world.home / FILES["claude"]).read_text())
    harm(world, settings)
    file.write_text(json.dumps(settings))
    before = world.lessons()
    done = pitfalls(
        "doctor", "--kb", world.kb, "--json", env={"PITFALLS_KB": None}, code=bool(broken)
    )
    assert [link for link in ("saved", "loaded", "obeyed") if not done.json[link]] == broken
    assert world.lessons() == before


def test_a_url_is_cloned_and_recorded(team):
    first, _ = team
    first.env["PITFALLS_KB"] = None
    install = "install", "claude", "--kb", (first.root / "remote.git").as_uri()
    assert "would clone" in first.pitfalls(*install, "--dry-run").out
    assert not (first.home / ".local/share/team-pitfalls").exists()
    assert "clone file:" in first.pitfalls(*install).out
    assert first.keys() == ["git.force-push"]
    assert "Nothing to change" in first.pitfalls(*install).out

    first.commit()
    assert "not a knowledge" in first.pitfalls(*install[:3], first.project.as_uri(), code=2).err


@pytest.mark.parametrize(("status", "code"), [("trusted", 0), ("untrusted", 1), ("modified", 1)])
def test_doctor_asks_codex_whether_the_hooks_are_approved(world, status, code):
    world.pitfalls("install", "codex")
    hook = {"sourcePath": f"{world.home}/.codex/hooks.json", "command": "pitfalls hook codex"}
    hook |= {"enabled": True, "trustStatus": status}
    reply = json.dumps({"id": 2, "result": {"data": [{"hooks": [hook]}]}})
    world.write("bin/codex", f"#!/bin/sh\necho '{reply}'; cat >/dev/null\n", world.root).chmod(
        0o755
    )
    done = world.pitfalls(
        "doctor", env={"PATH": f"{world.root}/bin:{world.env['PATH']}"}, code=code
    )
    assert ("/hooks in Codex" in done.text) == bool(code)
