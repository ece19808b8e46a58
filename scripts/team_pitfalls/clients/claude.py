"""Claude Code."""

import os

from team_pitfalls.clients.event import AFTER, BEFORE, PROMPT, START, STOP, Event, added_lines
from team_pitfalls.store.finding import read_or_empty

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SETTINGS = "settings.json"
EVENTS = {
    "SessionStart": START,
    "SubagentStart": START,
    "UserPromptSubmit": PROMPT,
    "PreToolUse": BEFORE,
    "PostToolUse": AFTER,
    "PostToolUseFailure": AFTER,
    "Stop": STOP,
}
SHELL = "Bash"
EDITORS: tuple[str, ...] = "Write", "Edit", "MultiEdit", "NotebookEdit"
SECOND = 1
DROPS_EARLY_CONTEXT = False
PERMISSIONS: tuple[str, str] | str = "permissions", "allow"
PROJECT_PERMISSIONS = True
STILL_TO_DO = ""


def read_tool(event: Event, payload: "dict[str, Any]") -> None:
    given, result = payload["tool_input"], payload.get("tool_response") or {}
    failed = payload["hook_event_name"] == "PostToolUseFailure"
    if event.command is None:
        event.edits = [] if failed else [file_edit(event, given)]
    elif failed:
        event.passed, event.text = False, str(payload.get("error", ""))
    elif event.kind == AFTER:
        # grep and diff exit 1 with no failure event; the result then explains the code.
        unsure = "interrupted", "backgroundTaskId", "returnCodeInterpretation"
        if not given.get("run_in_background") and not any(map(result.get, unsure)):
            event.passed = True


def permission(verb: str) -> str:
    return f"Bash(pitfalls {verb} *)"


def file_edit(event: Event, given: "dict[str, Any]") -> tuple[str, str]:
    """The file that a write or an edit changes, and the lines that it adds."""
    path = os.path.join(event.cwd, given.get("file_path") or given["notebook_path"])
    old = read_or_empty(path) if event.kind == BEFORE and os.path.isfile(path) else ""
    new = given.get("content", given.get("new_source", old))
    for edit in given.get("edits") or [given] * ("new_string" in given):
        before, after = edit.get("old_string", ""), edit["new_string"]
        if before and before in new:  # whole lines are judged, though an edit may give a part
            new = new.replace(before, after)
        else:
            new += "\n" + added_lines(before, after)
    return path, added_lines(old, new)
