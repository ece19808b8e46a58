import os
import sqlite3
import time
from contextlib import closing

import pytest

from tests.world import BLOCKS, NPM


def loaded(world, *args):
    found = world.pitfalls("precheck", *args, "--json").json
    return [e["key"] for name in ("constraints", "directives", "consider") for e in found[name]]


def facts(world, **rules):
    world.apply(*({"key": f"f.{k}", "type": "fact", "rule": rule} for k, rule in rules.items()))


def test_the_budget_is_spent_in_order_with_the_repo_first(world, pitfalls):
    world.apply(
        {"key": "a.fact", "type": "fact", "rule": "Invoices are built nightly."},
        {"key": "b.general", "repo": None, "rule": "Directive."},
        {"key": "c.own", "rule": "Directive."},
        {"key": "d.term", "terms": ["GMV"], "rule": "Sales less refunds."},
        {"key": "e.general", "repo": None, "level": "constraint", "rule": "Constraint."},
        {"key": "f.own", "level": "constraint", "rule": "Constraint."},
        {"key": "g.wish", "type": "request", "level": "directive", "rule": "GMV on invoices."},
    )
    told = pitfalls("precheck", "show gmv on invoices").out.splitlines()
    keys = [line.split()[1].rstrip(":") for line in told if line.startswith("- ")]
    assert keys == ["f.own", "e.general", "d.term", "c.own", "b.general", "a.fact"]


@pytest.mark.parametrize("budget", [1, 12, 40, 333, 2000])
def test_the_budget_is_never_exceeded_and_no_lesson_is_cut(world, pitfalls, budget):
    world.apply(*({"key": f"a.k{n}", "rule": f"第{n}条规则，不可省略。"} for n in range(500)))
    world.add("z.last", "The one constraint.", *BLOCKS)
    told = pitfalls("precheck", "--budget", budget).out
    found = pitfalls("precheck", "--budget", budget, "--json").json
    lines = [line for line in told.splitlines() if line.startswith("- ")]
    assert len(told.encode()) <= found["tokens"] * 4 <= budget * 4
    assert len(lines) + found["omitted"] == 501
    assert all(line.endswith(("。", ".")) for line in lines)
    if budget >= 40:
        assert "z.last" in lines[0]
        assert told.endswith(
            f"{found['omitted']} more did not fit the budget; see them: pitfalls list\n"
        )


def test_words_are_found_in_any_form_and_script(world):
    facts(
        world,
        zh="修改数据库迁移前先备份",
        other="提交信息使用中文",
        ja="本番環境へのデプロイは金曜日に行わない",
        ko="배포하기 전에 테스트를 실행한다",
        en="Retried webhooks are deduplicated by eventId.",
    )
    assert loaded(world, "数据库迁移") == ["f.zh"]
    assert loaded(world, "デプロイ") == ["f.ja"]
    assert loaded(world, "테스트") == ["f.ko"]
    assert loaded(world, "retrying a webhook event") == ["f.en"]
    assert loaded(world, "draw a purple unicorn for the user") == []
    assert world.keys("search", '"webhook* OR (NEAR') == ["f.en"]


def test_paths_load_a_lesson_only_when_a_file_is_in_play(world):
    world.add("db.backup", "Back up before a migration.", "--path", "db/**")
    assert loaded(world, "write a migration") == []
    assert loaded(world, "tidy up", "--file", "db/001.sql") == ["db.backup"]
    assert loaded(world, "look at db/001.sql") == ["db.backup"]


def test_notes_are_never_loaded_or_ranked(world, pitfalls):
    world.add("a.b", "Rule.", "--note", "zebra")
    assert world.keys("search", "zebra") == []
    assert "zebra" not in pitfalls("precheck", "--json").out


def test_the_cache_follows_the_files_and_may_be_spoiled(world, pitfalls):
    world.add("a.b", "Use cedar.", "--general")
    assert world.keys("search", "cedar") == ["a.b"]  # which fills the cache
    file = world.kb / "references/a.md"
    stat = file.stat()
    world.edit("a.md", "cedar", "birch")
    os.utime(file, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    before = world.lessons()
    assert world.keys("search", "birch") == ["a.b"]
    for cache in (world.kb / ".pitfalls/cache").iterdir():
        cache.write_bytes(b"not a database" * 100)
    assert "birch" in pitfalls("precheck").out
    assert world.lessons() == before


def test_a_search_outlives_a_cache_whose_index_is_spoiled(world):
    world.add("a.b", "Use cedar.", "--general")
    world.pitfalls("list")
    (cache,) = world.kb.glob(".pitfalls/cache/*general.db")
    with closing(sqlite3.connect(cache)) as db, db:
        db.execute("UPDATE words_data SET block = x'ffffffff' WHERE id > 10")
    assert world.keys("search", "cedar") == ["a.b"]
    assert not cache.exists()


def test_a_week_without_sync_is_one_line(team):
    world = team[1]
    assert "synced" not in world.pitfalls("precheck").out
    os.utime(world.kb / ".git/config", (old := time.time() - 8 * 86400, old))
    assert "Not synced for 8 days" in world.pitfalls("precheck").out
    world.pitfalls("sync")
    assert "synced" not in world.pitfalls("precheck").out


def test_a_path_may_be_given_in_full_or_with_brackets_in_its_name(world, pitfalls):
    file = world.write("app/[id]/page.tsx", "")
    for number, path in enumerate([file, "app/[id]/**"]):
        world.add(f"ui.k{number}", "Mind it.", "--path", path)
    assert len(pitfalls("precheck", "--file", file, "--json").json["directives"]) == 2
    assert not pitfalls("precheck", "--file", "app/i/page.tsx", "--json").json["directives"]


def test_load_overrides_the_level_and_add_asks_for_phrases(world, pitfalls):
    world.add(
        "deps.bun", "Use bun.", *NPM, *BLOCKS, "--load", "relevant", "--when", "add a library"
    )
    world.add("env.demo", "It is cedar.", "--type", "fact", "--load", "always")
    told = pitfalls("precheck").out
    assert "cedar" in told and "deps.bun" not in told
    told = pitfalls("precheck", "add a date library").out
    assert "deps.bun" in told and "add a library" not in told
    pitfalls("check", "--command", "npm i", code=1)
    assert "--when" in pitfalls("add", "env.port", "It is 81.", "--type", "fact").out
    assert "--when" not in pitfalls("add", "a.rule", "Always so.").out


def test_a_retired_lesson_is_named_when_it_comes_back_under_another_key(world, pitfalls):
    world.add("deps.pnpm", "Use pnpm instead of npm.")
    pitfalls("retire", "deps.pnpm", "--reason", "We moved to bun.")
    assert "retired: We moved to bun." in pitfalls("add", "a.b", "Use pnpm instead of npm.").out


def test_a_term_comes_with_what_it_was_mistaken_for(world, pitfalls):
    world.add("biz.gmv", "Orders paid.", "--term", "GMV", "--wrong", "Revenue\nafter refunds.")
    loaded = pitfalls("precheck", "chart the GMV").out
    assert "- biz.gmv (GMV): Orders paid. Mistaken for: Revenue after refunds.\n" in loaded
