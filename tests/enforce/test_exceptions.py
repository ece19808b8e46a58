"""An exception to a check covers what it was made for, and nothing later."""

from tests.hook.events import Client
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
