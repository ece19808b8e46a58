"""After a hook has given up on a cold cache, a process with no deadline fills it for the next."""

import os
import subprocess
import sys
import time
from contextlib import suppress

from team_pitfalls.hook.gate.run import Call

_FILE = "warming"
_PAUSE_SECONDS = 120  # so that hooks which give up in a row start only one


def warm_up(call: Call) -> None:
    """Start it, and do not wait."""
    with suppress(OSError):
        if time.time() - os.path.getmtime(call.state.path(_FILE)) < _PAUSE_SECONDS:
            return
    call.state.write(_FILE, "")
    given = {"--kb": call.kb_flag, "--repo": call.repo}
    flags = [f"{name}={value}" for name, value in given.items() if value]
    nowhere = subprocess.DEVNULL  # a client waits for as long as anything holds the hook's streams
    command = [sys.executable, "-P", "-m", "team_pitfalls", "list", "--json", *flags]
    subprocess.Popen(
        command,
        cwd=call.event.cwd,
        stdin=nowhere,
        stdout=nowhere,
        stderr=nowhere,
        start_new_session=True,
    )
