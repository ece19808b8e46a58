"""GitHub Copilot: its CLI, its cloud agent, and VS Code's agent, which all read one file of hooks.

They also run the hooks in a project's settings for Claude Code. No field tells VS Code's events
from the CLI's, so each reply has both forms, and each client ignores the other's.
"""

import json
import os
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
from team_pitfalls.agents.clients.parts.config import ProjectRoot
from team_pitfalls.agents.clients.parts.json_config import JsonConfig
from team_pitfalls.agents.clients.parts.json_protocol import JsonProtocol
from team_pitfalls.agents.clients.parts.tool_events import (
    VS_CODE_TOOLS,
    extract_text,
    parse_file_edit,
    rename_fields,
    split_mcp_name,
)
from team_pitfalls.agents.clients.parts.transcripts import Transcripts
from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.edit import Edit
from team_pitfalls.base.json_object import Json

_COMPACTION = "PreCompact"
_EVENTS = {
    "SessionStart": START,
    "SubagentStart": START,
    _COMPACTION: START,  # A compaction loses our context, so the next prompt must restore it.
    "UserPromptSubmit": PROMPT,
    "PreToolUse": BEFORE,
    "PostToolUse": AFTER,
    "Stop": STOP,
}
_COMMON_FIELD_NAMES = {
    "path": "file_path",
    "file_text": "content",
    "old_str": "old_string",
    "new_str": "new_string",
    "filePath": "file_path",
    "oldString": "old_string",
    "newString": "new_string",
    "input": "patch",
}


class CopilotProtocol(JsonProtocol):
    events = _EVENTS
    shell = "Bash"
    powershell = "powershell"
    editors = "Write", "Edit"
    readers = "Read", "Grep"
    web = "WebFetch", "WebSearch"
    skill_loaders = ("skill",)
    mcp_prefix = ""
    mcp_separator = "-"
    start_races_with_prompt = True
    can_ask = True
    session_variable = "COPILOT_AGENT_SESSION_ID"

    def delivers_context(self, event: Event) -> bool:
        return event.name != _COMPACTION

    def normalize_payload(self, payload: Json) -> Json:
        common = rename_fields(payload, {"hookEventName": "hook_event_name"})
        common.setdefault("session_id", payload.get("sessionId"))
        if "agentName" in payload:  # The payload of a subagent's start does not name its event.
            common.setdefault("hook_event_name", "SubagentStart")
        if parent := payload.get("parent_agent_id"):
            common["session_id"] = parent
        name = payload.get("tool_name", "")
        tool_input = payload.get("tool_input")
        common["tool_name"] = VS_CODE_TOOLS.get(name, name)
        if common["tool_name"] in (*self.editors, *self.readers):
            if isinstance(tool_input, str):
                common["tool_input"] = {"patch": tool_input}
            else:
                common["tool_input"] = rename_fields(tool_input or {}, _COMMON_FIELD_NAMES)
        elif name == "fetch_webpage":
            common["tool_input"] = {"url": " ".join((tool_input or {}).get("urls", []))}
        return common

    def read_edits(self, event: Event, payload: Json) -> None:
        tool_input = payload["tool_input"]
        if "replacements" in tool_input:
            for replacement in tool_input["replacements"]:
                fields = rename_fields(replacement, _COMMON_FIELD_NAMES)
                event.edits.append(parse_file_edit(event, fields))
        elif "code" in tool_input:
            # This is a sketch of the change, which a second model works into the file.
            path = event.locate(tool_input["file_path"])
            event.edits = [(path, Edit(content=tool_input["code"], old=read_or_empty(path)))]
        else:
            super().read_edits(event, payload)

    def list_mcp_names(self, payload: Json) -> list[str]:
        name = str(payload["tool_name"])
        if not name.startswith("mcp_"):
            return super().list_mcp_names(payload)
        return split_mcp_name(name.removeprefix("mcp_"), "_")  # This is VS Code's form.

    def read_event(self, payload: Json) -> Event | None:
        event = super().read_event(payload)
        if event is None:
            return None
        event.keeps_context = False  # A resumed conversation loses the context that hooks gave.
        is_subagent_stop = event.kind == STOP and event.agent
        return None if is_subagent_stop else event

    def read_run(self, event: Event, payload: Json) -> None:
        if event.kind == AFTER:
            event.text = extract_text((payload.get("tool_result") or {}).get("text_result_for_llm"))
            event.text = event.text or str(payload.get("tool_response") or "")
            if exit_match := re.search(r"exit code (-?\d+)>\s*$", event.text):
                event.passed = exit_match[1] == "0"

    def write_reply(self, reply: Reply, event: Event | None) -> Json:
        answer = super().write_reply(reply, event)
        is_before = event is not None and event.kind == BEFORE
        if event and reply.block:
            if is_before:
                output = {"permissionDecision": "deny", "permissionDecisionReason": reply.block}
            else:
                output = {"decision": "block", "reason": reply.block}
            answer["hookSpecificOutput"] = {"hookEventName": event.name, **output}
        # The CLI does not show a hook's messages to the user, so the model is asked to relay them.
        context = "" if is_before else reply.context
        context = f"{context}\n{reply.notice_for_the_model}".strip()
        if context:
            answer["additionalContext"] = context
        return answer

    def read_reply(self, answer: Json) -> Reply:
        output = answer.get("hookSpecificOutput", {})
        is_denied = output.get("permissionDecision") == "deny"
        block = output["permissionDecisionReason"] if is_denied else ""
        return Reply(answer.get("additionalContext", ""), block, answer.get("systemMessage", ""))


class CopilotConfig(JsonConfig):
    project_markers = ".github/copilot-instructions.md", ".github/instructions", ".github/hooks"
    folder_name = ".copilot"
    folder_variable = "COPILOT_HOME"
    settings_file = "hooks/pitfalls.json"
    has_version_key = True
    takes_comments = True

    def list_hooked_tools(self, name: str) -> tuple[str, ...]:
        # No matcher tells an MCP tool from the client's own.
        return ()

    def folder(self, project: ProjectRoot) -> str:
        return os.path.join(project, ".github") if project else self.user_folder()

    def list_hook_switch_files(self, project: ProjectRoot) -> list[str]:
        files = [f"{self.user_folder()}/{name}.json" for name in ("config", "settings")]
        if project:
            for name in "settings", "settings.local":
                files.append(f"{project}/.claude/{name}.json")
                files.append(f"{project}/.github/copilot/{name}.json")
        return files + super().list_hook_switch_files(project)


class CopilotTranscripts(Transcripts):
    globs = ("session-state/*/events.jsonl",)

    def parse_row(self, row: Json) -> Iterator[Message]:
        kind = row.get("type")
        data = row.get("data") or {}
        if kind == "user.message" and data.get("delivery") != "queued" and not row.get("agentId"):
            yield Message("user", data["content"], data.get("messageId"))
        elif kind == "assistant.message" and data.get("content"):
            yield Message("agent", data["content"], data.get("messageId"))
        elif kind == "tool.execution_start" and data.get("toolName") == "bash":
            yield Message("ran", data["arguments"]["command"], data["toolCallId"])
        elif kind == "tool.execution_complete" and data.get("shellExecution", {}).get("exitCode"):
            output = data["result"]["content"].rpartition("<shellId")[0]
            yield Message("failed", output, data["toolCallId"])


def _render_front_matter(globs: list[str]) -> str:
    return f"applyTo: {json.dumps(','.join(globs) or '**', ensure_ascii=False)}"


_PROTOCOL = CopilotProtocol()
_CONFIG = CopilotConfig(_PROTOCOL)
CLIENT = Client(
    "Copilot CLI",
    _PROTOCOL,
    _CONFIG,
    CopilotTranscripts(_CONFIG),
    rule_format=RuleFormat(".github/instructions", ".instructions.md", _render_front_matter),
    caveat="Copilot CLI skips a project's hooks in silence until you trust the folder.",
)
