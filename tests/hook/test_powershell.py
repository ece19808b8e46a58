"""Lines of PowerShell through the real hook, and the hook's own line in PowerShell."""

import json
import shutil

import pytest

from tests.hook.events import Client
from tests.setup.fresh_clone import clone_for_a_teammate, event, hook_line, set_up_project
from tests.world import BLOCKS, NPM, path_check


@pytest.fixture
def claude(world):
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    world.add("vendor.frozen", "Leave it.", *path_check("vendor/**", "vendor/a"), *BLOCKS)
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
def test_claudes_powershell_tool_is_judged(claude, line, reason):
    assert reason in claude.shell(line).block


def test_good_work_goes_through_and_an_unread_line_is_said(claude):
    reply = claude.shell('Write-Host "`npm ci"; Get-Content vendor\\a.js')
    assert not reply.block and not reply.notice
    assert "PowerShell" in claude.shell("if ({ 'npm").notice


def test_check_reads_a_line_in_the_shell_that_it_is_given(world, claude):
    line = "--command", "del vendor\\a.js"
    assert "vendor.frozen" in world.pitfalls("check", *line, "--shell", "powershell", code=1).out
    world.pitfalls("check", *line, "--shell", "bash")


@pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell")
@pytest.mark.parametrize(
    ("client", "file"), [("claude", ".claude/settings.json"), ("codex", ".codex/hooks.json")]
)
def test_a_committed_hook_starts_in_powershell(world, client, file, powershell_env):
    mate = clone_for_a_teammate(set_up_project(world, client))
    (folder := mate.project / "src").mkdir()

    def send(name, **fields):
        words = shutil.which("pwsh"), "-NoProfile", "-Command", hook_line(mate, name, file)
        env = powershell_env | {"CLAUDE_PROJECT_DIR": mate.project}
        return mate.run(*words, cwd=folder, stdin=event(mate, name, folder, **fields), env=env).out

    send("SessionStart")
    reply = send("PreToolUse", tool_name="Bash", tool_input={"command": "npm ci"})
    assert "deps.bun" in json.loads(reply)["reason"]
