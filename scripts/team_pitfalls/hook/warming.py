"""After a hook has given up on a cold cache, a process with no deadline fills it for the next."""

import os
import time
from contextlib import suppress

from team_pitfalls.hook.detached import start_detached
from team_pitfalls.hook.gate.call import Call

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
    start_detached(["list", "--json", *flags], call.event.cwd)
