"""Cursor, from its docs. It also runs the hooks in Claude Code's settings."""

import json
import re
from collections.abc import Iterator

from team_pitfalls.agents.clients.client import Client, RuleFormat
from team_pitfalls.agents.clients.event import (
    AFTER,
    BEFORE,
    PROMPT,
    START,
    STOP,
    Event,
    Message,
    Reply,
)
from team_pitfalls.agents.clients.parts.json_config import JsonConfig
from team_pitfalls.agents.clients.parts.json_protocol import JsonProtocol
from team_pitfalls.agents.clients.parts.tool_events import extract_text, rename_fields
from team_pitfalls.agents.clients.parts.transcripts import Transcripts
from team_pitfalls.base.edit import Edit
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.system import normalize_path

_COMPACTION = "preCompact"
_BEFORE_MCP = "beforeMCPExecution"
_FAILURE = "postToolUseFailure"
_EVENTS = {
    "sessionStart": START,
    _COMPACTION: START,  # A compaction may lose our context, so the next tool call restores it.
    "beforeSubmitPrompt": PROMPT,
    "preToolUse": BEFORE,
    _BEFORE_MCP: BEFORE,  # It comes on top of preToolUse, and alone names the server.
    "postToolUse": AFTER,
    _FAILURE: AFTER,
    "stop": STOP,
}
_EVENTS_BY_CLAUDE_NAME = {
    "SessionStart": "sessionStart",
    "UserPromptSubmit": "beforeSubmitPrompt",
    "PreToolUse": "preToolUse",
    "PostToolUse": "postToolUse",
    "PostToolUseFailure": _FAILURE,
    "Stop": "stop",
}
_COMMON_FIELD_NAMES = {"path": "file_path", "contents": "content"}


class CursorProtocol(JsonProtocol):
    events = _EVENTS
    shell = "Shell"
    editors = "Write", "StrReplace", "Delete"
    readers = "Read", "Grep"
    web = "WebFetch", "WebSearch"
    mcp_prefix = "MCP:"
    drops_context_on = PROMPT, BEFORE
    # `can_ask` is off because Cursor runs the tool when a hook tells it to ask the user.
    may_skip_the_start = True  # This happens in the cloud.

    def delivers_context(self, event: Event) -> bool:
        return event.name != _COMPACTION and super().delivers_context(event)

    def normalize_payload(self, payload: Json) -> Json:
        name = payload["hook_event_name"]
        common = payload | {
            "hook_event_name": _EVENTS_BY_CLAUDE_NAME.get(name, name),
            "session_id": payload.get("conversation_id") or payload.get("session_id"),
            # A user's hook is started in the client's own folder.
            "cwd": payload.get("cwd") or next(iter(payload.get("workspace_roots", [])), None),
            "stop_hook_active": payload.get("loop_count")
            or payload.get("status", "completed") != "completed",
        }
        if name == _BEFORE_MCP:
            common["tool_name"] = self.mcp_prefix + payload["tool_name"]
            common["tool_input"] = json.loads(payload.get("tool_input") or "{}")
        elif payload.get("tool_name") in self.editors:
            common["tool_input"] = rename_fields(payload["tool_input"], _COMMON_FIELD_NAMES)
        return common

    def read_event(self, payload: Json) -> Event | None:
        if payload.get("failure_type") == "permission_denied":
            return None  # The tool has not run.
        event = super().read_event(payload)
        if event and event.calls_mcp:
            event.call_id = ""  # Of the three events for one call, beforeMCPExecution has none.
        if event and event.kind in (START, PROMPT):
            roots = payload.get("workspace_roots") or []
            event.other_roots = [root for root in map(normalize_path, roots) if root != event.cwd]
        return event

    def list_mcp_names(self, payload: Json) -> list[str]:
        name = str(payload["tool_name"])
        server = payload.get("mcp_server_name") or "unknown"
        if not name.startswith(self.mcp_prefix):
            return []
        return [f"{server}/{name.removeprefix(self.mcp_prefix)}"]

    def read_edits(self, event: Event, payload: Json) -> None:
        if event.name == _FAILURE:
            return
        if payload["tool_name"] == "Delete":
            path = event.locate(payload["tool_input"]["file_path"])
            event.edits = [(path, Edit(deletes=True))]
        else:
            super().read_edits(event, payload)

    def read_run(self, event: Event, payload: Json) -> None:
        event.cwd = event.locate(payload["tool_input"].get("working_directory") or "")
        if event.name == _FAILURE:
            event.text = str(payload.get("error_message", ""))
            event.passed = False
        elif event.kind == AFTER:
            result = json.loads(payload.get("tool_output") or "{}")
            event.text = "\n".join(value for value in result.values() if isinstance(value, str))
            event.passed = result["exitCode"] == 0 if "exitCode" in result else None

    def write_reply(self, reply: Reply, event: Event | None) -> Json:
        if reply.block and event and event.kind == STOP:
            return {"followup_message": reply.block}
        if reply.block:
            return {"permission": "deny", "agent_message": reply.block, "user_message": reply.block}
        answer: Json = {"continue": True} if event and event.kind == PROMPT else {}
        if reply.notice:
            answer["user_message"] = reply.notice
        context = f"{reply.context}\n{reply.notice_for_the_model}".strip()
        if context:
            answer["additional_context"] = context
        return answer

    def read_reply(self, answer: Json) -> Reply:
        block = answer["agent_message"] if answer.get("permission") == "deny" else ""
        return Reply(answer.get("additional_context", ""), block, answer.get("user_message", ""))


class CursorConfig(JsonConfig):
    project_markers = ".cursor", ".cursorrules"
    folder_name = ".cursor"
    settings_file = "hooks.json"
    has_version_key = True

    def list_hooked_tools(self, name: str) -> tuple[str, ...]:
        return ()

    def build_hook_group(self, name: str, command: str) -> Json:
        return {"command": command, "timeout": self.choose_timeout(name, command)}


class CursorTranscripts(Transcripts):
    globs = "projects/*/agent-transcripts/*.jsonl", "projects/*/agent-transcripts/*/*.jsonl"

    def parse_row(self, row: Json) -> Iterator[Message]:
        if row.get("role") in ("user", "assistant"):
            text = extract_text(row["message"]["content"])
            typed = re.search(r"(?s)<user_query>(.*)</user_query>", text)
            role = "user" if row["role"] == "user" else "agent"
            yield Message(role, typed[1] if typed else text)

    def is_filed_under(self, project: str, file: str, head: str) -> bool:
        project_slug = re.sub("[^A-Za-z0-9]+", "-", project).strip("-")
        return f"/{project_slug}/agent-transcripts/" in file


def _render_front_matter(globs: list[str]) -> str:
    # Cursor splits the globs at commas, and does not accept quotes around them.
    scope = f"globs: {','.join(globs)}\nalwaysApply: false" if globs else "alwaysApply: true"
    return f"description: The team's lessons\n{scope}"


_PROTOCOL = CursorProtocol()
_CONFIG = CursorConfig(_PROTOCOL)
CLIENT = Client(
    "Cursor",
    _PROTOCOL,
    _CONFIG,
    CursorTranscripts(_CONFIG),
    rule_format=RuleFormat(".cursor/rules", ".mdc", _render_front_matter),
    caveat="Cursor's hooks follow its docs, and were not tried in the client.",
)
