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
