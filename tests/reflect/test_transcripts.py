"""`reflect` on conversations, where and how each client keeps them."""

import json
import re

import pytest

from team_pitfalls.base.lock import holding
from team_pitfalls.clients.table import CLIENTS
from team_pitfalls.hook.stop import REVIEW
from tests.reflect.conversations import CORRECTION, candidates, converse
from tests.world import TOKEN


@pytest.mark.parametrize("host", [name for name in CLIENTS if name != "cursor"])
def test_corrections_come_first_and_our_own_text_is_skipped(world, host):
    converse(world, ("user", "no, never that"), host=host, name="two", cwd=world.repo("other"))
    converse(
        world,
        ("user", "<hook_context>[team-pitfalls] Never use yarn.</hook_context>\n\nAdd a page"),
        *[("yarn", "[team-pitfalls] Denied by deps.yarn: Never use yarn.")] * 2,
        *[("make db", "no such host")] * 2,
        ("ls gone", "no such file"),
        ("agent", "Shall I go on?"),
        ("user", REVIEW),
        ("user", f"no, use pnpm with {TOKEN}"),
        host=host,
    )
    before = world.lessons()
    correction, error, turn = candidates(world)
    assert (correction, turn) == (
        ("correction", "no, use pnpm with [secret]"),
        ("turn", "Add a page"),
    )
    assert error[0] == "error" and "`make db` failed 2 times" in error[1]
    assert world.lessons() == before and not candidates(world)


def test_with_no_transcript_it_says_where_it_looked(pitfalls):
    said = pitfalls("reflect").err
    assert all(f"{host}/" in said for host in CLIENTS)


def test_cursors_transcripts_are_found_by_their_folder(world):
    folder = re.sub("[^A-Za-z0-9]+", "-", str(world.project)).strip("-")
    content = [{"type": "text", "text": "<user_query>\nAdd a page\n</user_query>"}]
    row = json.dumps({"role": "user", "message": {"content": content}})
    world.write(f".cursor/projects/{folder}/agent-transcripts/a/a.jsonl", f"{row}\n", world.home)
    assert candidates(world) == [("turn", "Add a page")]


def test_a_cut_off_line_is_counted_and_read_again_once_it_is_whole(world, pitfalls):
    file = converse(world, ("user", "x " * 5000), CORRECTION)
    whole = file.read_bytes()
    file.write_bytes(whole[:-9])
    done = pitfalls("reflect", "--json")
    assert "Skipped 1 transcript line" in done.err
    assert [len(found["text"].encode()) for found in done.json["candidates"]] == [1200]
    file.write_bytes(whole)
    assert candidates(world) == [("correction", CORRECTION[1])]


def test_the_brief_is_bounded_and_what_did_not_fit_comes_next_time(world, pitfalls):
    for number in range(30):
        converse(world, ("user", f"no, not way {number}. " + "long " * 200), name=f"c{number}")
    briefs = [pitfalls("reflect").out for _ in range(3)]
    assert max(len(brief.encode()) for brief in briefs) <= 24_000
    assert len(re.findall(r"not way \d+", "".join(briefs))) == 30


def test_if_due_waits_for_conversations_for_time_and_for_another_run(world, pitfalls):
    for number in range(5):
        assert f"{number} of 5" in pitfalls("reflect", "--if-due").err
        converse(world, CORRECTION, name=f"c{number}")
    with holding(next(world.kb.glob(".pitfalls/reflect/*.lock")), seconds=0):
        assert "another run" in pitfalls("reflect", "--if-due").err
    assert len(candidates(world, "--if-due")) == 5
    assert "24 hours" in pitfalls("reflect", "--if-due").err


def test_every_turn_is_shown_once_and_none_counts_as_read_before(world, pitfalls):
    converse(world, *(("user", f"turn {number}. " + "long " * 150) for number in range(40)))
    first = pitfalls("reflect").out
    assert "next page" in first
    pages = first + pitfalls("reflect").out
    assert sorted(map(int, re.findall(r"turn (\d+)", pages))) == list(range(40))
    assert not candidates(world)


def test_only_what_a_person_typed_is_the_users(world):
    refusal = "The user doesn't want to proceed with this tool use. So the user said:\n"
    rows = [
        {
            "type": "user",
            "message": {"content": "<ide_opened_file>a.py</ide_opened_file>Add a page"},
        },
        {"type": "user", "message": {"content": "<bash-stdout>no, not found</bash-stdout>"}},
        {"type": "api-request-blob", "message": {"content": "no, a copy"}},
        {"attachment": {"type": "queued_command", "prompt": "no, done", "commandMode": "task"}},
        {"attachment": {"type": "queued_command", "prompt": "no, in red", "commandMode": "prompt"}},
        {
            "type": "user",
            "message": {"content": [{"is_error": True, "content": refusal + "no, ask"}]},
        },
    ]
    file = world.write("t.jsonl", "\n".join(map(json.dumps, rows)), world.root)
    assert [text for _, text in candidates(world, file)] == ["no, in red", "no, ask", "Add a page"]


def test_an_archived_conversation_is_read_and_not_twice(world):
    name = "2026-01-02T10-00-00-01a2af14-fb1b-7372-b0b3-15a5039f0ebd"
    asked = (
        "user",
        "# Context from my IDE setup:\n\n## Open tabs:\n- a\n\n## My request for Codex:\nHi",
    )
    read, unread = (converse(world, asked, host="codex", name=name + end) for end in "ab")
    (archive := world.home / ".codex/archived_sessions").mkdir()
    unread.rename(archive / unread.name)
    assert candidates(world) == [("turn", "Hi")] * 2
    read.rename(archive / read.name)
    assert not candidates(world)
