"""Checks that look at a whole branch or at history, on real repositories."""

import pytest

from tests.world import BLOCKS, NPM, TOKEN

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


def test_a_dry_run_replays_history_and_only_it_quotes_a_line(world):
    world.commit()
    world.write("a.py", f"eval('{TOKEN}')\n# eval(a)\n")
    world.commit()
    said = world.pitfalls("add", "py.eval", "No eval.", *EVAL, "--dry-run").out
    assert "1 time, in 1 of the last 2 commits" in said and "a.py:1: eval('[secret]')" in said
    assert not world.keys()
    assert "not replayed" in world.pitfalls("add", "a.b", "B.", *NPM, "--dry-run").out
    world.add("py.eval", "No eval.", *EVAL)
    world.add("a.text", "No a.", "--forbid-text", "a", "--catches", "a", "--allows", "b")
    said = world.pitfalls("check", "--key", "py.eval", "--range", "HEAD").out
    assert "a.py:1" in said and "secret" not in said and "a.text" not in said


def test_a_dry_run_shows_the_spaces_at_the_ends_of_a_regex(world):
    check = "--require-message", r"^SHOP-\d+: ", "--catches", "Pay", "--allows", "SHOP-1: Pay"
    said = world.pitfalls("add", "git.ticket", "Name the ticket.", *check, "--dry-run").out
    assert said.count(r"'^SHOP-\d+: '") == 2


def test_update_says_whether_a_check_was_replaced_or_added(world):
    world.add("a.b", "B.", *EVAL)
    said = world.pitfalls("update", "a.b", *NPM).out
    assert "one check is now this: forbid command: npm. It warns, and passed its 2" in said
    said = world.pitfalls("update", "a.b", "--add-check", *EVAL).out
    assert "The added check warns, and passed its 2 examples." in said
    assert "check" not in world.pitfalls("update", "a.b", "--why", "So.").out


def test_update_cannot_tell_which_of_several_checks_is_meant(world):
    world.add("a.b", "B.", *EVAL)
    world.pitfalls("update", "a.b", "--add-check", *NPM)
    shown = world.show("a.b")
    assert [check["kind"] for check in shown["checks"]] == ["code", "command"]
    assert shown["check"] == shown["checks"][0]
    assert "--add-check" in world.pitfalls("update", "a.b", "--unless", "x", code=2).err
    world.apply({"op": "update", "key": "a.b", "checks": shown["checks"][1:]})
    world.pitfalls("update", "a.b", "--unless", "x")
    assert "Loosened" not in world.pitfalls("update", "a.b", "--unset", "unless", "--dry-run").out
    assert "differs" in world.pitfalls("add", "a.b", "--matching", "npm", code=2).err


def test_a_check_with_an_unknown_part_is_off_and_kept_and_an_idle_one_is_a_warning(world):
    world.add("deps.bun", "Use bun.", *NPM, "--unless", "x", *BLOCKS)
    world.edit("repos/shop/corrections.md", "**Unless:**", "**Inside:**")
    assert "never-fires" in world.pitfalls("lint").out
    world.edit("repos/shop/corrections.md", "**Inside:**", "**On Fridays:**")
    assert "this check is off" in world.pitfalls("check", "--command", "npm i").err
    world.add("deps.bun")
    assert b"  - **On Fridays:** `x`" in b"".join(world.lessons().values())


def test_the_starter_lessons_have_no_sightings_and_leave_a_teams_own_alone(world):
    world.add("git.force-push", "Our own words.", "--general")
    world.pitfalls("apply", "--starter")
    world.pitfalls("lint")
    lessons = world.pitfalls("list", "--json").json["entries"]
    assert len(lessons) == 15 and sum(each["count"] for each in lessons) == 1
    assert world.show("git.force-push")["rule"] == "Our own words."
    world.pitfalls("init", world.root / "new", "--starter")
    assert len(world.keys("list", "--kb", world.root / "new")) == 15


def test_a_pin_of_the_first_release_warns_and_propose_raises_it(team):
    world, _ = team
    pin = "git+https://example.com/team-pitfalls@3ee14c9\n"
    world.write("scripts/requirements.txt", pin, world.kb)
    world.commit(cwd=world.kb)
    world.kb_git("push", "-q")
    assert "pin" not in world.pitfalls("add", "a.plain", "Plain.", *NPM).err
    assert "raises the pin" in world.pitfalls("add", "py.eval", "No eval.", *EVAL).err
    branch = world.pitfalls("propose", "--json").json["branch"]
    raised = world.kb_git("show", f"origin/{branch}:scripts/requirements.txt")
    assert raised.startswith("git+https://example.com/team-pitfalls@") and "3ee14c9" not in raised
