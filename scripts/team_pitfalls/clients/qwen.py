"""Qwen Code."""

import os
import re
from collections.abc import Iterator

from team_pitfalls.base.json_object import Json
from team_pitfalls.clients.event import AFTER, BEFORE, PROMPT, START, STOP, Event, Message
from team_pitfalls.clients.json_hooks import JsonHooks
from team_pitfalls.clients.tool_events import text_in

_FAILURE = "PostToolUseFailure"
_EVENTS = {
    "SessionStart": START,
    "UserPromptSubmit": PROMPT,
    "PreToolUse": BEFORE,
    "PostToolUse": AFTER,
    _FAILURE: AFTER,
    "Stop": STOP,
}
_ENDED = r"(?ms)^Output: (.*)^Error: .*^Exit Code: (\S+)"


class Qwen(JsonHooks):
    title = "Qwen Code"
    events = _EVENTS
    shell = "run_shell_command"
    editors = "write_file", "edit"
    readers = "read_file", "grep_search"
    web = "web_fetch", "web_search"
    skill_loaders = ("skill",)
    deaf_at = (BEFORE,)
    answer_field = "last_assistant_message"
    can_ask = True
    session_variable = "QWEN_CODE_SESSION_ID"
    project_signs = ".qwen", "QWEN.md"
    folder_name = ".qwen"
    folder_variable = "QWEN_HOME"
    settings_file = "settings.json"
    takes_comments = True
    lists_permissions = True
    finds_project_from_subfolders = False
    transcripts = ("projects/*/chats/*.jsonl",)

    def tools_at(self, name: str) -> tuple[str, ...]:
        return (self.shell, self.mcp_tools) if name == _FAILURE else super().tools_at(name)

    def in_common_words(self, payload: Json) -> Json:
        # `prompt` also comes after each tool, and for the reason of a held stop.
        return payload | {"prompt": payload.get("submitted_prompt", "")}

    def read_event(self, payload: Json) -> Event | None:
        # What it was told at the start is in the system prompt. That outlives a compaction, but
        # not the process.
        if payload.get("source") == "compact":
            return None
        event = super().read_event(payload)
        if event:
            event.keeps_context = False
        return None if event and event.kind == PROMPT and not event.text else event

    def read_edits(self, event: Event, payload: Json) -> None:
        if event.name != _FAILURE:
            super().read_edits(event, payload)

    def read_run(self, event: Event, payload: Json) -> None:
        event.cwd = event.locate(payload["tool_input"].get("directory") or "")
        if event.name == _FAILURE:
            event.passed = False
            event.text = str(payload.get("error", ""))
        elif event.kind == AFTER:
            event.text = text_in((payload.get("tool_response") or {}).get("llmContent"))
            if ended := re.search(_ENDED, event.text):
                event.passed = ended[2] == "0"

    def write_event(self, event: Event) -> Json:
        return super().write_event(event) | {"submitted_prompt": event.text}

    def data_folder(self) -> str:
        return os.environ.get("QWEN_RUNTIME_DIR") or self.user_folder()

    def messages_in(self, row: Json) -> Iterator[Message]:
        role = {"real_user": "user", "assistant_output": "agent"}.get(row.get("provenance", ""))
        if not role and row.get("provenance") != "tool_result":
            return
        for part in row.get("message", {}).get("parts", []):
            call, result = part.get("functionCall") or {}, part.get("functionResponse") or {}
            if role and part.get("text") and not part.get("thought"):
                yield Message(role, part["text"])
            elif call.get("name") == self.shell:
                yield Message("ran", call["args"].get("command", ""), call.get("id"))
            elif failed := re.search(_ENDED, str(result.get("response", {}).get("error"))):
                yield Message("failed", failed[1], result.get("id"))


CLIENT = Qwen()
