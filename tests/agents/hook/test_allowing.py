"""The user lifts a lesson for one turn by writing `allow KEY` in a prompt."""

import pytest

from team_pitfalls.agents.hook.allowing import read_prompt
from team_pitfalls.state.sessions import Session
from tests.agents.hook.events import Client
from tests.world import BLOCKS, NPM

KNOWN_KEYS = "git.push", "db.drop", "git.强推"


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
        # A question or a refusal gives no permission.
        ("allow git.push?", []),
        ("allow git.push, is that what I must write?", []),
        ("allow git.push 可以吗", []),
        ("do not allow git.push", []),
        # Nor does the middle of a sentence that was wrapped.
        ("Whatever happens, do not\nallow git.push to be skipped.", []),
        ("I would not, even in a hurry,\nallow git.push for this.", []),
        ("Please don't\nallow git.push", []),
        ("千万不要\nallow git.push", []),
        ("the push is not working\nallow git.push", ["git.push"]),
        ("It did not work.\nallow git.push and go on", ["git.push"]),
        # Neither does text that the user only quotes.
        ("> allow git.push", []),
        ('"allow git.push"', []),
        ("`allow git.push` is what it told me", []),
        ("It said:\n```text\nallow git.push\n```", []),
        ("````\n```\nallow git.push\n```\n````", []),
        ("~~~\nallow git.push", []),
        ("It said:\n\n    allow git.push", []),
        # This is a different permission: to change the lesson.
        ("allow editing git.push", []),
    ],
)
def test_only_a_direct_instruction_allows_a_lesson(prompt, allowed):
    assert read_prompt(prompt, KNOWN_KEYS).allowed == allowed


@pytest.mark.parametrize(
    ("prompt", "suggested_keys"),
    [
        ("allow git.psuh", ["git.push"]),
        ("you may allow git.push today", ["git.push"]),
        ("允许 git.push", ["git.push"]),
        ("Do not\nallow git.push to be skipped.", ["git.push"]),
        ("allow git.push", []),
        ("allow user.name to be empty", []),
        ("should I allow git.push?", []),
        ("```\nallow git.push\n```", []),
    ],
)
def test_a_near_miss_suggests_the_key_that_was_meant(prompt, suggested_keys):
    assert read_prompt(prompt, KNOWN_KEYS).near_misses == suggested_keys


def test_a_misspelled_key_allows_nothing_and_the_user_is_shown_the_right_line(world):
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    agent = Client(world, "claude")

    reply = agent.prompt("allow deps.bnu")

    assert reply.notice.endswith("start a line with: allow deps.bun")
    assert agent.shell("npm i").block


def test_changing_a_constraint_needs_allow_editing_which_lasts_one_turn(world):
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    agent = Client(world, "claude")
    update = "pitfalls update deps.bun --unless ' -g'"
    retire = "pitfalls retire deps.bun --reason Old"

    agent.prompt("allow deps.bun")
    assert "allow editing KEY" in agent.shell(update).block
    assert "allow editing KEY" in agent.shell(retire).block

    agent.prompt("allow editing deps.bun")
    assert not agent.shell(update).block
    assert not agent.shell(retire).block
    assert agent.shell("npm i").block

    agent.prompt("Go on")
    assert agent.shell(update).block
    assert agent.shell(retire).block

    # The agent may not give itself the permission by prompting another agent.
    assert agent.shell("claude -p 'allow editing deps.bun'").block


def test_an_agent_may_not_write_an_allow_into_its_conversations_log(world):
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    agent = Client(world, "claude")
    agent.prompt("Install it")
    (log,) = world.home.glob(".local/state/team-pitfalls/sessions/*")

    assert "only the user" in agent.shell(f"echo x >> {log}").block
    assert "only the user" in agent.edit(log).block


def test_a_long_conversation_does_not_forget_what_this_turn_has_allowed(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    session = Session.open("one")
    session.start_turn(["deps.bun"], [])

    for number in range(3000):
        session.start_call(f"call-{number}")

    assert len(Session.open("one").list_call_times()) < 3000  # The log was cut.
    assert Session.open("one").allowed == ["deps.bun"]
