"""`doctor` names hooks that miss some events because an older release installed them.

`doctor` starts each hook several times, so most cases ask `find_blind_spots` directly.
"""

import os
from unittest import mock

from team_pitfalls.setup.doctor import find_blind_spots
from team_pitfalls.store.scope import find_scope
from tests.hook.constraints import forbid_prints_and_frozen_files
from tests.world import BLOCKS


def edit_claude_settings(world, old, new):
    settings_file = world.home / ".claude/settings.json"
    text = settings_file.read_text()
    assert old in text
    settings_file.write_text(text.replace(old, new))


def stop_hooks_running_after_mcp_calls(world):
    edit_claude_settings(world, "PowerShell|mcp__.*", "PowerShell")


def stop_hooks_running_for_powershell(world):
    edit_claude_settings(world, "|PowerShell", "")


def list_blind_spots(world):
    with mock.patch.dict(os.environ, world.env, clear=True):
        scope = find_scope(str(world.project))
        return list(find_blind_spots(scope))


def test_hooks_that_leave_out_powershell_have_a_blind_spot(world):
    world.pitfalls("install", "claude")
    assert list_blind_spots(world) == []

    stop_hooks_running_for_powershell(world)
    assert list_blind_spots(world) == [("claude", "its PowerShell tool")]


def test_hooks_that_do_not_run_after_an_mcp_call_have_a_blind_spot(world):
    forbid_prints_and_frozen_files(world)
    world.pitfalls("install", "claude")
    assert list_blind_spots(world) == []

    stop_hooks_running_after_mcp_calls(world)
    assert list_blind_spots(world) == [("claude", "the end of an MCP call")]


def test_doctor_passes_but_names_each_blind_spot_and_the_way_out(world):
    forbid_prints_and_frozen_files(world)
    world.pitfalls("install", "claude")
    stop_hooks_running_after_mcp_calls(world)
    stop_hooks_running_for_powershell(world)

    result = world.pitfalls("doctor", code=0)

    assert "end of an MCP call; run: pitfalls install" in result.err
    assert "its PowerShell tool; run: pitfalls install" in result.err


def test_doctor_fails_if_a_check_is_about_reads_and_the_hooks_leave_them_out(world):
    world.pitfalls("install", "claude")
    edit_claude_settings(world, "|Read|Grep|WebFetch|WebSearch|Skill|mcp__.*", "")
    check = "--forbid-tool", "read", "--matching", r"(^|/)\.env$"
    examples = "--catches", "read .env", "--allows", "read a"
    world.add("secrets.env", "A rule.", *check, *examples, *BLOCKS)

    result = world.pitfalls("doctor", code=1)

    assert "leaves out reads" in result.out
