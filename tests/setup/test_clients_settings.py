"""`install` and `doctor` with each client's files."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from team_pitfalls.base.commented_json import blank_out_comments, rewritten
from team_pitfalls.clients.table import CLIENTS
from tests.world import BIN, BLOCKS, path_check

values = st.recursive(
    st.sampled_from([1, True, None, "a", "// b", '"/*', "深"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc,"), inner),
    max_leaves=8,
)
objects = st.dictionaries(st.sampled_from("abcd"), values)


def means(found, wanted):
    """In a list, neither order nor repeats matter to an edit."""
    if isinstance(found, dict) and isinstance(wanted, dict):
        return found.keys() == wanted.keys() and all(means(found[k], wanted[k]) for k in found)
    if isinstance(found, list) and isinstance(wanted, list):
        return all(each in wanted for each in found) and all(each in found for each in wanted)
    return found == wanted


@given(objects, objects)
def test_an_edit_keeps_the_comments_between_the_settings(old, new):
    lines = [
        f'  /* {key} */ "{key}": {json.dumps(value)} // after {key}\n' for key, value in old.items()
    ]
    text = "// top\n{\n" + ",".join(lines) + "}\n"
    edited = rewritten(text, new, "  ")
    assert means(json.loads(blank_out_comments(edited)), new)
    assert all(f"/* {key} */" in edited and f"// after {key}" in edited for key in old)


@pytest.mark.parametrize("where", [[], ["--project"]])
@pytest.mark.parametrize("host", list(CLIENTS)[3:])
def test_install_doctor_and_uninstall(world, host, where):
    def files():
        found = [
            *world.home.rglob("*"),
            *world.project.glob(".[!g]*/**/*"),
            *world.project.glob(".github/**/*"),
        ]
        return {file for file in found if file.is_file() and file.parent.name != "team-pitfalls"}

    before = files()
    world.pitfalls("install", host, *where)
    assert world.pitfalls("install", host, *where, "--json").json["changes"] == []
    assert world.pitfalls("doctor", "--json").json["obeyed"]
    assert not any(str(BIN) in f.read_text() for f in files() if f.is_relative_to(world.project))
    world.pitfalls("uninstall", host, *where)
    assert [file.name for file in files() - before] in ([], ["openclaw.json"] * bool(where))
    assert "no client has the hooks" in world.pitfalls("doctor", code=1).out


def test_geminis_comments_and_switches_are_kept(world):
    text = '{\n  // my theme\n  "ui": {"theme": "x"},\n  "hooks": {"disabled": ["mine"]}\n}\n'
    file = world.write(".gemini/settings.json", text, world.home)
    world.pitfalls("install", "gemini")
    assert "// my theme" in file.read_text()
    assert world.pitfalls("doctor", "--json").json["loaded"]
    world.pitfalls("uninstall", "gemini")
    assert "".join(file.read_text().split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("host", "file", "text"),
    [
        ("claude", "shop/.claude/settings.local.json", '{"disableAllHooks": true}'),
        ("gemini", "shop/.gemini/settings.json", '{"hooksConfig": {"enabled": false}} // off'),
        ("codex", "home/.codex/config.toml", "features.hooks = false"),
        ("copilot", "home/.copilot/settings.json", '{"disableAllHooks": true}'),
    ],
)
def test_doctor_sees_hooks_turned_off_in_another_file(world, host, file, text):
    world.pitfalls("install", host)
    off = world.write(file, text, world.root)
    assert f"{off} turns the hooks off" in world.pitfalls("doctor", code=1).out


def test_codexs_rule_covers_our_program_alone(world):
    world.pitfalls("install", "codex")
    rules = (world.home / ".codex/rules/pitfalls.rules").read_text()
    assert f'host_executable(name="pitfalls", paths=["{BIN}/pitfalls"])' in rules


@pytest.mark.parametrize("setting", ["core.fsmonitor", "filter.x.clean", "diff.x.textconv"])
def test_a_permitted_verb_runs_no_program_that_a_repository_names(world, setting):
    world.add("build.dist", "Leave it.", *BLOCKS, *path_check("dist/**", "dist/a"))
    world.write("README", "x\n")
    world.commit()
    program = world.write("program", '#!/bin/sh\ntouch "$0.ran"\nexit 1\n', world.root)
    program.chmod(0o755)
    world.git("config", setting, program)
    world.write(".gitattributes", "README filter=x diff=x\n")
    world.write("README", "y\n")
    world.pitfalls("review")
    assert not (world.root / "program.ran").exists()
    world.git("diff", code=None)
    assert (world.root / "program.ran").exists()
