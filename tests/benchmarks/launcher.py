"""What the launcher adds to a hook, once the release is installed."""

from collections import defaultdict
from statistics import median

from tests.agents.setup.fresh_clone import (
    clone_for_a_teammate,
    make_event,
    read_hook_line,
    send,
    set_up_project,
)
from tests.benchmarks.process import BARE_START, Job, format_time
from tests.world import BIN, World

ROUNDS = 101


def measure(scratch, options):
    author = set_up_project(World.create(scratch), "claude", "codex")
    teammate = clone_for_a_teammate(author).cold
    send(teammate, "SessionStart")  # This installs the release.
    teammate.env["CLAUDE_PROJECT_DIR"] = teammate.project
    teammate.env = {name: str(value) for name, value in teammate.env.items() if value}

    call = make_event(teammate, "PreToolUse", tool_name="Bash", tool_input={"command": "ls"})
    lines = {
        BARE_START: f"{BIN}/python -c pass",
        "the user's own hook": f"{BIN}/pitfalls hook claude || true",
        "a project's hook for Claude Code": read_hook_line(teammate, "PreToolUse"),
        "a project's hook for Codex": read_hook_line(teammate, "PreToolUse", ".codex/hooks.json"),
    }
    seconds = defaultdict(list)
    for _ in range(ROUNDS):
        for name, line in lines.items():
            job = Job(teammate, ["sh", "-c", line], stdin=call)
            seconds[name].append(job.measure_seconds())

    bare_seconds = median(seconds[BARE_START])
    yield "Process", "ms"
    for name in lines:
        yield name, format_time(median(seconds[name]), bare_seconds)
