"""Lessons that end, lose their subject, contradict one another, or are left out of a commit."""

import os
import time

import pytest

from team_pitfalls.agents.hook.gate.gate import load_gate, save_gate
from team_pitfalls.knowledge.writer.loosening import is_looser
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.state.freshness import make_cache_key_for_files
from tests.agents.hook.events import Client
from tests.team.company import open_project
from tests.world import BLOCKS, NPM


@pytest.fixture
def shop(world):
    """A project with lessons of its own."""
    shop = open_project(world, "shop")
    shop.pitfalls("init", "--no-hooks")
    shop.commit()
    return shop


def test_a_lesson_that_has_ended_is_neither_loaded_nor_enforced_nor_a_shadow(shop):
    shop.add("deps.npm", "The general rule.", "--general")
    shop.add("deps.npm", "No npm for now.", "--repo=shop", *NPM, *BLOCKS, "--until", "2999-6-1")
    shop.add("ui.frozen", "Leave the UI.", "--until", "2999-06-01")
    agent = Client(shop, "claude")
    assert "deps.npm (until 2999-06-01): No npm" in agent.start()
    assert agent.shell("npm i").block

    shop.edit("repos/shop/corrections.md", "2999-06-01", "2020-06-01")

    assert not agent.shell("npm i").block
    told = agent.prompt("go on").context
    assert "The general rule." in told
    assert "No longer in force: ui.frozen" in told
    assert "ui.frozen" not in shop.pitfalls("precheck").out
    attention = shop.pitfalls("status", "--json").json["attention"]
    assert [finding["kind"] for finding in attention] == ["expired", "expired"]
    assert "expired after 2020-06-01" in shop.pitfalls("add", "ui.frozen").out
    shop.pitfalls("lint")


def test_the_gate_is_rebuilt_after_a_lessons_last_day(tmp_path):
    kbs = {"team": str(tmp_path)}
    saved = {"cues": {}, "sources": [], "cache_key": make_cache_key_for_files([])}
    today = time.strftime("%Y-%m-%d", time.gmtime(time.time() + 60))
    for last_day, is_valid in (today, True), ("2020-06-01", False):
        save_gate(kbs, None, None, saved | {"last_day": last_day})

        assert bool(load_gate(kbs, None, None)) == is_valid


@pytest.mark.parametrize(
    ("day", "cause"),
    [("June", "not a date"), ("2999-02-30", "not a date"), ("2020-06-01", "has passed")],
)
def test_a_bad_last_day_is_refused(pitfalls, day, cause):
    assert cause in pitfalls("add", "a.b", "Rule.", "--until", day, code=2).err


@pytest.mark.parametrize(
    ("old", "new", "loosens"),
    [
        (None, "2999-01-01", True),
        ("2999-02-01", "2999-01-01", True),
        ("2999-01-01", "2999-02-01", False),
        ("2999-01-01", None, False),
    ],
)
def test_adding_or_shortening_a_last_day_loosens(old, new, loosens):
    lesson = Lesson("a.b", None, "Rule.", level="constraint")

    assert is_looser(lesson._replace(until=new), lesson._replace(until=old)) == loosens


def test_a_lesson_whose_file_is_lost_is_marked_wherever_it_is_shown_until_that_is_back(shop):
    script = shop.write("tools/deps.sh", "")
    shop.add("deps.npm", "Install with tools/deps.sh.", *NPM, *BLOCKS)
    shop.add("db.future", "As in Node.js, see docs/later.md.", "--path", "db/**")
    shop.commit()
    agent = Client(shop, "claude")
    assert "Stale" not in agent.start() + agent.edited("db/001.sql")

    script.unlink()
    shop.commit()

    warning = "[Stale: tools/deps.sh does not exist."
    assert warning in Client(shop, "claude", "two").start()
    assert warning in agent.shell("npm i").block
    assert warning in shop.pitfalls("show", "deps.npm").out
    assert warning in shop.pitfalls("precheck", "--json").json["constraints"][0]["stale"]
    assert shop.pitfalls("list").out.count("[stale]") == 1

    shop.git("revert", "--no-edit", "HEAD")
    assert "Stale" not in shop.pitfalls("precheck").out


def test_a_lesson_whose_target_is_renamed_is_marked_with_the_new_name(shop):
    shop.write("Makefile", "check:\n\ttrue\n")
    shop.add("ci.check", "Run `make check` first.")
    shop.commit()
    assert "Stale" not in shop.pitfalls("precheck").out

    shop.write("Makefile", "verify:\n\ttrue\n")

    assert "the make target check is now verify" in shop.pitfalls("precheck").out


def test_an_old_handoff_shows_its_age_even_in_a_fresh_checkout(shop):
    file = shop.write("SESSION-HANDOFF.md", "Next, remove the old parser.\n")
    assert "days old" not in shop.pitfalls("precheck").out
    os.utime(file, (time.time() - 10.5 * 86400,) * 2)
    assert "10 days old" in shop.pitfalls("precheck").out

    file.touch()
    shop.git("add", "-f", file)
    shop.commit(env={"GIT_AUTHOR_DATE": f"{int(time.time() - 400.5 * 86400)} +0000"})

    assert "400 days old" in shop.pitfalls("precheck").out


def test_add_lists_the_nearest_lessons_and_recommends_nothing(world, pitfalls):
    world.add("style.indent", "Indent Python files with tabs.")
    world.add("db.backup", "Back up before a migration.")

    told = pitfalls("add", "py.indent", "缩进用四个空格。").out

    assert "- style.indent: Indent Python files with tabs." in told
    assert "db.backup" not in told
    assert "retire py.indent --into KEY" in told
    assert "Yours replaces one" in told
    assert "do nothing" in told


def test_a_term_has_one_meaning_in_a_layer(world, pitfalls):
    world.add("biz.active", "Called a tool.", "--term", "active org")
    second = {"key": "biz.engaged", "rule": "Logged in.", "terms": ["Active  Org"]}

    assert "pitfalls update biz.active --rule 'Logged in.'" in world.apply(second, code=2).err

    world.apply(second | {"repo": None, "key": "biz.general"})
    world.apply(second, {"op": "retire", "key": "biz.active", "reason": "Redefined."})
    pitfalls("update", "biz.active", "--restore", code=2)


def test_a_term_that_is_stored_twice_is_a_warning_and_can_still_be_edited(world, pitfalls):
    world.add("biz.one", "First.", "--term", "GMV")
    world.add("biz.two", "Second.", "--term", "other")
    world.edit("repos/shop/glossary.md", "`other`", "`gmv`")

    assert "biz.two and biz.one both define gmv" in pitfalls("lint").out
    pitfalls("update", "biz.two", "--rule", "Reworded.")


def test_a_fact_is_never_mistaken_for_its_own_truth(world, pitfalls):
    world.add("api.rate", "It is 60.", "--type=fact", "--wrong", "it is 100")
    pitfalls("update", "api.rate", "--wrong", "It is 60!", code=2)
    assert "--unset wrong" in pitfalls("update", "api.rate", "--rule", "A hundred.").out

    pitfalls("update", "api.rate", "--rule", "It is 100.")

    assert world.show("api.rate")["wrong"] is None


def test_a_commit_that_leaves_out_a_recorded_lesson_is_told_so_once(shop):
    agent = Client(shop, "claude")
    agent.start()
    shop.add("other.persons", "Not this conversation's.")
    time.sleep(0.05)
    agent.run("pitfalls add db.backup 'Back up first.'")
    shop.write("a.py", "")

    told = agent.run("git add a.py && git commit -qm Work").context

    assert "You recorded db.backup, but no commit has that" in told
    assert "You recorded" not in agent.run("git commit --allow-empty -qm More").context


def test_a_commit_that_has_the_recorded_lesson_is_told_nothing(shop):
    agent = Client(shop, "claude")
    agent.start()
    agent.run("pitfalls add db.backup 'Back up first.'")

    assert "You recorded" not in agent.run("git add -A && git commit -qm Work").context


@pytest.mark.parametrize("has_driver", [True, False])
@pytest.mark.parametrize(
    ("flags", "rule"),
    [
        ("--keep yours", "Ours."),
        ("--keep theirs", "Theirs."),
        ("--rule Theirs.", "Theirs."),
        ("--rule Both.", "Both."),
    ],
)
def test_an_agent_settles_each_conflict_by_a_command_and_loses_no_sighting(
    shop, has_driver, flags, rule
):
    shop.add("db.counted", "Rule.")
    shop.commit()
    for branch, words in ("theirs", "Theirs."), ("ours", "Ours."):
        shop.git("switch", "-qc", branch, "main")
        for key in "db.one", "db.two":
            shop.add(key, words)
        shop.add("db.counted")
        shop.commit()
    if not has_driver:
        shop.git("config", "--remove-section", "merge.pitfalls")
    shop.git("merge", "theirs", code=1)
    agent = Client(shop, "claude")
    assert "pitfalls update db.one --keep yours" in shop.pitfalls("lint", "--fix", code=1).out

    agent.run(f"pitfalls update db.one {flags}")
    agent.run("pitfalls retire db.two --reason Gone.")
    agent.run("pitfalls lint && git add .lessons && git commit -q --no-edit")

    assert shop.show("db.one")["rule"] == rule
    assert [shop.show(key)["count"] for key in ("db.counted", "db.one", "db.two")] == [3, 2, 2]


def test_reflect_reads_a_glossary_and_the_clients_memory(shop):
    shop.write("docs/GLOSSARY.md", "| stock hold | Stock for an unpaid order |\n")
    shop.write("src/context.md", "NOT-A-GLOSSARY\n")
    folder = "".join(letter if letter.isalnum() else "-" for letter in str(shop.project))
    shop.write(f".claude/projects/{folder}/memory/deploys.md", "Deploy on Mondays.\n", shop.home)
    shop.write(".claude/projects/-other/memory/MEMORY.md", "OTHER-PROJECT\n", shop.home)

    brief = shop.pitfalls("reflect").out

    assert "Stock for an unpaid order" in brief
    assert '"terms"' in brief
    assert "Deploy on Mondays." in brief
    assert "OTHER-PROJECT" not in brief
    assert "NOT-A-GLOSSARY" not in brief
