"""Passes that `pitfalls verify` records."""

import pytest

from tests.world import BLOCKS

HOME_PATH = "--forbid-text", r"/home/\w+", "--catches", "/home/dev/x", "--allows", "~/x"


def places(world, *args, code=1):
    found = world.pitfalls("check", *args, "--json", code=code).json["violations"]
    return [(violation["path"], violation["line"]) for violation in found]


@pytest.fixture
def push(world):
    check = "--before", "git push", "--require", "make check", "--catches", "git push"
    world.add("ci.check", "Check first.", *check, "--allows", "make check && git push", *BLOCKS)
    world.write("Makefile", "check:\n\t@test ! -e ignored/fail\n")
    world.write(".gitignore", "ignored/\n")
    return lambda: world.pitfalls("check", "--command", "git push", code=None).code == 0


def test_evidence_is_bound_to_content(world, pitfalls, push):
    assert not push()
    pitfalls("verify", "--", "make", "check")
    world.commit()
    world.write("ignored/build.log", "x")
    assert push()
    new = world.write("new.py", "x")
    assert not push()
    new.unlink()
    assert push()


def test_a_failure_ends_the_evidence_and_keeps_its_exit_code(world, pitfalls, push):
    pitfalls("verify", "--", "make", "check")
    world.write("ignored/fail", "")
    pitfalls("verify", "--", "make", "check", code=2)
    assert not push()
    pitfalls("verify", "--", "sh", "-c", "exit 7", code=7)


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_a_file_that_git_overlooks_is_checked_and_ends_evidence(world, push, flag):
    world.add("docs.paths", "No home paths.", *HOME_PATH, *BLOCKS)
    world.write("a.txt", "ok\n")
    world.commit()
    world.git("update-index", flag, "a.txt")
    world.pitfalls("verify", "--", "make", "check")
    assert push()
    world.write("a.txt", "/home/dev\n")
    assert places(world) == [("a.txt", 1)]
    assert not push()


def test_a_script_is_known_by_its_path(world, pitfalls):
    check = "--before", "git push", "--require", "./scripts/test.sh", "--catches", "git push"
    world.add("ci.test", "Test first.", *check, "--allows", "ls", *BLOCKS)
    for folder in "scripts", "docs":
        world.write(f"{folder}/test.sh", "#!/bin/sh\n").chmod(0o755)
    pitfalls("verify", "--", "./docs/test.sh")
    assert "verify -- ./scripts/test.sh" in pitfalls("check", "--command", "git push", code=1).out
    pitfalls("verify", "--", "./test.sh", cwd=world.project / "scripts")
    pitfalls("check", "--command", "git push")


def test_only_an_edit_of_the_project_ends_a_pass_on_record(world, pitfalls, push):
    pitfalls("verify", "--", "make", "check")
    for before, code in ("echo x > a", 1), ("git pull", 1), ("date > ignored/a; date > ../a", 0):
        pitfalls("check", "--command", f"{before} && git push", code=code)
