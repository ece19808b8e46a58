"""The real Claude Code, with its PowerShell tool switched on."""

import shutil

import pytest

from tests.clients.agent import talker
from tests.world import BLOCKS, NPM

pytestmark = [
    pytest.mark.clients,
    pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell"),
]


def test_claudes_powershell_tool_is_denied(world, powershell_env):
    world.pitfalls("install", "claude")
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    for name in "npm", "bun":
        world.write(f"bin/{name}", '#!/bin/sh\ntouch "$0.ran"\n', world.root).chmod(0o755)
    world.write("bin/pwsh", f'#!/bin/sh\nexec "{shutil.which("pwsh")}" "$@"\n', world.root).chmod(
        0o755
    )

    lines = [f"if (Test-Path .) {{ & '{name}' install }}" for name in ("npm", "bun")]
    told = talker(world, "claude", world.project)(
        "Set it up",
        *({"tool": "PowerShell", "input": {"command": line}} for line in lines),
        extra=["--allowedTools", "PowerShell"],
        variables=powershell_env | {"CLAUDE_CODE_USE_POWERSHELL_TOOL": "1"},
    )
    assert "Denied by deps.bun" in told
    assert [file.name for file in (world.root / "bin").glob("*.ran")] == ["bun.ran"]
