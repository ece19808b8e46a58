"""What a recorded pass is bound to."""

from tests.world import BLOCKS

PUSH = "check", "--command", "git push"


def test_a_pass_with_unstaged_edits_says_nothing_of_the_files_without_them(world):
    check = "--before", "git push", "--require", "make check", "--catches", "git push"
    world.add("git.push", "Check first.", *check, "--allows", "git status", *BLOCKS)
    world.write("Makefile", "check:\n\t@true\n")
    world.write("app.py", "broken\n")
    world.commit()
    world.write("app.py", "mended\n")
    world.pitfalls("verify", "--", "make", "check")
    world.pitfalls(*PUSH)

    world.git("restore", "app.py")
    assert "before `make check` has passed" in world.pitfalls(*PUSH, code=1).out
    world.pitfalls(*PUSH, env={"PRE_COMMIT": "1"})  # that framework hides the edits itself
