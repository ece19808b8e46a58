"""When a hook cannot do all of its job, it tells the user."""

import pytest

from tests.agents.hook.constraints import forbid_force_push_and_build_output
from tests.agents.hook.events import Client, Reply


@pytest.fixture(scope="module")
def template(template, tmp_path_factory):
    """Each test's `world` is a copy of this one."""
    world = template.copy_to(tmp_path_factory.mktemp("template"))
    forbid_force_push_and_build_output(world)
    return world


def test_damaged_files_are_reported_and_the_other_lessons_still_apply(world):
    world.edit("git.md", "constraint", "urgent")
    world.write("pitfalls.toml", "budget = [", world.kb)
    client = Client(world, "claude")

    reply = client.edit("dist/a.js")

    assert reply.block
    assert "references/git.md" in reply.notice
    assert "pitfalls.toml" in reply.notice
    assert not client.shell("ls").notice


@pytest.mark.parametrize(
    "stdin",
    [
        pytest.param(b"", id="empty"),
        pytest.param(b"{", id="cut off"),
        pytest.param(b"[]", id="not an object"),
        pytest.param(b"\xff", id="not UTF-8"),
        pytest.param(b'{"hook_event_name": "PreToolUse"}', id="no tool"),
        pytest.param(b" " * 10_000_001, id="too large"),
    ],
)
def test_a_malformed_event_is_reported_and_blocks_nothing(pitfalls, stdin):
    reply = pitfalls("hook", "claude", stdin=stdin).json

    assert list(reply) == ["systemMessage"]


def test_an_unknown_event_is_ignored_but_a_missing_knowledge_base_is_reported(world):
    client = Client(world, "codex")
    assert client.send("SessionEnd") == Reply(context="", block="", notice="", ask="")

    client.options = {"env": {"PITFALLS_KB": world.home}}
    assert "not a knowledge base" in client.shell("ls").notice


def test_a_line_nested_too_deeply_to_check_is_reported(world):
    line = "eval " * 100 + "git push -f"

    assert "did not check all" in Client(world, "claude").shell(line).notice
    assert "not all of the line" in world.pitfalls("check", "--command", line).err


def test_a_hidden_character_in_a_rule_is_reported(world):
    world.edit("git.md", "use --force", "\x1b[31muse\x1b[0m --force")

    # The second conversation is answered from the cache that the first one filled.
    for session in "one", "two":
        assert "U+001B" in Client(world, "claude", session).shell("git push -f").notice


def test_an_unwritable_state_folder_is_reported_once_and_whenever_it_defeats_an_allow(world):
    world.write(".local", "No folder can be made below a file.", world.home)
    client = Client(world, "claude")

    assert "cannot write to" in client.prompt("Go on").notice
    assert not client.shell("./generate").notice
    assert "lifts nothing" in client.prompt("allow git.force").notice
