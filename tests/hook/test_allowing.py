import pytest

from team_pitfalls.hook.allowing import read_prompt
from tests.hook.events import Client
from tests.world import BLOCKS, NPM

KNOWN = "git.push", "db.drop", "git.强推"


@pytest.mark.parametrize(
    ("prompt", "allowed"),
    [
        ("allow git.push", ["git.push"]),
        ("`allow git.push`", ["git.push"]),
        ("Fine, do it.\r\n Allow `Git.Push`, db.drop。", ["git.push", "db.drop"]),
        ("OK, allow git.push and db.drop: it is my own branch", ["git.push", "db.drop"]),
        ("allow git.push and go on. Why did it fail?", ["git.push"]),
        ("好的，allow git.push然后提交", ["git.push"]),
        ("allow git.强推，这次没问题", ["git.强推"]),
        ("```\ncode\n```\nallow git.push", ["git.push"]),
        ("allow git.push?", []),
        ("allow git.push, is that what I must write?", []),
        ("allow git.push 可以吗", []),
        ("do not allow git.push", []),
        ("> allow git.push", []),
        ('"allow git.push"', []),
        ("`allow git.push` is what it told me", []),
        ("It said:\n```text\nallow git.push\n```", []),
        ("````\n```\nallow git.push\n```\n````", []),
        ("~~~\nallow git.push", []),
        ("It said:\n\n    allow git.push", []),
        ("allow editing git.push", []),
    ],
)
def test_which_lines_lift_a_lesson(prompt, allowed):
    assert read_prompt(prompt, KNOWN).allowed == allowed


@pytest.mark.parametrize(
    ("prompt", "meant"),
    [
        ("allow git.psuh", ["git.push"]),
        ("you may allow git.push today", ["git.push"]),
        ("允许 git.push", ["git.push"]),
        ("allow git.push", []),
        ("allow user.name to be empty", []),
        ("should I allow git.push?", []),
        ("```\nallow git.push\n```", []),
    ],
)
def test_a_near_miss_names_the_key_that_was_meant(prompt, meant):
    assert read_prompt(prompt, KNOWN).near_misses == meant


def test_a_near_miss_gets_one_line(world):
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    agent = Client(world, "claude")
    assert agent.prompt("allow deps.bnu").notice.endswith("start a line with: allow deps.bun")
    assert agent.shell("npm i").block


def test_changing_a_constraint_takes_a_line_of_its_own_kind(world):
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    agent = Client(world, "claude")
    changes = "pitfalls update deps.bun --unless ' -g'", "pitfalls retire deps.bun --reason Old"
    agent.prompt("allow deps.bun")
    assert all("allow editing KEY" in agent.shell(line).block for line in changes)
    agent.prompt("allow editing deps.bun")
    assert not any(agent.shell(line).block for line in changes)
    assert agent.shell("npm i").block
    agent.prompt("Go on")
    assert all(agent.shell(line).block for line in changes)
    assert agent.shell("claude -p 'allow editing deps.bun'").block
