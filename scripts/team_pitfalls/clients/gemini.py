"""Gemini CLI."""

import os
import re

from team_pitfalls.clients.claude import file_edit
from team_pitfalls.clients.event import AFTER, BEFORE, PROMPT, START, STOP, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SETTINGS = "settings.json"
EVENTS = {
    "SessionStart": START,
    "BeforeAgent": PROMPT,
    "BeforeTool": BEFORE,
    "AfterTool": AFTER,
    "AfterAgent": STOP,
}
SHELL = "run_shell_command"
EDITORS: tuple[str, ...] = "write_file", "replace"
SECOND = 1000
DROPS_EARLY_CONTEXT = True
# Not `tools.allowed` in the settings: a command listed there makes it deny every other command.
PERMISSIONS: tuple[str, str] | str = "policies/pitfalls.toml"
PROJECT_PERMISSIONS = False
STILL_TO_DO = ""


def read_tool(event: Event, payload: "dict[str, Any]") -> None:
    given, result = payload["tool_input"], payload.get("tool_response") or {}
    if event.command is None:
        event.edits = [] if result.get("error") else [file_edit(event, given)]
        return
    event.cwd = os.path.join(event.cwd, given.get("dir_path") or "")
    if event.kind == AFTER:
        event.text = str(result.get("llmContent", ""))
        if result.get("error") or re.search(r"(?m)^(Exit Code: -?[1-9]|Signal: \w)", event.text):
            event.passed = False
        elif not given.get("is_background") and re.search("(?m)^Output: ", event.text):
            event.passed = True


def permission(verb: str) -> str:
    command = f'toolName = "{SHELL}"\ncommandPrefix = "pitfalls {verb}"'
    return f'[[rule]]\n{command}\ndecision = "allow"\npriority = 100\n'
