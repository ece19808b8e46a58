"""The hook's own deadline. Gemini CLI does not end a hook at its timeout, so we have to."""

import _thread
import os
import time
from contextlib import suppress

from team_pitfalls.agents.clients.client import Client
from team_pitfalls.agents.clients.event import Reply
from team_pitfalls.agents.clients.parts.config import TIMEOUT_SECONDS
from team_pitfalls.agents.hook.gate.call import Call
from team_pitfalls.agents.hook.gate.stdio import UNCHECKED, reply_and_exit
from team_pitfalls.base.system import start_detached

DEADLINE_SECONDS = TIMEOUT_SECONDS - 2
_MARKER_FILE = "warming"
_PAUSE_SECONDS = 120  # Hooks that time out within this period start only one process.


class Deadline:
    """Sends a reply from a second thread if the hook takes too long."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self.call: Call | None = None  # This is set once a call needs more than the gate.

    def start(self) -> None:
        _thread.start_new_thread(self._wait_and_expire, ())

    def _wait_and_expire(self) -> None:
        """Sleep, then send what is known so far and end the process."""
        time.sleep(DEADLINE_SECONDS)
        notice = f"{UNCHECKED}: the hook took over {DEADLINE_SECONDS} seconds"
        reply = Reply()
        try:
            if self.call and self.call.gate is None:
                warm_up(self.call)
                notice += ". It is reading the lessons in the background"
            elif self.call:
                reply = self.call.reply_so_far()
        finally:
            if reply.block or reply.ask or reply.context:
                notice = f"team-pitfalls did not finish its checks in {DEADLINE_SECONDS} seconds"
            reply.notice = notice
            reply_and_exit(self.client, reply, self.call.event if self.call else None)


def warm_up(call: Call) -> None:
    """Start a process that fills the cache for the next hook, and do not wait for it."""
    with suppress(OSError):
        if time.time() - os.path.getmtime(call.state.path(_MARKER_FILE)) < _PAUSE_SECONDS:
            return
    call.state.write(_MARKER_FILE, "")
    flag_values = {"--kb": call.kb_flag, "--repo": call.repo}
    flags = [f"{name}={value}" for name, value in flag_values.items() if value]
    start_detached(["list", "--json", *flags], call.event.cwd)
