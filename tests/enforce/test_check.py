"""What `pitfalls check` finds in a command, in the files, in the index and in commits."""

import pytest

from tests.world import BLOCKS, NPM, path_check

HOME_PATH_CHECK = "--forbid-text", r"/home/\w+", "--catches", "/home/dev/x", "--allows", "~/x"


def forbid_home_paths(world, *flags):
    world.add("docs.paths", "No home paths.", *flags, *HOME_PATH_CHECK, *BLOCKS)


def locate_violations(world, *args, code=1):
    """Run `check`, and return the path and the line of each violation."""
    report = world.pitfalls("check", *args, "--json", code=code).json
    return [(violation["path"], violation["line"]) for violation in report["violations"]]


def test_a_general_constraint_blocks_unless_a_repo_overrides_it_or_it_is_skipped(world, pitfalls):
    world.add("deps.bun", "Use bun, not npm.", "--why", "One lockfile.", "--general", *NPM, *BLOCKS)
    world.add("deps.bun", "This repo is still on npm.", "--repo", "legacy")

    report = pitfalls("check", "--command", "cd web && npm ci", code=1).out
    for part in "deps.bun", "Use bun", "One lockfile.", "npm ci":
        assert part in report

    pitfalls("check", "--command", "npm ci", "--repo", "legacy")
    pitfalls("check", "--command", "npm ci", env={"PITFALLS_SKIP": "deps.bun"})


def test_a_directive_warns_and_a_retired_check_is_silent(world, pitfalls):
    world.add("deps.bun", "Use bun.", *NPM)

    assert pitfalls("check", "--command", "npm i").out.startswith("warning deps.bun")
    # Asking about a line is not a mistake, so it is not counted.
    assert pitfalls("status", "--json").json["fired"] == {}

    pitfalls("retire", "deps.bun", "--reason", "Back to npm.")
    assert locate_violations(world, "--command", "npm i", code=0) == []


def test_a_text_check_sees_the_added_lines_of_text_files_in_its_scope(world, pitfalls):
    forbid_home_paths(world, "--path", "*.md")
    world.write("说明 书.md", "ok\r\n/home/dev\r\n")
    world.write("binary.md", b"\0/home/dev")
    world.write("code.py", "/home/dev\n")

    assert locate_violations(world) == [("说明 书.md", 2)]
    assert "docs.paths" in pitfalls("review", code=1).out

    world.git("add", "-A")
    assert locate_violations(world, "--staged") == [("说明 书.md", 2)]

    # Renaming a file adds no line.
    world.commit()
    world.git("mv", "说明 书.md", "moved.md")
    assert locate_violations(world, code=0) == []


def test_a_path_check_sees_deletions_and_renames(world):
    world.add("billing.frozen", "Leave billing.", *path_check("billing/**", "billing/a"), *BLOCKS)
    world.write("billing/a.py", "a")
    world.write("billing/b.py", "b")
    world.commit()

    assert locate_violations(world, "--command", "rm -rf .")

    world.git("mv", "billing/a.py", "a.py")
    world.git("rm", "-q", "billing/b.py")
    assert locate_violations(world, "--staged") == [("billing/a.py", None), ("billing/b.py", None)]


def test_a_range_is_judged_commit_by_commit(world, pitfalls):
    forbid_home_paths(world)
    world.commit("First")
    world.write("a,b.md", "/home/dev\n")
    world.commit("Bad")
    world.write("c.md", "/home/dev\n")
    world.commit("Allowed\n\nPitfalls-Skip: docs.paths")

    report = pitfalls("check", "--range", "HEAD~2..HEAD", "--json", code=1).json
    (violation,) = report["violations"]
    assert violation["path"] == "a,b.md"
    assert violation["commit"] == world.git("rev-parse", "HEAD~")

    annotations = pitfalls("check", "--range", "HEAD", "--format", "github", code=1).out
    error, notice = annotations.splitlines()
    assert error.startswith("::error file=a%2Cb.md,line=1,title=docs.paths::No home paths.%0A")
    assert notice.startswith("::notice file=c.md,line=1,title=docs.paths::")

    # A clone that lacks the commits is refused, with the reason.
    shallow_clone = world.root / "cut"
    world.git("clone", "-q", "--depth=1", f"file://{world.project}", shallow_clone)
    refusal = pitfalls("check", "--range", "HEAD~2..HEAD", cwd=shallow_clone, code=2).err
    assert "shallow" in refusal


def test_strict_refuses_a_repo_that_has_no_lessons_of_its_own(world, pitfalls):
    world.add("a.b", "Rule.", "--repo", "shops")

    assert 'did you mean "shops"' in pitfalls("check", "--strict", code=2).err
    pitfalls("check", "--strict", "--repo", "shops")


def test_strict_passes_a_repo_that_has_only_general_lessons_unless_it_was_misnamed(world, pitfalls):
    world.add("a.b", "Rule.", "--general")

    pitfalls("check", "--strict")
    pitfalls("check", "--strict", "--repo", "shpo", code=2)


def test_a_regex_that_would_backtrack_finishes_on_a_long_line(world):
    check = "--forbid-text", "(a+)+$", "--catches", "aa", "--allows", "b"
    world.add("a.b", "Rule.", *check, *BLOCKS)
    world.write("long.txt", "a" * 1_000_000 + "!")

    assert locate_violations(world, code=0) == []


@pytest.mark.parametrize(
    "configure_git",
    [
        "echo '* -diff' > .git/info/attributes",
        "echo '* binary' > .git/info/attributes",
        "echo '* diff=quiet' > .git/info/attributes; git config diff.quiet.textconv true",
        "git config diff.external true; git config diff.noprefix true",
        "git config core.bigFileThreshold 1",
    ],
)
def test_a_line_is_found_though_git_is_set_to_leave_it_out_of_diffs(world, configure_git):
    forbid_home_paths(world)
    world.write("a.lock", "ok\n")
    world.commit()
    world.run("sh", "-c", configure_git)

    world.write("a.lock", "ok\n/home/dev\n")
    world.write("picture.png", b"\0\n/home/dev\n")
    assert locate_violations(world) == [("a.lock", 2)]

    world.git("add", "-A")
    assert locate_violations(world, "--staged") == [("a.lock", 2)]

    world.commit()
    assert locate_violations(world, "--range", "HEAD~..HEAD") == [("a.lock", 2)]


def test_a_submodule_is_found_though_git_is_set_to_ignore_submodules(world):
    world.add("lib.frozen", "Leave it.", *path_check("lib", "lib"), *BLOCKS)
    world.commit()
    world.git("config", "diff.ignoreSubmodules", "all")

    # An index entry with the mode 160000 is a submodule.
    commit = world.git("rev-parse", "HEAD")
    world.git("update-index", "--add", "--cacheinfo", f"160000,{commit},lib")

    assert locate_violations(world, "--staged") == [("lib", None)]


def test_a_merge_commit_is_blamed_only_for_the_lines_that_it_adds_itself(world):
    forbid_home_paths(world)
    world.commit()
    world.git("switch", "-qc", "side")
    world.write("side.txt", "/home/theirs\n")
    world.commit("Side\n\nPitfalls-Skip: docs.paths")

    world.git("switch", "-q", "main")
    world.git("merge", "-q", "--no-ff", "--no-commit", "side")
    assert locate_violations(world, "--staged", code=0) == []

    world.write("side.txt", "/home/theirs\n/home/mine\n")
    world.git("add", "-A")
    assert locate_violations(world, "--staged") == [("side.txt", 2)]

    world.commit()
    assert locate_violations(world, "--range", "HEAD") == [("side.txt", 2)]


def test_messages_that_git_writes_are_exempt_from_message_checks(world, pitfalls):
    check = "--require-message", "^fix: ", "--catches", "wip", "--allows", "fix: it"
    world.add("git.title", "Say fix.", *check, *BLOCKS)
    pitfalls("install", "git")
    world.write("a.txt", "x")
    world.commit("fix: a")

    # They pass Git's hooks, and then CI.
    world.git("revert", "--no-commit", "HEAD")
    world.git("commit", "--no-edit")
    world.git("commit", "--allow-empty", "--squash", "HEAD", "-m", "More detail")
    pitfalls("check", "--range", "HEAD")

    # They pass in a command too, but a person's message that starts with "Merge" does not.
    pitfalls("check", "--command", "git commit --fixup HEAD -m more")
    pitfalls("check", "--command", "git commit -m 'fixup! fix: a'")
    pitfalls("check", "--command", "git commit -m \"Merge branch 'side'\"")
    pitfalls("check", "--command", "git commit -m 'Merge the two modules'", code=1)
