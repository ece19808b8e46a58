"""`doctor` names installed hooks that miss some events."""

from tests.world import BLOCKS

PRINTS = "--forbid-code", "print($$$)", "--lang", "python", "--catches=print()", "--allows=a"


ENV = {"kind": "tool", "patterns": ["read"], "matching": r"(^|/)\.env$"}


def constraint(world, key, catches="", allows="", **check):
    examples = {"catches": [catches], "allows": [allows]} if catches else {}
    world.apply({"key": key, "rule": "A rule.", "level": "constraint", "check": check | examples})


def test_doctor_sees_hooks_that_are_too_old_for_a_check(world):
    world.pitfalls("install", "claude")
    file = world.home / ".claude/settings.json"
    file.write_text(file.read_text().replace("|Read|Grep|WebFetch|WebSearch|Skill|mcp__.*", ""))
    constraint(world, "secrets.env", "read .env", "read a", **ENV)
    assert "leaves out reads" in world.pitfalls("doctor", code=1).out


def test_doctor_names_hooks_that_leave_the_tool_out(world):
    world.pitfalls("install", "claude")
    assert "PowerShell" not in world.pitfalls("doctor").err
    file = world.home / ".claude/settings.json"
    file.write_text(file.read_text().replace("|PowerShell", ""))
    assert "its PowerShell tool; run: pitfalls install" in world.pitfalls("doctor").err


def test_doctor_names_hooks_that_do_not_run_after_an_mcp_call(world):
    world.add("py.print", "Do not print.", *PRINTS, *BLOCKS)
    world.pitfalls("install", "claude")
    assert "MCP" not in world.pitfalls("doctor").err
    file = world.home / ".claude/settings.json"
    file.write_text(file.read_text().replace("PowerShell|mcp__.*", "PowerShell"))
    assert "end of an MCP call; run: pitfalls install" in world.pitfalls("doctor").err
