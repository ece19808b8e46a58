"""When a hook cannot do all of its job, it tells the user."""

import pytest

from tests.hook.events import Client
from tests.world import BLOCKS, path_check

FORCE = (
    "--forbid-command",
    "git push --force|-f",
    "--catches",
    "git push -f",
    "--allows",
    "git push",
)


@pytest.fixture(autouse=True)
def lessons(world):
    world.add("git.force", "🛑 不要强制推送; use --force-with-lease.", "--general", *FORCE, *BLOCKS)
    world.add(
        "build.dist",
        "Edit src.",
        *path_check("dist/**", "dist/a"),
        "--forbid-path",
        ".env",
        *BLOCKS,
    )


def test_damage_is_told_and_leaves_the_other_files_in_force(world):
    world.edit("git.md", "constraint", "urgent")
    world.write("pitfalls.toml", "budget = [", world.kb)
    client = Client(world, "claude")
    assert client.edit("dist/a.js").block
    assert all(name in client.shell("ls").notice for name in ("references/git.md", "pitfalls.toml"))


@pytest.mark.parametrize(
    "stdin",
    [b"", b"{", b"[]", b"\xff", b'{"hook_event_name": "PreToolUse"}', b" " * 10_000_001],
    ids=range(6),
)
def test_a_bad_event_never_blocks_and_the_user_is_told(pitfalls, stdin):
    assert list(pitfalls("hook", "claude", stdin=stdin).json) == ["systemMessage"]


def test_an_unknown_event_passes_and_a_missing_knowledge_base_is_told(world):
    client = Client(world, "codex")
    assert vars(client.send("SessionEnd")) == {"context": "", "block": "", "notice": "", "ask": ""}
    client.options = {"env": {"PITFALLS_KB": world.home}}
    assert "not a knowledge base" in client.shell("ls").notice


def test_a_line_that_is_not_read_to_its_end_is_told_to_the_user(world):
    line = "eval " * 100 + "git push -f"
    assert "did not check all" in Client(world, "claude").shell(line).notice
    assert "not all of the line" in world.pitfalls("check", "--command", line).err


def test_a_hidden_character_in_a_rule_is_told_to_the_user(world):
    world.edit("git.md", "use --force", "\x1b[31muse\x1b[0m --force")
    for _ in range(2):
        assert "U+001B" in Client(world, "claude").shell("git push -f").notice
