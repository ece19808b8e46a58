"""Saving a lesson that has a check."""

from tests.world import BLOCKS, NPM, TOKEN

EVAL = "--forbid-code", "eval($$$)", "--lang", "python", "--catches", "eval(a)", "--allows", "a"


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
