"""What each release wrote opens whole, and what it offered remains."""

import json

import pytest

from tests.release import frozen, tour


@pytest.fixture(params=frozen.RELEASES, ids=lambda release: release.name)
def contract(request, world):
    frozen.thaw(request.param, world)
    return json.loads((request.param / "contract.json").read_text())


def only_what_is_in(old, new):
    """A newer value, without the keys that a later release may have added."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: only_what_is_in(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(only_what_is_in, old, new))
    return new


def test_its_lessons_open_whole(contract, pitfalls):
    for _ in "parsed", "cached":
        found = pitfalls("list", "--all", "--json").json["entries"]
        assert only_what_is_in(contract["entries"], found) == contract["entries"]


def test_its_files_are_written_back_byte_for_byte(contract, world):
    before = world.lessons()
    assert world.pitfalls("lint", "--fix", "--json").json["faults"] == []
    assert world.lessons() == before
    world.pitfalls("export")
    assert world.pitfalls("export", "--json").json["written"] == []
    assert (world.project / "gotchas.md").read_text().count("Leave dist alone.") == 1


def test_its_handoff_opens_whole(contract, pitfalls):
    assert pitfalls("handoff", "show", "--json").json == contract["handoff"]


@pytest.mark.parametrize(
    ("line", "key"),
    [
        ("git push -f", "git.force-push"),
        ("rm dist/app.js", "build.dist"),
        ("echo 'console.log(1)' > src/a.js", "js.log"),
        ("git commit -m wip", "git.title"),
        ("git push", "git.check-first"),
        ("touch billing/tax.py", "handoff.constraint"),
    ],
)
def test_its_installed_hook_enforces_each_kind_of_check(contract, world, line, key):
    hooks = json.loads((world.home / ".claude/settings.json").read_text())["hooks"]
    event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": line}}
    command = hooks["PreToolUse"][0]["hooks"][0]["command"]
    done = world.run("sh", "-c", command, stdin=json.dumps(event), env={"PITFALLS_KB": None})
    assert f"Denied by {key}" in done.json["reason"]


def test_its_git_hooks_still_stop_a_commit(contract, world):
    assert "git.title" in world.commit("wip", code=1).err
    assert "own hook" in world.commit("feat: begin").err
    world.write("dist/app.js", "built\n")
    assert "build.dist" in world.commit("fix: build", code=1).err


def test_what_it_installed_is_known_as_ours(contract, world, pitfalls):
    results = pitfalls("doctor", "--json", env={"PITFALLS_KB": None}).json["results"]
    assert {result["host"] for result in results} == {"writer", "claude", "codex", "gemini", "git"}
    pitfalls("uninstall")
    left = [file for file in world.home.glob(".*/**/*") if file.is_file()]
    assert [file.name for file in left] == ["knowledge-bases.json"]
    assert "pitfalls" not in (world.project / ".git/hooks/pre-commit").read_text()


def test_its_verbs_and_flags_remain(contract, world):
    for verb, flags in contract["flags"].items():
        assert set(flags) <= set(frozen.flags_of(world, verb)), verb


def test_its_exit_codes_and_json_keys_remain(contract, world):
    for old, new in zip(contract["tour"], tour.take(world), strict=True):
        assert new | {"keys": old["keys"]} == old
        assert set(old["keys"].split()) <= set(new["keys"].split()), old["run"]
