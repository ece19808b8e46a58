"""Qwen Code."""

import os
import re
from collections.abc import Iterator

from team_pitfalls.agents.clients.client import Client
from team_pitfalls.agents.clients.event import AFTER, BEFORE, PROMPT, START, STOP, Event, Message
from team_pitfalls.agents.clients.parts.json_config import JsonConfig
from team_pitfalls.agents.clients.parts.json_protocol import JsonProtocol
from team_pitfalls.agents.clients.parts.tool_events import extract_text
from team_pitfalls.agents.clients.parts.transcripts import Transcripts
from team_pitfalls.base.json_object import Json

_FAILURE_EVENT = "PostToolUseFailure"
_EVENTS = {
    "SessionStart": START,
    "UserPromptSubmit": PROMPT,
    "PreToolUse": BEFORE,
    "PostToolUse": AFTER,
    _FAILURE_EVENT: AFTER,
    "Stop": STOP,
}
_SHELL_RESULT = r"(?ms)^Output: (.*)^Error: .*^Exit Code: (\S+)"


class QwenProtocol(JsonProtocol):
    events = _EVENTS
    shell = "run_shell_command"
    editors = "write_file", "edit"
    readers = "read_file", "grep_search"
    web = "web_fetch", "web_search"
    skill_loaders = ("skill",)
    drops_context_on = (BEFORE,)
    answer_field = "last_assistant_message"
    can_ask = True
    session_variable = "QWEN_CODE_SESSION_ID"

    def normalize_payload(self, payload: Json) -> Json:
        # Qwen also sends `prompt` after each tool, and with the reason for a blocked stop. Only
        # `submitted_prompt` is what the user typed.
        return payload | {"prompt": payload.get("submitted_prompt", "")}

    def read_event(self, payload: Json) -> Event | None:
        # Qwen puts our start context in the system prompt, which survives a compaction but is lost
        # when the process ends.
        if payload.get("source") == "compact":
            return None
        event = super().read_event(payload)
        if event is None:
            return None
        event.keeps_context = False
        is_empty_prompt = event.kind == PROMPT and not event.text
        return None if is_empty_prompt else event

    def read_edits(self, event: Event, payload: Json) -> None:
        if event.name != _FAILURE_EVENT:
            super().read_edits(event, payload)

    def read_run(self, event: Event, payload: Json) -> None:
        event.cwd = event.locate(payload["tool_input"].get("directory") or "")
        if event.name == _FAILURE_EVENT:
            event.passed = False
            event.text = str(payload.get("error", ""))
        elif event.kind == AFTER:
            event.text = extract_text((payload.get("tool_response") or {}).get("llmContent"))
            if shell_result := re.search(_SHELL_RESULT, event.text):
                event.passed = shell_result[2] == "0"

    def write_event(self, event: Event) -> Json:
        return super().write_event(event) | {"submitted_prompt": event.text}


class QwenConfig(JsonConfig):
    project_markers = ".qwen", "QWEN.md"
    folder_name = ".qwen"
    folder_variable = "QWEN_HOME"
    settings_file = "settings.json"
    takes_comments = True
    lists_permissions = True
    finds_project_from_subfolders = False

    def list_hooked_tools(self, name: str) -> tuple[str, ...]:
        if name == _FAILURE_EVENT:
            return self.protocol.shell, self.mcp_tools
        return super().list_hooked_tools(name)


class QwenTranscripts(Transcripts):
    globs = ("projects/*/chats/*.jsonl",)

    def get_folder(self) -> str:
        return os.environ.get("QWEN_RUNTIME_DIR") or self.config.user_folder()

    def parse_row(self, row: Json) -> Iterator[Message]:
        role = {"real_user": "user", "assistant_output": "agent"}.get(row.get("provenance", ""))
        if not role and row.get("provenance") != "tool_result":
            return
        for part in row.get("message", {}).get("parts", []):
            call = part.get("functionCall") or {}
            result = part.get("functionResponse") or {}
            if role and part.get("text") and not part.get("thought"):
                yield Message(role, part["text"])
            elif call.get("name") == QwenProtocol.shell:
                yield Message("ran", call["args"].get("command", ""), call.get("id"))
            elif failure := re.search(_SHELL_RESULT, str(result.get("response", {}).get("error"))):
                yield Message("failed", failure[1], result.get("id"))


_PROTOCOL = QwenProtocol()
_CONFIG = QwenConfig(_PROTOCOL)
CLIENT = Client("Qwen Code", _PROTOCOL, _CONFIG, QwenTranscripts(_CONFIG))
