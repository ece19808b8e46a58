"""Which lessons `precheck` loads before a task, and which `search` finds."""

import os
import sqlite3
import time
from contextlib import closing

import pytest

from tests.world import BLOCKS, NPM

BYTES_PER_TOKEN = 4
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


@pytest.fixture(scope="module")
def crowded_world(template, tmp_path_factory):
    """A world with 500 directives and one constraint. Tests share it, so they must only read."""
    world = template.copy_to(tmp_path_factory.mktemp("crowded"))
    directives = [
        {"key": f"a.k{number}", "rule": f"第{number}条规则，不可省略。"} for number in range(500)
    ]
    world.apply(*directives)
    world.add("z.last", "The one constraint.", *BLOCKS)
    return world


@pytest.mark.parametrize("budget", [1, 12, 40, 333, 2000])
def test_the_budget_is_never_exceeded_and_no_lesson_is_cut(crowded_world, budget):
    briefing = crowded_world.pitfalls("precheck", "--budget", budget).out
    summary = crowded_world.pitfalls("precheck", "--budget", budget, "--json").json

    assert summary["tokens"] <= budget
    assert len(briefing.encode()) <= summary["tokens"] * BYTES_PER_TOKEN

    lines = find_lesson_lines(briefing)
    assert len(lines) + summary["omitted"] == 501
    for line in lines:
        assert line.endswith(("。", "."))

    # A smaller budget has no room for both the constraint and the closing line.
    if budget >= 40:
        assert "z.last" in lines[0]
        closing_line = (
            f"{summary['omitted']} more did not fit the budget; see them: pitfalls list\n"
        )
        assert briefing.endswith(closing_line)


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

    briefing = pitfalls("precheck").out
    assert "cedar" in briefing
    assert "deps.bun" not in briefing

    briefing = pitfalls("precheck", "add a date library").out
    assert "deps.bun" in briefing
    assert "add a library" not in briefing

    pitfalls("check", "--command", "npm i", code=1)


def test_add_suggests_when_phrases_only_for_a_lesson_that_loads_by_relevance(pitfalls):
    assert "--when" in pitfalls("add", "env.port", "It is 81.", "--type", "fact").out
    assert "--when" not in pitfalls("add", "a.rule", "Always so.").out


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
