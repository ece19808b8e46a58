"""Which lessons `precheck` loads before a task, and which `search` finds."""

import os
import sqlite3
import time
from contextlib import closing

import pytest

from tests.world import BLOCKS, NPM

SECONDS_PER_DAY = 86400


def list_loaded_keys(world, *args):
    """Run `precheck`, and return the keys of the lessons that it loads."""
    briefing = world.pitfalls("precheck", *args, "--json").json
    lessons = briefing["constraints"] + briefing["directives"] + briefing["consider"]
    return [lesson["key"] for lesson in lessons]


def find_lesson_lines(briefing):
    return [line for line in briefing.splitlines() if line.startswith("- ")]


def test_lessons_load_by_importance_and_the_repos_before_the_general_ones(world, pitfalls):
    world.apply(
        {"key": "a.fact", "type": "fact", "rule": "Invoices are built nightly."},
        {"key": "b.general", "repo": None, "rule": "Directive."},
        {"key": "c.own", "rule": "Directive."},
        {"key": "d.term", "terms": ["GMV"], "rule": "Sales less refunds."},
        {"key": "e.general", "repo": None, "level": "constraint", "rule": "Constraint."},
        {"key": "f.own", "level": "constraint", "rule": "Constraint."},
        {"key": "g.wish", "type": "request", "level": "directive", "rule": "GMV on invoices."},
    )

    briefing = pitfalls("precheck", "show gmv on invoices").out

    # A lesson's line is "- KEY: RULE", or "- KEY (TERM): RULE".
    keys = [line.split()[1].rstrip(":") for line in find_lesson_lines(briefing)]
    assert keys == ["f.own", "e.general", "d.term", "c.own", "b.general", "a.fact"]


def test_words_are_found_in_any_inflection_and_writing_system(world):
    facts = {
        "f.zh": "修改数据库迁移前先备份",
        "f.other": "提交信息使用中文",
        "f.ja": "本番環境へのデプロイは金曜日に行わない",
        "f.ko": "배포하기 전에 테스트를 실행한다",
        "f.en": "Retried webhooks are deduplicated by eventId.",
    }
    lessons = [{"key": key, "type": "fact", "rule": rule} for key, rule in facts.items()]
    world.apply(*lessons)

    assert list_loaded_keys(world, "数据库迁移") == ["f.zh"]
    assert list_loaded_keys(world, "デプロイ") == ["f.ja"]
    assert list_loaded_keys(world, "테스트") == ["f.ko"]
    assert list_loaded_keys(world, "retrying a webhook event") == ["f.en"]
    assert list_loaded_keys(world, "draw a purple unicorn for the user") == []
    # The operators of SQLite's full-text search are plain text in a query.
    assert world.keys("search", '"webhook* OR (NEAR') == ["f.en"]


def test_a_lesson_with_paths_loads_only_when_a_matching_file_is_named(world):
    world.add("db.backup", "Back up before a migration.", "--path", "db/**")

    assert list_loaded_keys(world, "write a migration") == []
    assert list_loaded_keys(world, "tidy up", "--file", "db/001.sql") == ["db.backup"]
    assert list_loaded_keys(world, "look at db/001.sql") == ["db.backup"]


def test_the_note_of_a_sighting_is_neither_searched_nor_loaded(world, pitfalls):
    world.add("a.b", "Rule.", "--note", "zebra")

    assert world.keys("search", "zebra") == []
    assert "zebra" not in pitfalls("precheck", "--json").out


def test_a_stale_or_corrupt_cache_gives_way_to_the_files(world, pitfalls):
    world.add("a.b", "Use cedar.", "--general")
    assert world.keys("search", "cedar") == ["a.b"]  # This fills the cache.

    # The edit changes neither the file's size nor its modification time.
    file = world.kb / "references/a.md"
    old_stat = file.stat()
    world.edit("a.md", "cedar", "birch")
    os.utime(file, ns=(old_stat.st_atime_ns, old_stat.st_mtime_ns))
    edited_lessons = world.lessons()
    assert world.keys("search", "birch") == ["a.b"]

    for cache_file in (world.kb / ".pitfalls/cache").iterdir():
        cache_file.write_bytes(b"not a database" * 100)
    assert "birch" in pitfalls("precheck").out
    assert world.lessons() == edited_lessons


def test_search_still_answers_when_the_caches_index_is_corrupt_and_deletes_that_cache(world):
    world.add("a.b", "Use cedar.", "--general")
    world.pitfalls("list")  # This fills the cache.
    (cache_file,) = world.kb.glob(".pitfalls/cache/*general.db")
    with closing(sqlite3.connect(cache_file)) as database:
        # The rows up to 10 describe the index and are left whole, so that the cache still opens.
        database.execute("UPDATE words_data SET block = x'ffffffff' WHERE id > 10")
        database.commit()

    assert world.keys("search", "cedar") == ["a.b"]
    assert not cache_file.exists()


def test_precheck_reminds_of_sync_after_a_week_without_one(team):
    _, clone = team
    assert "synced" not in clone.pitfalls("precheck").out

    # A clone that has never fetched counts from the time of its config file.
    eight_days_ago = time.time() - 8 * SECONDS_PER_DAY
    os.utime(clone.kb / ".git/config", (eight_days_ago, eight_days_ago))
    assert "Not synced for 8 days" in clone.pitfalls("precheck").out

    clone.pitfalls("sync")
    assert "synced" not in clone.pitfalls("precheck").out


def test_a_lessons_path_may_be_absolute_and_its_brackets_are_literal(world, pitfalls):
    file = world.write("app/[id]/page.tsx", "")
    world.add("ui.k0", "Mind it.", "--path", file)
    world.add("ui.k1", "Mind it.", "--path", "app/[id]/**")

    briefing = pitfalls("precheck", "--file", file, "--json").json
    assert len(briefing["directives"]) == 2

    # As a character class, `[id]` would match this folder.
    briefing = pitfalls("precheck", "--file", "app/i/page.tsx", "--json").json
    assert not briefing["directives"]


def test_the_load_field_overrides_when_a_lesson_loads_but_not_its_check(world, pitfalls):
    only_when_relevant = "--load", "relevant", "--when", "add a library"
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS, *only_when_relevant)
    world.add("env.demo", "It is cedar.", "--type", "fact", "--load", "always")

    assert list_loaded_keys(world) == ["env.demo"]
    assert list_loaded_keys(world, "add a date library") == ["deps.bun", "env.demo"]

    pitfalls("check", "--command", "npm i", code=1)


def test_adding_a_retired_rule_under_a_new_key_shows_why_it_was_retired(world, pitfalls):
    world.add("deps.pnpm", "Use pnpm instead of npm.")
    pitfalls("retire", "deps.pnpm", "--reason", "We moved to bun.")

    result = pitfalls("add", "a.b", "Use pnpm instead of npm.")

    assert "retired: We moved to bun." in result.out


def test_a_term_is_loaded_with_what_it_was_mistaken_for(world, pitfalls):
    world.add("biz.gmv", "Orders paid.", "--term", "GMV", "--wrong", "Revenue\nafter refunds.")

    briefing = pitfalls("precheck", "chart the GMV").out

    assert "- biz.gmv (GMV): Orders paid. Mistaken for: Revenue after refunds.\n" in briefing


def test_where_both_layers_have_a_key_only_the_repos_lesson_is_shown(world):
    world.add("deps.install", "Install with npm.", "--general", "--level=constraint")
    world.add("deps.install", "Install with pnpm.", "--repo=shop")

    briefing = world.pitfalls("precheck", "install a package").out

    assert "with pnpm" in briefing
    assert "with npm" not in briefing


def test_a_lesson_that_is_not_loaded_is_in_the_index_and_none_applies_only_with_no_lesson(world):
    assert "none applies" in world.pitfalls("precheck").out
    world.add("db.replica-lag", "Reads from the replica may lag by a minute.", "--type", "fact")

    text = world.pitfalls("precheck", "draw a unicorn").out
    summary = world.pitfalls("precheck", "draw a unicorn", "--json").json

    assert "none applies" not in text
    assert text.endswith(
        "pitfalls show KEY KEY\n- db.replica-lag: Reads from the replica may lag by…\n"
    )
    assert summary["index"] == [{"key": "db.replica-lag", "repo": "shop", "level": "consider"}]
    assert summary["omitted"] == 0


@pytest.mark.parametrize(
    ("glob", "task", "is_loaded"),
    [
        ("packages/api/**", "plan a refund in packages/api/", True),
        ("packages/api/**", "plan a refund in `packages/api`.", True),
        ("packages/api/**/*.py", "plan a refund in @packages/api", True),
        ("packages/api/", "看一下packages/api里的退款", True),
        ("packages/api/**", "look at packages\\api\\a.py", True),
        ("文档/**", "update 文档/说明.md", True),
        ("packages/api/**", "tidy up packages/", False),
        ("packages/api/**", "tidy up packages/api-docs/", False),
        ("*.py", "plan a refund in packages/api/", False),
    ],
)
def test_a_task_may_name_a_lessons_file_or_folder(world, glob, task, is_loaded):
    world.write("packages/api/a.py", "")
    world.add("api.cents", "Hold amounts as integer cents.", "--path", glob)

    assert bool(list_loaded_keys(world, task)) == is_loaded


def test_show_prints_several_lessons_and_then_refuses_a_wrong_key(world, pitfalls):
    world.add("db.one", "First.")
    world.add("db.two", "Second.")

    result = pitfalls("show", "db.one", "db.thre", "db.two", code=2)

    assert "First." in result.out
    assert "Second." in result.out
    assert "no lesson db.thre" in result.err
    assert world.keys("show", "db.two", "db.one") == ["db.two", "db.one"]
    assert pitfalls("show", "db.one", "--json").json["rule"] == "First."


def test_list_prints_one_area(world):
    world.apply(*({"key": key, "rule": "Rule."} for key in ["db.one", "db.two.b", "dbt.three"]))

    assert world.keys("list", "--area", "DB") == ["db.one", "db.two.b"]
    assert "No lesson is in the area 'ui'" in world.pitfalls("list", "--area", "ui").err
