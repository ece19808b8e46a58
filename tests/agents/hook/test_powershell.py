"""The hook checks lines of PowerShell, and the hook's own command line works in PowerShell."""

import json
import shutil

import pytest

from tests.agents.hook.events import Client
from tests.agents.setup.fresh_clone import (
    clone_for_a_teammate,
    make_event,
    read_hook_line,
    set_up_project,
)
from tests.world import BLOCKS, NPM, path_check

PWSH = shutil.which("pwsh")


@pytest.fixture(scope="module")
def guarded_world(template, tmp_path_factory):
    """A world that forbids npm and changes in vendor/. Tests take a copy."""
    world = template.copy_to(tmp_path_factory.mktemp("guarded"))
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    world.add("vendor.frozen", "Leave it.", *path_check("vendor/**", "vendor/a"), *BLOCKS)
    return world


@pytest.fixture
def claude(guarded_world, tmp_path):
    """Claude Code with PowerShell as its shell tool, in a project with two constraints."""
    world = guarded_world.copy_to(tmp_path)
    client = Client(world, "claude")
    client.shell_tool = "PowerShell"
    return client


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("if (Test-Path a) { & 'NPM.cmd' ci }", "deps.bun"),
        ("n`pm ci", "deps.bun"),
        ("'x' | Out-File vendor\\a.js", "vendor.frozen"),
        ("Set-Content .claude\\settings.json '{\"disableAllHooks\": true}'", "only the user"),
    ],
)
def test_a_forbidden_line_of_powershell_is_denied(claude, line, reason):
    assert reason in claude.shell(line).block


def test_a_harmless_line_passes_silently_and_one_that_cannot_be_parsed_is_reported(claude):
    reply = claude.shell('Write-Host "`npm ci"; Get-Content vendor\\a.js')
    assert not reply.block
    assert not reply.notice

    reply = claude.shell("if ({ 'npm")
    assert "PowerShell" in reply.notice


def test_the_check_command_parses_a_line_for_the_shell_that_is_named(guarded_world, tmp_path):
    world = guarded_world.copy_to(tmp_path)
    line = "del vendor\\a.js"

    result = world.pitfalls("check", "--command", line, "--shell", "powershell", code=1)
    assert "vendor.frozen" in result.out

    world.pitfalls("check", "--command", line, "--shell", "bash", code=0)


@pytest.mark.skipif(not PWSH, reason="needs PowerShell")
@pytest.mark.parametrize(
    ("host", "hooks_file"), [("claude", ".claude/settings.json"), ("codex", ".codex/hooks.json")]
)
def test_a_committed_hook_starts_in_powershell(world, host, hooks_file, powershell_env):
    author = set_up_project(world, host)
    teammate = clone_for_a_teammate(author)
    subfolder = teammate.project / "src"
    subfolder.mkdir()
    env = powershell_env | {"CLAUDE_PROJECT_DIR": teammate.project}

    def run_hook(event_name, **fields):
        line = read_hook_line(teammate, event_name, hooks_file)
        stdin = make_event(teammate, event_name, subfolder, **fields)
        command = PWSH, "-NoProfile", "-Command", line
        return teammate.run(*command, cwd=subfolder, stdin=stdin, env=env).out

    run_hook("SessionStart")
    reply = run_hook("PreToolUse", tool_name="Bash", tool_input={"command": "npm ci"})

    assert "deps.bun" in json.loads(reply)["reason"]
