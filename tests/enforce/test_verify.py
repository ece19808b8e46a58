"""`pitfalls verify` records that a command passed. These tests show how long that pass holds."""

import pytest

from tests.world import BLOCKS


@pytest.fixture
def make_check_required(world):
    """Require `make check` before a push. It fails only if the file `ignored/fail` exists."""
    check = "--before", "git push", "--require", "make check"
    examples = "--catches", "git push", "--allows", "make check && git push"
    world.add("ci.check", "Check first.", *check, *examples, *BLOCKS)
    world.write("Makefile", "check:\n\t@test ! -e ignored/fail\n")
    world.write(".gitignore", "ignored/\n")


def may_push(world):
    return world.pitfalls("check", "--command", "git push", code=None).code == 0


def test_a_pass_holds_while_the_files_have_the_same_content(world, make_check_required):
    assert not may_push(world)

    world.pitfalls("verify", "--", "make", "check")
    world.commit()
    world.write("ignored/build.log", "x")
    assert may_push(world)

    new_file = world.write("new.py", "x")
    assert not may_push(world)

    new_file.unlink()
    assert may_push(world)


def test_a_failure_cancels_the_pass_and_verify_exits_with_its_code(world, make_check_required):
    world.pitfalls("verify", "--", "make", "check")

    world.write("ignored/fail", "")
    world.pitfalls("verify", "--", "make", "check", code=2)

    assert not may_push(world)
    world.pitfalls("verify", "--", "sh", "-c", "exit 7", code=7)


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_overlooks_is_checked_and_ends_the_pass(world, make_check_required, flag):
    check = "--forbid-text", r"/home/\w+", "--catches", "/home/dev/x", "--allows", "~/x"
    world.add("docs.paths", "No home paths.", *check, *BLOCKS)
    world.write("a.txt", "ok\n")
    world.commit()
    world.git("update-index", flag, "a.txt")
    world.pitfalls("verify", "--", "make", "check")
    assert may_push(world)

    world.write("a.txt", "/home/dev\n")

    (violation,) = world.pitfalls("check", "--json", code=1).json["violations"]
    assert violation["path"] == "a.txt"
    assert violation["line"] == 1
    assert not may_push(world)


def test_a_required_script_is_recognized_by_its_path_and_not_its_name(world, pitfalls):
    check = "--before", "git push", "--require", "./scripts/test.sh"
    world.add("ci.test", "Test first.", *check, "--catches", "git push", "--allows", "ls", *BLOCKS)
    for folder in "scripts", "docs":
        script = world.write(f"{folder}/test.sh", "#!/bin/sh\n")
        script.chmod(0o755)

    pitfalls("verify", "--", "./docs/test.sh")
    assert "verify -- ./scripts/test.sh" in pitfalls("check", "--command", "git push", code=1).out

    pitfalls("verify", "--", "./test.sh", cwd=world.project / "scripts")
    assert may_push(world)


def test_a_line_ends_the_pass_only_if_it_edits_the_project(pitfalls, make_check_required):
    pitfalls("verify", "--", "make", "check")

    pitfalls("check", "--command", "echo x > a && git push", code=1)
    pitfalls("check", "--command", "git pull && git push", code=1)
    pitfalls("check", "--command", "date > ignored/a; date > ../a && git push", code=0)
