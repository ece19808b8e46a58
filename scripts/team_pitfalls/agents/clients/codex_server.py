"""Asking `codex app-server` which hooks it has, and whether the user has approved them."""

import json
import subprocess
from contextlib import suppress
from functools import cache
from threading import Timer

from team_pitfalls.base.json_object import JSON_SHAPE_ERRORS, Json
from team_pitfalls.base.names import TOOL

_TIMEOUT_SECONDS = 20


@cache
def list_hooks(cwd: str) -> list[Json] | None:
    """The hooks for a folder. None if Codex is not here, or is too old to say."""
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": TOOL, "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [cwd]}},
    ]
    pipes: Json = {
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.DEVNULL,
    }
    with (
        suppress(OSError, *JSON_SHAPE_ERRORS),
        subprocess.Popen(["codex", "app-server"], encoding="utf-8", **pipes) as server,
    ):
        deadline = Timer(_TIMEOUT_SECONDS, server.terminate)
        deadline.start()
        try:
            # The server exits when its input closes, so stdin stays open until it has answered.
            print(*map(json.dumps, requests), sep="\n", file=server.stdin, flush=True)
            for reply in map(json.loads, server.stdout or ()):
                if reply.get("id") == 2:
                    return list(reply["result"]["data"][0]["hooks"])
        finally:
            deadline.cancel()
            server.terminate()
    return None
