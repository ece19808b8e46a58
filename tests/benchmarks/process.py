"""Measuring one whole process."""

import json
import subprocess
import sys
import time
from dataclasses import dataclass

from tests.world import World

BARE_START = "bare Python start"

# A child's peak includes the memory of the process that started it, so a small one starts it.
_PRINT_PEAK_MEMORY = """
import os, sys
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ)
_, _, usage = os.wait4(child, 0)
print(usage.ru_maxrss)
"""


@dataclass
class Job:
    """A command to measure.

    `expected` must be in its output, so that a run that broke is never taken for a fast one.
    """

    world: World
    command: list
    expected: str = ""
    stdin: str = ""

    def run(self, prefix=()):
        """Run the command, and return its standard output."""
        process = subprocess.run(
            [*prefix, *map(str, self.command)],
            cwd=self.world.project,
            env=self.world.env,
            input=self.stdin,
            capture_output=True,
            encoding="utf-8",
        )
        assert self.expected in process.stdout + process.stderr, process
        return process.stdout

    def measure_seconds(self):
        start = time.perf_counter()
        self.run()
        return time.perf_counter() - start

    def measure_megabytes(self):
        output = self.run(prefix=[sys.executable, "-S", "-c", _PRINT_PEAK_MEMORY])
        peak = int(output.split()[-1])
        units_per_megabyte = 1e6 if sys.platform == "darwin" else 1e3
        return round(peak / units_per_megabyte)


def make_bare_start(world):
    """Start the Python of the world's `pitfalls`, and do nothing."""
    return Job(world, [world.program.with_name("python"), "-c", "pass"])


def make_hook_job(world, event, expected=""):
    """Send an event to Claude Code's hook."""
    return Job(world, [world.program, "hook", "claude"], expected, event)


def make_event(world, name, session="s", **fields):
    """What Claude Code sends to a hook."""
    common = {"hook_event_name": name, "session_id": session, "cwd": str(world.project)}
    return json.dumps(common | fields)


def make_shell_event(world, line, session="s", name="PreToolUse"):
    return make_event(world, name, session, tool_name="Bash", tool_input={"command": line})


def format_time(seconds, bare_seconds):
    """Milliseconds, with the multiple of a bare start of Python: `43 (2.2×)`."""
    return f"{seconds * 1000:,.0f} ({seconds / bare_seconds:.1f}×)"
