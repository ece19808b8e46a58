"""Filling a cold cache in the background after a hook has timed out on it, for the next hook."""

import os
import time
from contextlib import suppress

from team_pitfalls.agents.hook.gate.call import Call
from team_pitfalls.base.detached import start_detached

_MARKER_FILE = "warming"
_PAUSE_SECONDS = 120  # Hooks that time out within this period start only one process.


def warm_up(call: Call) -> None:
    """Start a process that fills the cache, and do not wait for it."""
    with suppress(OSError):
        if time.time() - os.path.getmtime(call.state.path(_MARKER_FILE)) < _PAUSE_SECONDS:
            return
    call.state.write(_MARKER_FILE, "")
    flag_values = {"--kb": call.kb_flag, "--repo": call.repo}
    flags = [f"{name}={value}" for name, value in flag_values.items() if value]
    start_detached(["list", "--json", *flags], call.event.cwd)
