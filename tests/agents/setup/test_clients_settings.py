"""`install`, `doctor` and `uninstall` with the files that are particular to each client."""

import pytest

from team_pitfalls.agents.clients.table import CLIENTS
from tests.world import BIN

# test_install.py covers the first three: Claude Code, Codex and Gemini CLI.
OTHER_CLIENTS = list(CLIENTS)[3:]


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
