"""What `add` and `update` do and say when a lesson has a check."""

from tests.world import BLOCKS, NPM, TOKEN

EVAL = "--forbid-code", "eval($$$)", "--lang", "python", "--catches", "eval(a)", "--allows", "a"


def test_a_dry_run_quotes_what_a_check_finds_in_history_but_check_does_not(world, pitfalls):
    world.commit()
    world.write("a.py", f"eval('{TOKEN}')\n# eval(a)\n")
    world.commit()

    dry_run = pitfalls("add", "py.eval", "No eval.", *EVAL, "--dry-run").out
    assert "1 time, in 1 of the last 2 commits" in dry_run
    assert "a.py:1: eval('[secret]')" in dry_run
    assert not world.keys()

    # Commits do not record commands, so a command check cannot be tried on them.
    assert "not replayed" in pitfalls("add", "a.b", "B.", *NPM, "--dry-run").out

    world.add("py.eval", "No eval.", *EVAL)
    world.add("a.text", "No a.", "--forbid-text", "a", "--catches", "a", "--allows", "b")
    report = pitfalls("check", "--key", "py.eval", "--range", "HEAD").out
    assert "a.py:1" in report
    assert "secret" not in report
    assert "a.text" not in report


def test_a_dry_run_shows_the_spaces_at_the_ends_of_a_regex(pitfalls):
    check = "--require-message", r"^SHOP-\d+: ", "--catches", "Pay", "--allows", "SHOP-1: Pay"

    dry_run = pitfalls("add", "git.ticket", "Name the ticket.", *check, "--dry-run").out

    assert dry_run.count(r"'^SHOP-\d+: '") == 2


def test_update_says_whether_a_check_was_replaced_or_added(world, pitfalls):
    world.add("a.b", "B.", *EVAL)

    output = pitfalls("update", "a.b", *NPM).out
    assert "one check is now this: forbid command: npm. It warns, and passed its 2" in output

    output = pitfalls("update", "a.b", "--add-check", *EVAL).out
    assert "The added check warns, and passed its 2 examples." in output

    output = pitfalls("update", "a.b", "--why", "So.").out
    assert "check" not in output


def test_update_changes_part_of_a_check_only_if_the_lesson_has_just_one(world, pitfalls):
    world.add("a.b", "B.", *EVAL)
    pitfalls("update", "a.b", "--add-check", *NPM)
    lesson = world.show("a.b")
    assert [check["kind"] for check in lesson["checks"]] == ["code", "command"]
    assert lesson["check"] == lesson["checks"][0]

    assert "--add-check" in pitfalls("update", "a.b", "--unless", "x", code=2).err

    # With the first check removed, it is clear which one is meant.
    world.apply({"op": "update", "key": "a.b", "checks": lesson["checks"][1:]})
    pitfalls("update", "a.b", "--unless", "x")
    assert "Loosened" not in pitfalls("update", "a.b", "--unset", "unless", "--dry-run").out
    assert "differs" in pitfalls("add", "a.b", "--matching", "npm", code=2).err


def test_a_misplaced_condition_is_a_warning_and_an_unknown_one_turns_the_check_off(world, pitfalls):
    world.add("deps.bun", "Use bun.", *NPM, "--unless", "x", *BLOCKS)

    world.edit("repos/shop/corrections.md", "**Unless:**", "**Inside:**")
    assert "never-fires" in pitfalls("lint").out

    world.edit("repos/shop/corrections.md", "**Inside:**", "**On Fridays:**")
    assert "this check is off" in pitfalls("check", "--command", "npm i").err

    # Saving the lesson again keeps the unknown condition.
    world.add("deps.bun")
    assert b"  - **On Fridays:** `x`" in world.lessons()["references/repos/shop/corrections.md"]


def test_a_write_warns_of_an_earlier_pin_and_propose_raises_it(team):
    world, _ = team
    first_release = "3ee14c9"
    url = "git+https://example.com/team-pitfalls"
    world.write("scripts/requirements.txt", f"{url}@{first_release}\n", world.kb)
    world.commit(cwd=world.kb)
    world.kb_git("push", "-q")

    assert "raises the pin" in world.pitfalls("add", "py.eval", "No eval.", *EVAL).err

    branch = world.pitfalls("propose", "--json").json["branch"]
    proposed_pin = world.kb_git("show", f"origin/{branch}:scripts/requirements.txt")
    assert proposed_pin.startswith(f"{url}@")
    assert first_release not in proposed_pin
