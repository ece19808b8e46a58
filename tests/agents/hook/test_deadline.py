"""A hook that runs out of time."""

import json
import shutil
import sys

from tests.world import BLOCKS, NPM, eventually

# The deadline passes as soon as the hook has begun to decide, which it never finishes.
STUCK_HOOK = """
import threading, time, types
from team_pitfalls.agents.hook.gate import deadline
from team_pitfalls.agents.hook.gate import run

has_begun = threading.Event()

def decide(call):
    has_begun.set()
    threading.Event().wait()

deadline.time = types.SimpleNamespace(sleep=lambda seconds: has_begun.wait(), time=time.time)
run.run(["claude"], decide)
"""


def test_a_stuck_hook_lets_the_call_through_and_fills_the_cache_in_the_background(world):
    world.add("deps.npm", "Use bun.", *BLOCKS, *NPM)
    shutil.rmtree(world.kb / ".pitfalls")
    event = {
        "hook_event_name": "PreToolUse",
        "session_id": "one",
        "cwd": str(world.project),
        "tool_name": "Bash",
        "tool_input": {"command": "npm i"},
    }

    reply = world.run(sys.executable, "-c", STUCK_HOOK, stdin=json.dumps(event)).json

    assert list(reply) == ["systemMessage"]
    assert "unchecked" in reply["systemMessage"]
    assert "background" in reply["systemMessage"]
    eventually(lambda: list(world.kb.glob(".pitfalls/cache/*.db")))


# The check on text never finishes, and the deadline passes as soon as it has begun.
SLOW_CHECK = """
import sys, threading, types
from team_pitfalls.__main__ import main
from team_pitfalls.checks.kinds.text import ForbidText
from team_pitfalls.agents.hook.gate import deadline

has_begun = threading.Event()

def never_finish(*args):
    has_begun.set()
    threading.Event().wait()

ForbidText.find_hits = never_finish
deadline.time = types.SimpleNamespace(sleep=lambda seconds: has_begun.wait())
sys.argv[1:] = ["hook", "claude"]
main()
"""


def test_a_slow_check_does_not_discard_what_the_others_found(world):
    world.add("a.text", "No a.", "--forbid-text", "a", "--catches", "a", "--allows", "b")
    world.add("deps.npm", "Use bun.", *BLOCKS, *NPM)
    call = {"tool_name": "Bash", "tool_input": {"command": "echo a > a; npm i"}}
    event = json.dumps({"hook_event_name": "PreToolUse", **call})

    reply = world.run(sys.executable, "-c", SLOW_CHECK, stdin=event).json

    assert "Denied by deps.npm" in reply["reason"]
    assert "did not finish" in reply["systemMessage"]


# This hook never finishes either, and its deadline passes on the real clock.
SLEEPING_HOOK = """
import time
from team_pitfalls.agents.hook.gate import deadline
from team_pitfalls.agents.hook.gate import run

deadline.DEADLINE_SECONDS = 2
run.run(["claude"], lambda call: time.sleep(60))
"""


def test_a_session_start_that_times_out_fills_the_projects_cache_in_the_background(world):
    world.add("db.backup", "Back up first.")
    shutil.rmtree(world.kb / ".pitfalls")
    event = json.dumps({"hook_event_name": "SessionStart"})

    reply = world.run(sys.executable, "-c", SLEEPING_HOOK, stdin=event).json

    assert "background" in reply["systemMessage"]
    eventually(lambda: list(world.kb.glob(".pitfalls/cache/*repo-shop.db")))
