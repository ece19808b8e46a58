"""The hook's standard input and output."""

import json
import os
import sys

from team_pitfalls.agents.clients.client import Client
from team_pitfalls.agents.clients.event import Event, Reply
from team_pitfalls.base.refusal import Refusal

MAX_EVENT_BYTES = 10_000_000
UNCHECKED = "team-pitfalls let this through unchecked"


def read_stdin() -> bytes:
    """Read the event's JSON. Refuse it if it is too large."""
    data = sys.stdin.buffer.read(MAX_EVENT_BYTES + 1)
    if len(data) <= MAX_EVENT_BYTES:
        return data
    # Read and discard the rest, or the client would get a broken pipe.
    while sys.stdin.buffer.read(1_000_000):
        continue
    raise Refusal("too-large", "the event is over the limit of 10 MB")


def reply_and_exit(client: Client, reply: Reply, event: Event | None) -> None:
    """Print a reply in the client's form, and end the process."""
    try:
        print(json.dumps(client.protocol.write_reply(reply, event)), flush=True)
    finally:
        os._exit(0)  # A normal shutdown of the interpreter would take a tenth of the hook's time.
