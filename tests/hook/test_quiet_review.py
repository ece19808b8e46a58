"""The review is compulsory, and costs no turn and no tracked file."""

import pytest

from team_pitfalls.base.text import tokens
from team_pitfalls.hook.gate.questions import AFTER_A_CORRECTION, QUESTIONS
from tests.hook.events import HOSTS, Client
from tests.world import BLOCKS, NPM

NOTHING = "Done.\n\nLessons: checked, nothing recorded"
CORRECTION = "No, that is wrong. We use pnpm here."


@pytest.fixture(params=HOSTS)
def client(world, request):
    client = Client(world, request.param)
    client.start()
    return client


def test_the_questions_are_short():
    assert tokens(QUESTIONS) <= 60 and tokens(AFTER_A_CORRECTION) <= 60


def test_the_questions_come_with_each_turns_first_change(client):
    for _ in range(2):
        client.prompt("Go on")
        assert QUESTIONS not in client.run("ls").context + client.script("true").context
        assert QUESTIONS in client.edited("a.py")
        assert QUESTIONS not in client.edited("b.py")
        assert not client.stop(answer=NOTHING).block


def test_a_scripts_change_brings_them_too(client):
    assert QUESTIONS in client.script("echo a > a.py").context


def test_a_subagent_is_not_asked(world):
    claude = Client(world, "claude")
    edit = {"tool_name": "Write", "tool_input": {"file_path": "a.py", "content": "a"}}
    assert not claude.send("PostToolUse", agent_id="sub", **edit).context
    assert QUESTIONS in claude.run("ls").context


@pytest.mark.parametrize("setting", ["corrections", "off"])
def test_they_follow_the_setting(world, client, setting):
    world.write("pitfalls.toml", f'review = "{setting}"\n', world.kb)
    assert not client.edited("a.py")


def test_an_answer_without_the_line_is_held_once(world, client):
    client.edited("a.py")
    assert "Lessons: checked, nothing recorded" in client.stop().block
    assert world.pitfalls("status", "--json").json["unreviewed"] == 1
    assert not client.stop(again=True, answer=NOTHING).block
    assert world.pitfalls("status", "--json").json["unreviewed"] == 0


def test_recorded_is_believed_only_of_what_this_turn_wrote(world, client):
    world.add("deps.pnpm", "Use pnpm.")
    client.prompt("Add a file")
    client.edited("a.py")
    assert "this turn did not write" in client.stop(answer="Lessons: recorded deps.pnpm").block
    client.prompt("Add another")
    client.edited("b.py")
    world.pitfalls("update", "deps.pnpm", "--why", "npm broke the lockfile.")
    assert not client.stop(answer="Lessons: recorded deps.pnpm").block


def test_after_a_correction_the_line_alone_is_not_enough(world, client):
    assert "Lessons: recorded KEY" in client.prompt(CORRECTION).context
    assert AFTER_A_CORRECTION in client.edited("a.py")
    assert "not enough" in client.stop(answer=NOTHING).block
    client.prompt(CORRECTION)
    world.add("deps.pnpm", "Use pnpm.")
    assert not client.stop(answer="Lessons: recorded deps.pnpm").block
    client.prompt(CORRECTION)
    client.ran("pitfalls review --nothing 'It holds only today.'")
    assert not client.stop().block


def test_the_line_does_not_excuse_a_constraint(world, client):
    world.add("test.first", "Test.", *BLOCKS, "--before-stop", "--require", "make test")
    client.edited("a.py")
    held = client.stop(answer=NOTHING).block
    assert "test.first" in held and "review" not in held


def test_a_client_that_hides_the_answer_is_asked_at_the_stop(world):
    copilot = Client(world, "copilot")
    edit = {"tool_name": "Write", "tool_input": {"path": "a.py", "file_text": "a"}}
    assert not copilot.send("PostToolUse", **edit).context
    held = copilot.stop(answer=NOTHING).block
    assert "pitfalls review" in held and "Lessons:" not in held


@pytest.mark.parametrize("is_chosen", [False, True])
def test_a_firing_is_written_only_for_one_who_chose_that(world, is_chosen):
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    # What release 0.2 stored for `install --auto-sync`.
    stored = '{"auto_sync": false, "firings": true}'
    world.write(".config/team-pitfalls/choices.json", stored, world.home)
    if is_chosen:
        world.pitfalls("install", "claude", "--firings")
    claude = Client(world, "claude")
    claude.prompt("Install it")
    assert claude.shell("npm i").block
    claude.edited("a.py")
    assert not claude.stop(answer=NOTHING).block
    assert world.show("deps.bun")["count"] == 1 + is_chosen


def test_firings_move_no_lesson_up(world):
    world.add("deps.bun", "Use bun.", *NPM)
    for note, due in ("Its check fired.", 0), ("Again.", 1):
        world.apply(*({"key": "deps.bun", "note": note, "task": task} for task in "abc"))
        assert len(world.pitfalls("status", "--json").json["due"]) == due
