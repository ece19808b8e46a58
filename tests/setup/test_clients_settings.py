"""`install`, `doctor` and `uninstall` with the files that are particular to each client."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from team_pitfalls.base.commented_json import blank_out_comments, rewritten
from team_pitfalls.clients.table import CLIENTS
from tests.world import BIN, BLOCKS, path_check

# test_install.py covers the first three: Claude Code, Codex and Gemini CLI.
OTHER_CLIENTS = list(CLIENTS)[3:]

# Two of the strings look like the start of a comment.
JSON_VALUES = st.recursive(
    st.sampled_from([1, True, None, "a", "// b", '"/*', "深"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc,"), inner),
    max_leaves=8,
)
JSON_OBJECTS = st.dictionaries(st.sampled_from("abcd"), JSON_VALUES)


def is_equivalent(actual, expected):
    """Compare JSON values. In a list, neither order nor repeats matter to an edit."""
    if isinstance(actual, dict) and isinstance(expected, dict):
        if actual.keys() != expected.keys():
            return False
        return all(is_equivalent(actual[key], expected[key]) for key in actual)
    if isinstance(actual, list) and isinstance(expected, list):
        has_nothing_extra = all(item in expected for item in actual)
        has_everything = all(item in actual for item in expected)
        return has_nothing_extra and has_everything
    return actual == expected


@given(JSON_OBJECTS, JSON_OBJECTS)
def test_an_edit_keeps_the_comments_between_the_settings(old_settings, new_settings):
    lines = []
    for key, value in old_settings.items():
        lines.append(f'  /* {key} */ "{key}": {json.dumps(value)} // after {key}\n')
    text = "// top\n{\n" + ",".join(lines) + "}\n"

    edited_text = rewritten(text, new_settings, "  ")

    edited_settings = json.loads(blank_out_comments(edited_text))
    assert is_equivalent(edited_settings, new_settings)
    for key in old_settings:
        assert f"/* {key} */" in edited_text
        assert f"// after {key}" in edited_text


def find_client_files(world):
    """Return the files in the home and in the project's hidden folders, except Git's and ours."""
    paths = [
        *world.home.rglob("*"),
        *world.project.glob(".[!g]*/**/*"),
        *world.project.glob(".github/**/*"),
    ]
    return {path for path in paths if path.is_file() and path.parent.name != "team-pitfalls"}


@pytest.mark.parametrize("flags", [[], ["--project"]], ids=["user", "project"])
@pytest.mark.parametrize("client", OTHER_CLIENTS)
def test_installed_hooks_pass_doctor_and_uninstall_removes_them(world, client, flags):
    files_before = find_client_files(world)

    world.pitfalls("install", client, *flags)

    assert world.pitfalls("install", client, *flags, "--json").json["changes"] == []
    assert world.pitfalls("doctor", "--json").json["obeyed"]
    for file in find_client_files(world):
        if file.is_relative_to(world.project):
            assert str(BIN) not in file.read_text()

    world.pitfalls("uninstall", client, *flags)

    leftovers = [file.name for file in find_client_files(world) - files_before]
    if "--project" in flags:
        assert leftovers in ([], ["openclaw.json"])
    else:
        assert leftovers == []
    assert "no client has the hooks" in world.pitfalls("doctor", code=1).out


def test_geminis_comments_and_list_of_disabled_hooks_are_kept(world):
    text = '{\n  // my theme\n  "ui": {"theme": "x"},\n  "hooks": {"disabled": ["mine"]}\n}\n'
    file = world.write(".gemini/settings.json", text, world.home)

    world.pitfalls("install", "gemini")
    assert "// my theme" in file.read_text()
    assert world.pitfalls("doctor", "--json").json["loaded"]

    world.pitfalls("uninstall", "gemini")
    # Only white space may have changed.
    assert "".join(file.read_text().split()) == "".join(text.split())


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


def test_codexs_permission_rule_covers_only_our_own_program(world):
    world.pitfalls("install", "codex")

    rules = (world.home / ".codex/rules/pitfalls.rules").read_text()
    assert f'host_executable(name="pitfalls", paths=["{BIN}/pitfalls"])' in rules


@pytest.mark.parametrize("setting", ["core.fsmonitor", "filter.x.clean", "diff.x.textconv"])
def test_a_verb_that_needs_no_approval_runs_no_program_from_gits_config(world, setting):
    world.add("build.dist", "Leave it.", *BLOCKS, *path_check("dist/**", "dist/a"))
    world.write("README", "x\n")
    world.commit()
    program = world.write("program", '#!/bin/sh\ntouch "$0.ran"\nexit 1\n', world.root)
    program.chmod(0o755)
    ran_marker = world.root / "program.ran"
    world.git("config", setting, program)
    world.write(".gitattributes", "README filter=x diff=x\n")
    world.write("README", "y\n")

    world.pitfalls("review")
    assert not ran_marker.exists()

    # Plain Git does run the program, which shows that the setting is in effect.
    world.git("diff", code=None)
    assert ran_marker.exists()
