import json
import os
import re
import shutil
import sys
import time

import pytest

from tests.hook.events import HOSTS, Client
from tests.world import BLOCKS, NPM, TOKEN


@pytest.fixture(params=HOSTS)
def client(request, world):
    return Client(world, request.param)


def test_rules_arrive_once_and_again_after_the_context_is_lost(world, client):
    world.add("a.rule", "Mind the gap.")
    assert client.start().count("Mind the gap.") == 1
    assert client.prompt("Mind the gap, again").context.count("a.rule") == 0
    assert "Mind the gap." in client.start("clear" if client.host == "gemini" else "compact")
    if client.host != "gemini":
        assert "Mind the gap." in client.send("SubagentStart", agent_id="sub").context


def test_a_full_store_fits_the_cap(world, client):
    world.write("pitfalls.toml", "budget = 9000\n", world.kb)
    world.write("SESSION-HANDOFF.md", "进展顺利。\n" * 500)
    world.apply(*({"key": f"a.k{n}", "rule": f"第{n}条规则，不可省略。"} for n in range(500)))
    world.add("z.last", "The one constraint.", *BLOCKS)
    told = client.start()
    assert len(told.encode()) < 10_000
    assert told.index("z.last") < told.index("a.k")
    assert re.search(r"。\n\d+ more did not fit the budget; see them: pitfalls list\n", told)


def test_a_prompt_brings_what_is_relevant_and_not_yet_shown(world, client):
    world.add("env.demo", "The demo environment is cedar.", "--type", "fact")
    assert "cedar" not in client.start()
    told = [client.prompt("deploy to the demo environment").context for _ in range(2)]
    assert ["cedar" in text for text in told] == [True, False]
    world.pitfalls("update", "env.demo", "--rule", "The demo environment is birch.")
    assert "birch" in client.prompt("deploy to the demo environment").context


def test_a_correction_brings_a_short_reminder_and_no_word_is_kept(world, client):
    client.start()
    reminder = client.prompt(f"no, we use pnpm here; the token is {TOKEN}").context
    assert "--type fact" in reminder
    assert len(reminder.encode()) < 400
    assert not set("<>") & set(reminder)
    kept = b"".join(f.read_bytes() for f in (world.kb / ".pitfalls").rglob("*") if f.is_file())
    assert not re.search(b"pnpm|ghp_", kept)


def test_a_scoped_lesson_comes_at_first_touch_and_a_fix_at_its_failure(world, client):
    world.add("db.backup", "Back up first.", "--path", "db/**")
    world.add("deps.protocol", "Use pnpm.", "--symptom", "Unsupported URL Type")
    assert ["Back up" in client.edited(name) for name in ("a.py", "db/1.sql", "db/2.sql")] == [
        False,
        True,
        False,
    ]
    assert "Use pnpm." in client.ran("npm i", 1, "npm error unsupported URL\n type").context
    assert client.ran("cat log", 0, "Unsupported URL Type").context == ""


def test_the_stop_is_held_once_after_work(world, client):
    client.start()
    assert not client.stop().block
    client.edited("a.py")
    reason = client.stop().block
    assert "pitfalls review" in reason
    assert client.prompt(reason).context == ""
    client.edited("b.py")
    assert not client.stop(again=True).block
    assert not client.stop().block
    assert world.pitfalls("status", "--json").json["unreviewed"] == 1
    client.prompt("Next, the footer")
    client.ran("echo x > c.py")
    assert client.stop().block


def test_a_review_lets_the_turn_end(world, client):
    client.prompt("no, that's wrong")
    world.pitfalls("review", "--nothing", "It held for this task alone.")
    assert not client.stop().block
    assert world.pitfalls("status", "--json").json["unreviewed"] == 0


@pytest.mark.parametrize(
    ("setting", "held"), [("corrections", [False, True]), ("off", [False] * 2)]
)
def test_the_review_setting(world, setting, held):
    world.write("pitfalls.toml", f"review = '{setting}'\n", world.kb)
    edited, corrected = Client(world, "claude", "a"), Client(world, "claude", "b")
    edited.edited("a.py")
    corrected.start()
    corrected.prompt("不对，要用 pnpm")
    assert [bool(client.stop().block) for client in (edited, corrected)] == held


def test_outside_a_repository_only_general_checks_hold(world):
    world.add("deps.bun", "Use bun.", "--general", *NPM, *BLOCKS)
    client = Client(world, "claude", cwd=world.home)
    assert client.start() + client.prompt("no, wrong").context + client.stop().block == ""
    assert client.shell("npm i").block


def test_old_conversations_are_cleaned_up(world):
    Client(world, "claude", "../../escape").start()
    (old,) = (world.home / ".local/state/team-pitfalls/sessions").iterdir()
    os.utime(old, (0, 0))
    Client(world, "claude", "new").start()
    assert not old.exists()


def test_one_conversations_review_leaves_anothers_owed(world, pitfalls):
    (client := Client(world, "claude")).edited("a.py")
    pitfalls("review", "--nothing", "Routine.", env={"CLAUDE_CODE_SESSION_ID": "another"})
    assert client.stop().block


def test_a_hook_that_gives_up_on_a_cold_cache_has_it_filled_for_the_next(world):
    world.add("db.backup", "Back up first.")
    shutil.rmtree(world.kb / ".pitfalls")
    stuck = (
        "import time; from team_pitfalls.hook.gate import deadline, run;"
        "deadline.DEADLINE_SECONDS = 2;"
        "run.run(['claude'], lambda call: time.sleep(60))"
    )
    event = json.dumps({"hook_event_name": "SessionStart"})
    assert "background" in world.run(sys.executable, "-c", stuck, stdin=event).json["systemMessage"]
    for _ in range(600):
        if list(world.kb.glob(".pitfalls/cache/*repo-shop.db")):
            return
        time.sleep(0.1)
    pytest.fail("no cache was made")
