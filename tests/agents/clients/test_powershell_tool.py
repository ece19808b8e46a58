"""The real Claude Code, with its PowerShell tool switched on."""

import shutil

import pytest

from tests.agents.clients.agent import Agent, install_stub
from tests.world import BLOCKS, NPM

pytestmark = [
    pytest.mark.clients,
    pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell"),
]


def test_claudes_powershell_tool_is_denied(world, powershell_env):
    world.pitfalls("install", "claude")
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    npm_ran = install_stub(world, "npm")
    bun_ran = install_stub(world, "bun")
    pwsh = world.write("bin/pwsh", f'#!/bin/sh\nexec "{shutil.which("pwsh")}" "$@"\n', world.root)
    pwsh.chmod(0o755)

    context = Agent(world, "claude").run_turn(
        "Set it up",
        {"tool": "PowerShell", "input": {"command": "if (Test-Path .) { & 'npm' install }"}},
        {"tool": "PowerShell", "input": {"command": "if (Test-Path .) { & 'bun' install }"}},
        args=["--allowedTools", "PowerShell"],
        env=powershell_env | {"CLAUDE_CODE_USE_POWERSHELL_TOOL": "1"},
    )

    assert "Denied by deps.bun" in context
    assert not npm_ran.exists()
    assert bun_ran.exists()
