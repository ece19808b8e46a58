"""Codex."""

import json
import os

from team_pitfalls.clients.event import AFTER, BEFORE, PROMPT, START, STOP, Event
from team_pitfalls.shell.patch import patched

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SETTINGS = "hooks.json"
EVENTS = {
    "SessionStart": START,
    "SubagentStart": START,
    "UserPromptSubmit": PROMPT,
    "PreToolUse": BEFORE,
    "PostToolUse": AFTER,
    "Stop": STOP,
}
SHELL = "Bash"
EDITORS: tuple[str, ...] = ("apply_patch",)
SECOND = 1
DROPS_EARLY_CONTEXT = False
PERMISSIONS: tuple[str, str] | str = "rules/pitfalls.rules"
PROJECT_PERMISSIONS = True
STILL_TO_DO = "Approve the hooks with /hooks in Codex. Until then it skips them in silence."
_TAIL_BYTES = 4_000_000


def read_tool(event: Event, payload: "dict[str, Any]") -> None:
    if event.command is None:
        files = patched(payload["tool_input"]["command"])
        event.edits = [(os.path.join(event.cwd, path), added) for path, added in files]
    elif event.kind == AFTER:
        event.text = str(payload.get("tool_response", ""))
        code = _exit_code(payload.get("transcript_path") or "", payload.get("tool_use_id") or "")
        event.passed = None if code is None else code == 0


def permission(verb: str) -> str:
    return f'prefix_rule(pattern=["pitfalls", "{verb}"], decision="allow")'


def _exit_code(transcript: str, call: str) -> int | None:
    """The event does not say how a command ended, but the transcript has it by now."""
    if not call or not os.path.isfile(transcript):
        return None
    with open(transcript, "rb") as file:
        file.seek(max(0, os.path.getsize(transcript) - _TAIL_BYTES))
        rows = [row for row in file if call.encode() in row and b"CommandExecution" in row]
    for row in reversed(rows):
        try:
            item = json.loads(row)["payload"]["item"]
            if item["id"] == call:
                return int(item["exit_code"])
        except (ValueError, LookupError, TypeError):
            continue
    return None
