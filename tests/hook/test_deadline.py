"""A hook that runs out of time."""

import json
import shutil
import sys

from tests.world import BLOCKS, NPM, eventually

# The deadline passes as soon as the hook has begun to decide, which it never finishes.
STUCK_HOOK = """
import threading, types
from team_pitfalls.hook.gate import run

has_begun = threading.Event()

def decide(call):
    has_begun.set()
    threading.Event().wait()

run.time = types.SimpleNamespace(sleep=lambda seconds: has_begun.wait())
run.run(["claude"], decide)
"""


def test_it_lets_the_call_through_and_has_the_cache_filled_for_the_next(world):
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
    assert "unchecked" in reply["systemMessage"] and "background" in reply["systemMessage"]
    eventually(lambda: list(world.kb.glob(".pitfalls/cache/*.db")))


# The check on text never finishes, and the deadline passes as soon as it has begun.
SLOW_CHECK = """
import sys, threading, types
from team_pitfalls.__main__ import main
from team_pitfalls.checks.kinds.text import ForbidText
from team_pitfalls.hook.gate import run

has_begun = threading.Event()
ForbidText.hits = lambda *args: has_begun.set() or threading.Event().wait()
run.time = types.SimpleNamespace(sleep=lambda seconds: has_begun.wait())
sys.argv[1:] = ["hook", "claude"]
main()
"""


def test_a_slow_check_does_not_discard_what_the_others_found(world):
    world.add("a.text", "No a.", "--forbid-text", "a", "--catches", "a", "--allows", "b")
    world.add("deps.npm", "Use bun.", *BLOCKS, *NPM)
    call = {"tool_name": "Bash", "tool_input": {"command": "echo a > a; npm i"}}
    event = json.dumps({"hook_event_name": "PreToolUse", **call})

    reply = world.run(sys.executable, "-c", SLOW_CHECK, stdin=event).json

    assert "Denied by deps.npm" in reply["reason"] and "did not finish" in reply["systemMessage"]
