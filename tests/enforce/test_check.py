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
    assert pitfalls("status", "--json").json["fired"] == {}  # trying a line is no mistake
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
    printed = pitfalls("check", "--range", "HEAD", "--format", "github", code=1).out
    line, notice = printed.splitlines()
    assert notice.startswith("::notice file=c.md,line=1,title=docs.paths::")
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


@pytest.mark.parametrize(
    "hide",
    [
        "echo '* -diff' > .git/info/attributes",
        "echo '* binary' > .git/info/attributes",
        "echo '* diff=quiet' > .git/info/attributes; git config diff.quiet.textconv true",
        "git config diff.external true; git config diff.noprefix true",
        "git config core.bigFileThreshold 1",
    ],
)
def test_no_setting_hides_a_line(world, hide):
    world.add("docs.paths", "No home paths.", *HOME_PATH, *BLOCKS)
    world.write("a.lock", "ok\n")
    world.commit()
    world.run("sh", "-c", hide)
    world.write("a.lock", "ok\n/home/dev\n")
    world.write("picture.png", b"\0\n/home/dev\n")
    assert places(world) == [("a.lock", 2)]
    world.git("add", "-A")
    assert places(world, "--staged") == [("a.lock", 2)]
    world.commit()
    assert places(world, "--range", "HEAD~..HEAD") == [("a.lock", 2)]


def test_no_setting_hides_a_submodule(world):
    world.add("lib.frozen", "Leave it.", *path_check("lib", "lib"), *BLOCKS)
    world.commit()
    world.git("config", "diff.ignoreSubmodules", "all")
    world.git("update-index", "--add", "--cacheinfo", f"160000,{world.git('rev-parse', '@')},lib")
    assert places(world, "--staged") == [("lib", None)]


def test_a_merge_answers_for_what_it_adds_itself(world):
    world.add("docs.paths", "No home paths.", *HOME_PATH, *BLOCKS)
    world.commit()
    world.git("switch", "-qc", "side")
    world.write("side.txt", "/home/theirs\n")
    world.commit("Side\n\nPitfalls-Skip: docs.paths")
    world.git("switch", "-q", "main")
    world.git("merge", "-q", "--no-ff", "--no-commit", "side")
    assert places(world, "--staged", code=0) == []
    world.write("side.txt", "/home/theirs\n/home/mine\n")
    world.git("add", "-A")
    assert places(world, "--staged") == [("side.txt", 2)]
    world.commit()
    assert places(world, "--range", "HEAD") == [("side.txt", 2)]


def test_messages_that_git_writes_are_exempt_everywhere(world, pitfalls):
    check = "--require-message", "^fix: ", "--catches", "wip", "--allows", "fix: it"
    world.add("git.title", "Say fix.", *check, *BLOCKS)
    pitfalls("install", "git")
    world.write("a.txt", "x")
    world.commit("fix: a")
    world.git("revert", "--no-commit", "HEAD")
    world.git("commit", "--no-edit")
    world.git("commit", "--allow-empty", "--squash", "HEAD", "-m", "More detail")
    pitfalls("check", "--range", "HEAD")
    for flags in "--fixup HEAD -m more", "-m 'fixup! fix: a'", "-m \"Merge branch 'side'\"":
        pitfalls("check", "--command", f"git commit {flags}")
    pitfalls("check", "--command", "git commit -m 'Merge the two modules'", code=1)
