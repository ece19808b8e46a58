"""What an agent's commit would carry, and where its branch begins."""

import pytest

from tests.world import BLOCKS

TODO = "--forbid-text", "TODO", "--catches", "TODO", "--allows", "done"


def judged(world, line, **options):
    """The files in which a line is found to break the lesson."""
    done = world.pitfalls("check", "--command", line, "--json", code=None, **options)
    return " ".join(sorted({violation["path"] for violation in done.json["violations"]}))


def commit_todo(world, name, message="Work"):
    world.write(name, f"TODO {name}\n")
    world.commit(message)


@pytest.fixture(autouse=True)
def lesson(world):
    world.add("a.todo", "Finish it.", *TODO, *BLOCKS)


@pytest.fixture
def origin(world):
    commit_todo(world, "old")
    world.git("init", "-q", "--bare", world.root / "shop.git")
    world.git("remote", "add", "origin", world.root / "shop.git")
    world.git("push", "-qu", "origin", "main")


def test_a_commit_carries_what_is_staged_by_then(world):
    world.write(".gitignore", "ignored\n")
    world.write("sub/edited", "")
    world.commit()
    for name in "staged", "sub/edited", "sub/new", "ignored":
        world.write(name, f"TODO {name}\n")
    world.git("add", "staged")
    carried = {
        "git commit -m x": "staged",
        "git commit -am x": "staged sub/edited",
        "git commit -m x sub": "sub/edited",
        "git commit -m x -i sub": "staged sub/edited",
        "git add -u && git commit -m x": "staged sub/edited",
        "make && git add -A && git commit -m x": "staged sub/edited sub/new",
        "cd sub && git add n* && git commit -m x": "staged sub/new",
        "git -C sub add . && git commit -m x": "staged sub/edited sub/new",
        "git add -f ignored; git commit -m x": "ignored staged",
        "git commit -m x; git add sub": "staged",
        "git restore --staged staged && git commit -m x": "",
        "git reset && git add sub/new && git commit -m x": "sub/new",
        "git rm -f staged && git commit -m x": "",
        "sed -i /TODO/d staged && git commit -am x": "sub/edited",
        "git checkout -- sub && git commit -am x": "staged",
        "git stash && git commit -am x": "",
        "git commit --dry-run -a": "",
    }
    assert {line: judged(world, line) for line in carried} == carried


def test_a_push_carries_the_branch_that_it_names(world, origin):
    world.git("tag", "v1")
    world.git("switch", "-qc", "other")
    commit_todo(world, "other")
    world.git("switch", "-qc", "work", "main")
    commit_todo(world, "work")
    world.git("push", "-qu", "origin", "work")
    world.write("dirty", "TODO\n")
    carried = {
        "git push": "work",
        "git push origin other": "other",
        "git push origin HEAD:main": "work",
        "git switch other && git push": "other",
        "gh pr create --base other": "work",
        "git add . && git commit -m x && git push": "dirty work",
        "git rm work && git commit -m x && git push": "",
        "git revert HEAD && git push": "",
        "git push origin v1 :other": "",
        "git push --delete origin other": "",
    }
    assert {line: judged(world, line) for line in carried} == carried


@pytest.mark.parametrize("is_published", [False, True])
def test_the_base_is_the_nearest_branch_that_it_grew_from(world, origin, is_published):
    world.git("switch", "-qc", "1.x")
    commit_todo(world, "maintenance")
    world.git("switch", "-qc", "fix")
    commit_todo(world, "first")
    world.git("branch", "backup")
    commit_todo(world, "second")
    if is_published:
        world.git("push", "-q", "origin", "1.x", "fix", "fix:review")
        world.git("branch", "-D", "1.x")
    assert judged(world, "git push") == "first second"


def test_what_a_merge_brings_is_not_the_branchs(world, origin):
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
    assert judged(world, "git push") == "work"


def test_on_the_default_branch_the_base_is_the_upstream_or_is_said_to_be_missing(world, origin):
    commit_todo(world, "new")
    assert judged(world, "git push") == "new"
    world.git("remote", "remove", "origin")
    assert "no branch was found" in world.pitfalls("check", "--command", "git push").err


def test_base_judges_each_message_and_refuses_what_it_cannot_compare(world, origin):
    check = "--require-message", "^fix", "--catches", "wip", "--allows", "fix it"
    world.add("git.title", "Say fix.", *check, *BLOCKS)
    world.git("switch", "-qc", "work")
    for message in "wip", "fix it\n\nPitfalls-Skip: git.title", "later":
        world.commit(message)
    found = world.pitfalls("check", "--base", "main", "--json", code=1).json
    assert [each["commit"] for each in found["violations"]] == [world.git("rev-parse", "HEAD")]
    assert found["excused"] == [{"key": "git.title", "path": None, "line": None, "by": "trailer"}]
    for flags in ["--base", "nowhere"], ["--base", ""], ["--base", "main", "--range", "HEAD"]:
        world.pitfalls("check", *flags, code=2)


def test_an_annotation_of_a_range_stands_where_the_line_is_now(world, origin):
    commit_todo(world, "a")
    world.write("a", "one\ntwo\nTODO a\n")
    world.commit()
    printed = world.pitfalls("check", "--range", "origin/main..", "--format=github", code=1).out
    assert printed.startswith("::error file=a,line=3,")


def test_deleting_the_other_file_does_not_satisfy_also(world, origin):
    also = "--changing", "src/**", "--also", "old", "--catches", "src/a", "--allows", "old"
    world.add("a.news", "Tell of it.", *also, *BLOCKS)
    world.write("src/a", "")
    world.git("rm", "-q", "old")
    world.commit()
    world.pitfalls("check", "--base", "origin/main", code=1)
