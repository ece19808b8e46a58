"""What the launcher adds to a hook, once the release is installed."""

from statistics import median

from tests.benchmarks.process import Job
from tests.setup.fresh_clone import clone_for_a_teammate, event, hook_line, send, set_up_project
from tests.world import BIN, World

ROUNDS = 101


def table(scratch, _):
    mate = clone_for_a_teammate(set_up_project(World.create(scratch), "claude", "codex"))
    send(mate, "SessionStart")
    mate.env["CLAUDE_PROJECT_DIR"] = mate.project
    mate.env = {name: str(value) for name, value in mate.env.items() if value}
    call = event(mate, "PreToolUse", tool_name="Bash", tool_input={"command": "ls"})
    lines = {
        "bare Python start": f"{BIN}/python -c pass",
        "the user's own hook": f"{BIN}/pitfalls hook claude || true",
        "a project's hook for Claude Code": hook_line(mate, "PreToolUse"),
        "one for Codex": hook_line(mate, "PreToolUse", ".codex/hooks.json"),
    }
    times = {name: [] for name in lines}
    for _ in range(ROUNDS):
        for name, line in lines.items():
            times[name].append(Job(mate, ["sh", "-c", line], stdin=call).seconds())
    bare = median(times["bare Python start"])
    yield "Process", "Bare starts", "ms"
    for name, runs in times.items():
        yield name, f"{median(runs) / bare:.2f}", f"{median(runs) * 1000:.1f}"
