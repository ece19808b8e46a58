import json

from tests.world import BLOCKS, NPM


def test_a_lesson_stays_in_its_repo_and_the_output_says_where(world, pitfalls):
    said = pitfalls("add", "Deps.Use_Bun", "Use  bun,\nnot npm.").out
    assert said == "Created deps.use-bun in repo shop (references/repos/shop/corrections.md)\n"
    assert "Use bun, not npm." in pitfalls("precheck").out
    assert "bun" not in pitfalls("precheck", cwd=world.repo("other")).out


def test_one_key_is_one_lesson(world, pitfalls):
    world.add("deps.bun", "Install packages with bun, never with npm.")
    assert world.add("deps.bun", "--why", "It is faster.")["result"] == "seen"
    refused = pitfalls("add", "deps.bun", "Prefer bun.", code=2)
    assert refused.out == ""
    assert all(
        part in refused.err for part in ("never with npm", "add deps.bun", "update deps.bun")
    )
    assert world.add("deps.bun", "--note", "Prefer bun.")["count"] == 3
    assert world.show("deps.bun")["why"] == "It is faster."
    near = world.add("deps.no-npm", "Packages are installed with bun and not npm.")
    assert near["similar"] == ["deps.bun"]


def test_one_word_in_common_makes_no_look_alike(world):
    world.add("git.force-push", "Never force-push.")
    assert world.add("git.check", "Never push unless make check has passed.")["similar"] == []
    assert world.add("git.force", "Do not force a push.")["similar"] == ["git.force-push"]


def test_a_check_that_no_hook_runs_says_so(pitfalls):
    assert "pitfalls install" in pitfalls("add", "deps.bun", "Use bun.", *NPM).err
    pitfalls("install", "git")
    assert not pitfalls("update", "deps.bun", *NPM, *BLOCKS).err


def test_a_new_key_leaves_an_old_count_alone(world):
    world.apply({"key": "a.old", "rule": "Old."}, *[{"key": "a.old"}] * 12)
    assert world.add("a.new", "Something unrelated.")["similar"] == []
    assert (world.show("a.old")["count"], world.show("a.new")["rule"]) == (
        13,
        "Something unrelated.",
    )


def test_an_update_leaves_the_old_wording_nowhere(world, pitfalls):
    world.add("env.demo", "The demo environment is cedar.", "--type", "fact")
    assert "cedar" in pitfalls("precheck", "deploy to the demo environment").out
    pitfalls("update", "env.demo", "--rule", "The demo environment is birch.")
    told = pitfalls("precheck", "is the demo environment cedar?").out
    assert "birch" in told
    assert "cedar" not in told + str(world.lessons())


def test_a_shadow_is_made_only_on_purpose_and_retiring_lifts_it(world, pitfalls):
    world.add("deps.pm", "Use bun.", "--general")
    assert world.add("deps.pm")["repo"] is None
    assert "--repo shop" in pitfalls("add", "deps.pm", "Use npm.", code=2).err
    assert "--general" in pitfalls("update", "deps.pm", "--rule", "Use npm.", code=2).err
    assert "shadows" in pitfalls("add", "deps.pm", "Use npm.", "--repo", "shop").out
    assert world.show("deps.pm")["rule"] == "Use npm."
    pitfalls("retire", "deps.pm", "--reason", "Migrated.")
    assert world.show("deps.pm")["rule"] == "Use bun."


def test_retire_restore_merge_and_delete(world, pitfalls):
    world.apply({"key": "a.one", "rule": "One."}, {"key": "a.two", "rule": "Two."})
    pitfalls("retire", "a.one", "--reason", "Obsolete now.")
    assert world.keys() == ["a.two"]
    assert "Obsolete now." in pitfalls("add", "a.one", code=2).err
    pitfalls("update", "a.one", "--restore")
    pitfalls("retire", "a.one", "--into", "a.two")
    added = world.add("a.one")
    assert (added["key"], added["count"]) == ("a.two", 3)
    for key in "a.one", "a.two":
        pitfalls("retire", key, "--delete")
    assert list(world.lessons()) == ["references/INDEX.md"]
    pitfalls("lint")


def test_a_new_type_moves_the_lesson_and_unset_clears_a_field(world, pitfalls):
    world.add("biz.gmv", "Sales less refunds.", "--term", "GMV", "--why", "Finance says so.")
    assert b"biz.gmv" in world.lessons()["references/repos/shop/glossary.md"]
    pitfalls("update", "biz.gmv", "--type", "rule", "--unset", "why")
    assert "references/repos/shop/glossary.md" not in world.lessons()
    assert world.show("biz.gmv")["why"] is None
    pitfalls("lint")


def test_a_dated_plan_applies_once_and_a_dry_run_never(world, pitfalls):
    line = {"key": "a.b", "rule": "Rule.", "at": "2026-01-02T03:04:05+08:00", "task": "t"}
    plan = world.write("plan.jsonl", f"\ufeff{json.dumps(line)}\r\n")
    assert "| added | `a.b` |" in pitfalls("apply", plan, "--dry-run").out
    assert world.keys() == []
    for _ in range(2):
        pitfalls("apply", plan)
    assert world.show("a.b")["seen"] == [{"at": "2026-01-01T19:04:05Z", "task": "t", "note": None}]


def test_review_accepts_only_what_was_really_written(world, pitfalls):
    world.apply({"key": "a.old", "rule": "Old.", "at": "2020-01-01"})
    assert "last hour" in pitfalls("review", "--recorded", "a.old", code=2).err
    pitfalls("update", "a.old", "--rule", "New.")
    world.add("a.new", "New.")
    assert "a.old, a.new" in pitfalls("review", "--recorded", "a.old", "--recorded", "a.new").out
    assert "nothing recorded: Routine." in pitfalls("review", "--nothing", "Routine.").out
