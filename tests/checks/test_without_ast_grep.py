"""Where ast-grep has no wheel, all else works, and a code check says that it is off."""

from tests.hook.events import Client
from tests.world import BLOCKS, NPM

PRINT = "--forbid-code", "print($$$)", "--lang", "python", "--catches", "print()", "--allows", "a"


def test_a_code_check_is_off_and_the_others_hold(world):
    world.add("py.print", "Log.", *PRINT, *BLOCKS)
    world.write(
        "site/sitecustomize.py", "import sys; sys.modules['ast_grep_py'] = None", world.root
    )
    bare = world.cold
    bare.env["PYTHONPATH"] = world.root / "site"

    bare.add("deps.npm", "Use bun.", *NPM, *BLOCKS)
    bare.add("py.print", "--note", "Again.")
    reply = Client(bare, "claude").shell("npm i")
    assert reply.block and "py.print: code checks are off" in reply.notice
    world.write("a.py", "print(1)\n")
    assert bare.pitfalls("check").err.count("code checks are off") == 1
    assert "code checks are off" in bare.pitfalls("lint").out
    assert "code checks are off" in bare.pitfalls("add", "py.new", "No.", *PRINT, code=2).err
