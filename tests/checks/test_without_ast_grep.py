"""Where ast-grep has no wheel, all else works, and a code check says that it is off."""

from tests.agents.hook.events import Client
from tests.world import BLOCKS, NPM

NO_PRINT = "--forbid-code=print($$$)", "--lang=python", "--catches=print()", "--allows=a"


def hide_ast_grep(world):
    """Return the world with a `pitfalls` that cannot import ast-grep."""
    startup_code = "import sys; sys.modules['ast_grep_py'] = None"
    world.write("site/sitecustomize.py", startup_code, world.root)
    cold_world = world.cold  # Only a newly started Python reads sitecustomize.py.
    cold_world.env["PYTHONPATH"] = world.root / "site"
    return cold_world


def test_code_checks_are_reported_as_off_and_other_checks_still_block(world):
    world.add("py.print", "Log.", *NO_PRINT, *BLOCKS)
    world = hide_ast_grep(world)

    # Lessons can still be saved, even one that already has a code check.
    world.add("deps.npm", "Use bun.", *NPM, *BLOCKS)
    world.add("py.print", "--note", "Again.")

    reply = Client(world, "claude").shell("npm i")
    assert reply.block
    assert "py.print: code checks are off" in reply.notice

    world.write("a.py", "print(1)\n")
    assert world.pitfalls("check").err.count("code checks are off") == 1
    assert "code checks are off" in world.pitfalls("lint").out
    assert "code checks are off" in world.pitfalls("add", "py.new", "No.", *NO_PRINT, code=2).err
