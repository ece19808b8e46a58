"""Which changes a commit or a push would carry, and where a branch begins.

A lesson forbids "TODO". The tests put that word in files, and see which of them are reported.
"""

import pytest

from tests.world import BLOCKS


def list_reported_files(world, line):
    """Return the files in which `check --command` finds a violation, for a shell line."""
    report = world.pitfalls("check", "--command", line, "--json", code=None).json
    return sorted({violation["path"] for violation in report["violations"]})


def commit_todo(world, name, message="Work"):
    world.write(name, f"TODO {name}\n")
    world.commit(message)


@pytest.fixture(autouse=True)
def todo_lesson(world):
    check = "--forbid-text", "TODO", "--catches", "TODO", "--allows", "done"
    world.add("a.todo", "Finish it.", *check, *BLOCKS)


@pytest.fixture
def origin(world):
    """Push `main` with the file `old`, whose TODO no later branch is to be blamed for."""
    commit_todo(world, "old")
    world.git("init", "-q", "--bare", world.root / "shop.git")
    world.git("remote", "add", "origin", world.root / "shop.git")
    world.git("push", "-qu", "origin", "main")


def test_a_commit_carries_what_the_line_will_have_staged(world):
    world.write(".gitignore", "ignored\n")
    world.write("sub/edited", "")
    world.commit()
    for name in "staged", "sub/edited", "sub/new", "ignored":
        world.write(name, f"TODO {name}\n")
    world.git("add", "staged")
    expected = {
        "git commit -m x": ["staged"],
        "git commit -am x": ["staged", "sub/edited"],
        "git commit -m x sub": ["sub/edited"],
        "git commit -m x -i sub": ["staged", "sub/edited"],
        "git add -u && git commit -m x": ["staged", "sub/edited"],
        "make && git add -A && git commit -m x": ["staged", "sub/edited", "sub/new"],
        "cd sub && git add n* && git commit -m x": ["staged", "sub/new"],
        "git -C sub add . && git commit -m x": ["staged", "sub/edited", "sub/new"],
        "git add -f ignored; git commit -m x": ["ignored", "staged"],
        "git commit -m x; git add sub": ["staged"],
        "git restore --staged staged && git commit -m x": [],
        "git reset && git add sub/new && git commit -m x": ["sub/new"],
        "git rm -f staged && git commit -m x": [],
        "sed -i /TODO/d staged && git commit -am x": ["sub/edited"],
        "git checkout -- sub && git commit -am x": ["staged"],
        "git stash && git commit -am x": [],
        "git commit --dry-run -a": [],
    }

    reported = {line: list_reported_files(world, line) for line in expected}

    assert reported == expected


def test_a_push_carries_the_branch_that_it_names(world, origin):
    world.git("tag", "v1")
    world.git("switch", "-qc", "other")
    commit_todo(world, "other")
    world.git("switch", "-qc", "work", "main")
    commit_todo(world, "work")
    world.git("push", "-qu", "origin", "work")
    world.write("dirty", "TODO\n")
    expected = {
        "git push": ["work"],
        "git push origin other": ["other"],
        "git push origin HEAD:main": ["work"],
        "git switch other && git push": ["other"],
        "gh pr create --base other": ["work"],
        "git add . && git commit -m x && git push": ["dirty", "work"],
        "git rm work && git commit -m x && git push": [],
        "git revert HEAD && git push": [],
        "git push origin v1 :other": [],
        "git push --delete origin other": [],
    }

    reported = {line: list_reported_files(world, line) for line in expected}

    assert reported == expected


@pytest.mark.parametrize("is_published", [False, True], ids=["local", "published"])
def test_a_branch_begins_at_the_nearest_branch_that_it_grew_from(world, origin, is_published):
    world.git("switch", "-qc", "1.x")
    commit_todo(world, "maintenance")

    # `backup` and `review` are copies of `fix`, and must not be taken for its base.
    world.git("switch", "-qc", "fix")
    commit_todo(world, "first")
    world.git("branch", "backup")
    commit_todo(world, "second")
    if is_published:
        world.git("push", "-q", "origin", "1.x", "fix", "fix:review")
        world.git("branch", "-D", "1.x")

    assert list_reported_files(world, "git push") == ["first", "second"]


def test_a_branch_is_not_blamed_for_what_it_merges_in(world, origin):
    world.git("switch", "-qc", "side")
    commit_todo(world, "side")
    world.git("switch", "-qc", "work", "main")
    commit_todo(world, "excused", "Work\n\nPitfalls-Skip: a.todo")
    world.git("switch", "-q", "main")
    commit_todo(world, "later")
    world.git("push", "-q")

    world.git("switch", "-q", "work")
    world.git("merge", "-q", "--no-edit", "main")
    world.pitfalls("check", "--base", "main")

    world.git("merge", "-q", "--no-edit", "side")
    commit_todo(world, "work")
    assert list_reported_files(world, "git push") == ["work"]


def test_the_default_branch_is_compared_with_its_upstream_or_a_warning_is_given(world, origin):
    commit_todo(world, "new")
    assert list_reported_files(world, "git push") == ["new"]

    world.git("remote", "remove", "origin")
    assert "no branch was found" in world.pitfalls("check", "--command", "git push").err


def test_check_base_judges_each_message_and_refuses_a_bad_base(world, pitfalls, origin):
    check = "--require-message", "^fix", "--catches", "wip", "--allows", "fix it"
    world.add("git.title", "Say fix.", *check, *BLOCKS)
    world.git("switch", "-qc", "work")
    world.commit("wip")
    world.commit("fix it\n\nPitfalls-Skip: git.title")
    world.commit("later")

    report = pitfalls("check", "--base", "main", "--json", code=1).json

    # The trailer excuses the message before it, and not the one after.
    (violation,) = report["violations"]
    assert violation["commit"] == world.git("rev-parse", "HEAD")
    assert report["excused"] == [{"key": "git.title", "path": None, "line": None, "by": "trailer"}]

    pitfalls("check", "--base", "nowhere", code=2)
    pitfalls("check", "--base", "", code=2)
    pitfalls("check", "--base", "main", "--range", "HEAD", code=2)


def test_an_annotation_points_to_where_a_later_commit_moved_the_line(world, pitfalls, origin):
    commit_todo(world, "a")
    world.write("a", "one\ntwo\nTODO a\n")
    world.commit()

    annotations = pitfalls("check", "--range", "origin/main..", "--format=github", code=1).out

    assert annotations.startswith("::error file=a,line=3,")


def test_deleting_the_file_that_must_also_change_does_not_count_as_changing_it(world, origin):
    check = "--changing", "src/**", "--also", "old", "--catches", "src/a", "--allows", "old"
    world.add("a.news", "Tell of it.", *check, *BLOCKS)

    world.write("src/a", "")
    world.git("rm", "-q", "old")
    world.commit()

    world.pitfalls("check", "--base", "origin/main", code=1)
