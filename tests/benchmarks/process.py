"""Measuring one whole process."""

import json
import subprocess
import sys
import time
from dataclasses import dataclass

from tests.world import World

# A child's peak counts the memory of the process that started it, so a small one does.
_PEAK = """import os, sys
print(os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)[2].ru_maxrss)"""


@dataclass
class Job:
    """`expect` must be in the output, so that a run that broke is never taken for a fast one."""

    world: World
    command: list
    expect: str = ""
    stdin: str = ""

    def seconds(self):
        start = time.perf_counter()
        self._run()
        return time.perf_counter() - start

    def output(self):
        return self._run()

    def megabytes(self):
        peak = int(self._run(sys.executable, "-S", "-c", _PEAK).split()[-1])
        return round(peak / (1e6 if sys.platform == "darwin" else 1e3))

    def _run(self, *before):
        done = subprocess.run(
            [*before, *map(str, self.command)],
            cwd=self.world.project,
            env=self.world.env,
            input=self.stdin,
            capture_output=True,
            encoding="utf-8",
        )
        assert self.expect in done.stdout + done.stderr, done
        return done.stdout


def shell_event(world, line):
    """What Claude Code sends before it runs a line."""
    event = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(world.project)}
    return json.dumps(event | {"tool_name": "Bash", "tool_input": {"command": line}})
