"""An exception to a check covers what it was made for, and nothing later."""

import pytest

from team_pitfalls.checks.waivers import find_waived_lines
from team_pitfalls.enforce.enforcer import parse_skipped_keys
from tests.agents.hook.events import Client
from tests.world import BLOCKS, path_check


def test_a_trailer_does_not_excuse_a_later_message(world):
    check = "--forbid-message", "WIP", "--catches", "WIP", "--allows", "Add"
    world.add("git.no-wip", "Name the change.", *check, *BLOCKS)
    world.commit()
    world.git("switch", "-qc", "work")

    world.commit("WIP one\n\nPitfalls-Skip: git.no-wip")
    world.pitfalls("check", "--base", "main")

    world.commit("WIP two")
    world.pitfalls("check", "--base", "main", code=1)


def test_an_edit_that_was_allowed_in_one_turn_is_denied_in_the_next(world):
    world.add("vendor.frozen", "Leave it.", *path_check("vendor/**", "vendor/a"), *BLOCKS)
    world.commit()
    agent = Client(world, "claude")

    agent.prompt("allow vendor.frozen")
    assert not agent.write("vendor/a", "patched").block
    (world.project / "vendor/a").unlink()

    agent.prompt("Go on")
    assert "vendor.frozen" in agent.write("vendor/a", "patched").block


@pytest.mark.parametrize(
    ("body", "keys"),
    [
        ("Pitfalls-Skip: a.b, c.d", {"a.b", "c.d"}),
        ("Signed-off-by: T\npitfalls-skip: `a.b` and c.d.", {"a.b", "c.d"}),
        ("Pitfalls-Skip: a.b\n\n* A later commit of a squash", {"a.b"}),
        ("Pitfalls-Skip: a.b, but c.d still applies", {"a.b"}),
        ("Pitfalls-Skip: a.b (c.d is another matter)", {"a.b"}),
        ("Pitfalls-Skip: not a.b", set()),
        ("```\nPitfalls-Skip: a.b\n```", set()),
        ("> Pitfalls-Skip: a.b", set()),
        ("We must never add\nPitfalls-Skip: a.b to such a commit.", set()),
    ],
)
def test_only_the_list_of_a_real_trailer_names_keys(body, keys):
    assert parse_skipped_keys(f"Fix it\n\n{body}\n") == keys


def test_a_waiver_covers_only_the_keys_in_its_list():
    text = "print(1)  <!-- pitfalls: allow a.b, but c.d applies-->"

    assert find_waived_lines("a.b", text) == {1, 2}
    assert find_waived_lines("c.d", text) == set()
