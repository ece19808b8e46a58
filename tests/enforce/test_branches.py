"""Checks that look at a whole branch, on real repositories with Git's hooks installed."""

import pytest

from tests.world import BLOCKS


@pytest.fixture(autouse=True)
def work_branch(world):
    """Push `main`, start the branch `work`, and install Git's hooks."""
    world.commit()
    world.git("init", "-q", "--bare", world.root / "shop.git")
    world.git("remote", "add", "origin", world.root / "shop.git")
    world.git("push", "-q", "origin", "main")
    world.git("switch", "-qc", "work")
    world.pitfalls("install", "git")


def test_files_that_must_change_together_are_judged_by_branch_and_not_by_commit(world, pitfalls):
    check = "--changing", "src/**", "--also", "docs/**", "--catches", "src/a", "--allows", "docs/a"
    world.add("docs.too", "Document it.", *check, *BLOCKS)

    # One commit may change the source alone.
    world.write("src/a.py", "a")
    world.git("add", "-A")
    pitfalls("check", "--staged")
    world.commit()

    # The branch may not.
    assert "src/a.py" in pitfalls("check", code=1).out
    assert "src/a.py" in pitfalls("review", code=1).out
    assert "src/a.py" in pitfalls("check", "--range", "main..HEAD", code=1).out
    pitfalls("check", "--command", "git push", code=1)
    assert "docs.too" in world.run("git", "push", "origin", "work", code=1).text

    # A later commit can make up for it.
    world.write("docs/a.md", "a")
    world.commit()
    pitfalls("check", "--range", "main..HEAD")
    world.git("push", "-q", "origin", "work")


def test_git_hooks_judge_the_staged_code_and_the_current_branch(world):
    no_eval = "--forbid-code", "eval($$$)", "--lang", "python"
    world.add("py.eval", "No eval.", *no_eval, "--catches", "eval(a)", "--allows", "a", *BLOCKS)
    on_main = "--forbid-command", "git commit", "--on-branch", "main"
    world.add("git.main", "Branch.", *on_main, "--catches", "git commit", "--allows", "ls", *BLOCKS)

    # The call is in the index, but no longer in the file.
    world.write("a.py", "x = 1\neval(x)\n")
    world.git("add", "a.py")
    world.write("a.py", "x = 1\n")
    assert "a.py:2" in world.run("git", "commit", "-m", "x", code=1).text
    world.commit()

    world.git("switch", "-q", "main")
    assert "git.main" in world.commit(code=1).text


def test_if_changed_requires_a_command_only_once_the_branch_changes_that_file(world):
    check = "--before", "git push", "--require", "make lock", "--if-changed", "deps.toml"
    world.add("deps.lock", "Lock.", *check, "--catches", "git push", "--allows", "ls", *BLOCKS)
    world.pitfalls("check", "--command", "git push")

    world.write("deps.toml", "a")
    world.commit()

    world.pitfalls("check", "--command", "git push", code=1)
