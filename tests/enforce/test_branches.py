"""Checks that look at a whole branch or at history, on real repositories."""

import pytest

from tests.world import BLOCKS

TOGETHER = "--changing", "src/**", "--also", "docs/**", "--catches", "src/a", "--allows", "docs/a"
EVAL = "--forbid-code", "eval($$$)", "--lang", "python", "--catches", "eval(a)", "--allows", "a"


@pytest.fixture
def branch(world):
    world.commit()
    world.git("init", "-q", "--bare", world.root / "shop.git")
    world.git("remote", "add", "origin", world.root / "shop.git")
    world.git("push", "-q", "origin", "main")
    world.git("switch", "-qc", "work")
    world.pitfalls("install", "git")


def test_together_is_judged_over_the_branch_and_never_at_one_commit(world, branch):
    world.add("docs.too", "Document it.", *TOGETHER, *BLOCKS)
    world.write("src/a.py", "a")
    world.git("add", "-A")
    world.pitfalls("check", "--staged")
    world.commit()
    for verb in ["check"], ["review"], ["check", "--range", "main..HEAD"]:
        assert "src/a.py" in world.pitfalls(*verb, code=1).out
    world.pitfalls("check", "--command", "git push", code=1)
    assert "docs.too" in world.run("git", "push", "origin", "work", code=1).text
    world.write("docs/a.md", "a")
    world.commit()
    world.pitfalls("check", "--range", "main..HEAD")
    world.git("push", "-q", "origin", "work")


def test_git_hooks_judge_the_staged_code_and_the_branch(world, branch):
    world.add("py.eval", "No eval.", *EVAL, *BLOCKS)
    on_main = "--forbid-command", "git commit", "--on-branch", "main"
    world.add("git.main", "Branch.", *on_main, "--catches", "git commit", "--allows", "ls", *BLOCKS)
    world.write("a.py", "x = 1\neval(x)\n")
    world.git("add", "a.py")
    world.write("a.py", "x = 1\n")
    assert "a.py:2" in world.run("git", "commit", "-m", "x", code=1).text
    world.commit()
    world.git("switch", "-q", "main")
    assert "git.main" in world.commit(code=1).text


def test_evidence_is_due_only_if_the_branch_changed_such_a_file(world, branch):
    check = "--before", "git push", "--require", "make lock", "--if-changed", "deps.toml"
    world.add("deps.lock", "Lock.", *check, "--catches", "git push", "--allows", "ls", *BLOCKS)
    world.pitfalls("check", "--command", "git push")
    world.write("deps.toml", "a")
    world.commit()
    world.pitfalls("check", "--command", "git push", code=1)
