"""`doctor` finds what is broken in a client's installation, and names it."""

import json
import shutil

import pytest

from tests.world import BIN


def break_nothing(world, settings):
    pass


def damage_a_lesson_file(world, settings):
    world.write("references/a.md", "## not a key\n", world.kb)


def make_the_lessons_read_only(world, settings):
    (world.kb / "references").chmod(0o555)


def remove_the_start_hook(world, settings):
    del settings["hooks"]["SessionStart"]


def remove_the_tool_hook(world, settings):
    del settings["hooks"]["PreToolUse"]


def narrow_the_tool_hook(world, settings):
    settings["hooks"]["PreToolUse"][0]["matcher"] = "Read"


def point_at_a_missing_program(world, settings):
    text = json.dumps(settings).replace(str(BIN), "/gone")
    settings.update(json.loads(text))


def forget_the_knowledge_base(world, settings):
    shutil.rmtree(world.home / ".config")


def remove_all_settings(world, settings):
    settings.clear()


@pytest.mark.parametrize(
    ("break_something", "expected_links"),
    [
        (break_nothing, []),
        (damage_a_lesson_file, ["saved"]),
        (make_the_lessons_read_only, ["saved"]),
        (remove_the_start_hook, ["loaded"]),
        (remove_the_tool_hook, ["obeyed"]),
        (narrow_the_tool_hook, ["obeyed"]),
        (point_at_a_missing_program, ["loaded", "obeyed"]),
        (forget_the_knowledge_base, ["loaded", "obeyed"]),
        (remove_all_settings, ["loaded", "obeyed"]),
    ],
)
def test_doctor_names_the_broken_links(world, pitfalls, break_something, expected_links):
    """`doctor` tests that a lesson is saved, loaded and obeyed, and calls each of those a link."""
    pitfalls("install", "claude")
    file = world.home / ".claude/settings.json"
    settings = json.loads(file.read_text())
    break_something(world, settings)
    file.write_text(json.dumps(settings))
    lessons_before = world.lessons()

    exit_code = 1 if expected_links else 0
    world.env["PITFALLS_KB"] = None  # The hooks have to find the knowledge base by themselves.
    report = pitfalls("doctor", "--kb", world.kb, "--json", code=exit_code).json

    broken_links = [link for link in ("saved", "loaded", "obeyed") if not report[link]]
    assert broken_links == expected_links
    assert world.lessons() == lessons_before


@pytest.mark.parametrize(
    ("trust_status", "exit_code"), [("trusted", 0), ("untrusted", 1), ("modified", 1)]
)
def test_doctor_fails_unless_codex_says_that_the_hooks_are_trusted(world, trust_status, exit_code):
    world.pitfalls("install", "codex")
    hook = {
        "sourcePath": f"{world.home}/.codex/hooks.json",
        "command": "pitfalls hook codex",
        "enabled": True,
        "trustStatus": trust_status,
    }
    reply = json.dumps({"id": 2, "result": {"data": [{"hooks": [hook]}]}})
    fake_codex = f"#!/bin/sh\necho '{reply}'; cat >/dev/null\n"
    world.write("bin/codex", fake_codex, world.root).chmod(0o755)
    world.env["PATH"] = f"{world.root}/bin:{world.env['PATH']}"

    output = world.pitfalls("doctor", code=exit_code).text

    asks_for_approval = "/hooks in Codex" in output
    assert asks_for_approval == (exit_code == 1)


@pytest.mark.parametrize(
    ("client", "path", "text"),
    [
        ("claude", "shop/.claude/settings.local.json", '{"disableAllHooks": true}'),
        ("gemini", "shop/.gemini/settings.json", '{"hooksConfig": {"enabled": false}} // off'),
        ("codex", "home/.codex/config.toml", "features.hooks = false"),
        ("copilot", "home/.copilot/settings.json", '{"disableAllHooks": true}'),
    ],
)
def test_doctor_names_another_file_that_turns_the_hooks_off(world, client, path, text):
    world.pitfalls("install", client)
    file = world.write(path, text, world.root)

    assert f"{file} turns the hooks off" in world.pitfalls("doctor", code=1).out


def test_in_a_project_with_lessons_doctor_names_the_install_that_reaches_everyone(world):
    assert "--project" not in world.pitfalls("doctor", code=1).out

    del world.env["PITFALLS_KB"]
    world.pitfalls("init", "--no-hooks")
    assert "pitfalls install NAME --project" in world.pitfalls("doctor", code=1).out


def test_doctor_names_hooks_that_differ_from_what_install_would_write(world, pitfalls):
    pitfalls("install", "claude")
    assert "differ" not in pitfalls("doctor").err

    settings_file = world.home / ".claude/settings.json"
    settings_file.write_text(settings_file.read_text().replace("|PowerShell", ""))

    assert "may miss events; run: pitfalls install claude" in pitfalls("doctor").err
