import pytest

from tests.world import BLOCKS, NPM, path_check

HOME_PATH = "--forbid-text", r"/home/\w+", "--catches", "/home/dev/x", "--allows", "~/x"


def places(world, *args, code=1):
    found = world.pitfalls("check", *args, "--json", code=code).json["violations"]
    return [(violation["path"], violation["line"]) for violation in found]


def test_a_repo_may_be_allowed_what_the_general_rule_forbids(world, pitfalls):
    world.add("deps.bun", "Use bun, not npm.", "--why", "One lockfile.", "--general", *NPM, *BLOCKS)
    world.add("deps.bun", "This repo is still on npm.", "--repo", "legacy")
    pitfalls("check", "--command", "npm ci", "--repo", "legacy")
    said = pitfalls("check", "--command", "cd web && npm ci", code=1).out
    assert all(part in said for part in ("deps.bun", "Use bun", "One lockfile.", "npm ci"))
    pitfalls("check", "--command", "npm ci", env={"PITFALLS_SKIP": "deps.bun"})


def test_a_directive_warns_and_a_retired_check_is_silent(world, pitfalls):
    world.add("deps.bun", "Use bun.", *NPM)
    assert pitfalls("check", "--command", "npm i").out.startswith("warning deps.bun")
    assert pitfalls("status", "--json").json["fired"] == {"deps.bun": 1}
    pitfalls("retire", "deps.bun", "--reason", "Back to npm.")
    assert places(world, "--command", "npm i", code=0) == []


def test_text_checks_see_added_lines_in_any_file(world, pitfalls):
    world.add("docs.paths", "No home paths.", "--path", "*.md", *HOME_PATH, *BLOCKS)
    world.write("说明 书.md", "ok\r\n/home/dev\r\n")
    world.write("binary.md", b"\0/home/dev")
    world.write("code.py", "/home/dev\n")
    assert places(world) == [("说明 书.md", 2)]
    assert "docs.paths" in pitfalls("review", code=1).out
    world.git("add", "-A")
    assert places(world, "--staged") == [("说明 书.md", 2)]
    world.commit()
    world.git("mv", "说明 书.md", "moved.md")
    assert places(world, code=0) == []


def test_path_checks_see_deletions_and_renames(world):
    world.add("billing.frozen", "Leave billing.", *path_check("billing/**", "billing/a"), *BLOCKS)
    world.write("billing/a.py", "a")
    world.write("billing/b.py", "b")
    world.commit()
    assert places(world, "--command", "rm -rf .")
    world.git("mv", "billing/a.py", "a.py")
    world.git("rm", "-q", "billing/b.py")
    assert places(world, "--staged") == [("billing/a.py", None), ("billing/b.py", None)]


def test_a_range_is_judged_commit_by_commit(world, pitfalls):
    world.add("docs.paths", "No home paths.", *HOME_PATH, *BLOCKS)
    world.commit("First")
    for name, message in ("a,b.md", "Bad"), ("c.md", "Allowed\n\nPitfalls-Skip: docs.paths"):
        world.write(name, "/home/dev\n")
        world.commit(message)
    (found,) = pitfalls("check", "--range", "HEAD~2..HEAD", "--json", code=1).json["violations"]
    assert (found["path"], found["commit"]) == ("a,b.md", world.git("rev-parse", "HEAD~"))
    (line,) = pitfalls("check", "--range", "HEAD", "--format", "github", code=1).out.splitlines()
    assert line.startswith("::error file=a%2Cb.md,line=1,title=docs.paths::No home paths.%0A")
    world.git("clone", "-q", "--depth=1", f"file://{world.project}", shallow := world.root / "cut")
    assert "shallow" in pitfalls("check", "--range", "HEAD~2..HEAD", cwd=shallow, code=2).err


def test_strict_refuses_a_repo_with_no_layer(world, pitfalls):
    world.add("a.b", "Rule.", "--repo", "shops")
    assert 'did you mean "shops"' in pitfalls("check", "--strict", code=2).err
    pitfalls("check", "--strict", "--repo", "shops")


def test_a_pathological_regex_meets_a_long_line(world):
    world.add(
        "a.b", "Rule.", "--forbid-text", "(a+)+$", "--catches", "aa", "--allows", "b", *BLOCKS
    )
    world.write("long.txt", "a" * 1_000_000 + "!")
    assert places(world, code=0) == []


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
