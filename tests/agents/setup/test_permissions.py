"""`install` lets the agent run some verbs without approval. Those must start no other program."""

import json

import pytest

from team_pitfalls.base.names import ALLOWED_VERBS
from tests.world import BIN, BLOCKS, path_check


def test_install_permits_no_verb_that_runs_a_program_or_publishes(world, pitfalls):
    pitfalls("install", "claude")

    settings = json.loads((world.home / ".claude/settings.json").read_text())
    bash_rules = [f"Bash(pitfalls {verb} *)" for verb in ALLOWED_VERBS]
    powershell_rules = [f"PowerShell(pitfalls {verb} *)" for verb in ALLOWED_VERBS]
    assert settings["permissions"]["allow"] == bash_rules + powershell_rules
    assert "add" in ALLOWED_VERBS
    for verb in "verify", "reflect", "install", "uninstall", "sync", "propose":
        assert verb not in ALLOWED_VERBS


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
