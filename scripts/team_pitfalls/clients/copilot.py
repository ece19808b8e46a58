"""GitHub Copilot: its CLI, its cloud agent, and VS Code's agent, which all read one file of hooks.

They also run the hooks in a project's settings for Claude Code. No field tells VS Code's events
from the CLI's, so each reply has both forms, and each client ignores the other's.
"""

import json
import os
import re
from collections.abc import Iterator

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.edit import Edit
from team_pitfalls.base.json_object import Json
from team_pitfalls.clients.client import Project
from team_pitfalls.clients.event import AFTER, BEFORE, PROMPT, START, STOP, Event, Message, Reply
from team_pitfalls.clients.json_hooks import JsonHooks
from team_pitfalls.clients.tool_events import file_edit, renamed, text_in

_COMPACTION = "PreCompact"
_EVENTS = {
    "SessionStart": START,
    "SubagentStart": START,
    _COMPACTION: START,  # which loses the context, so the next prompt brings it again
    "UserPromptSubmit": PROMPT,
    "PreToolUse": BEFORE,
    "PostToolUse": AFTER,
    "Stop": STOP,
}
_FIELDS = {
    "path": "file_path",
    "file_text": "content",
    "old_str": "old_string",
    "new_str": "new_string",
    "filePath": "file_path",
    "oldString": "old_string",
    "newString": "new_string",
    "input": "patch",
}
# VS Code's tools, each with the CLI's that does the same.
_VS_CODE_TOOLS = {
    "run_in_terminal": "Bash",
    "create_file": "Write",
    "replace_string_in_file": "Edit",
    "multi_replace_string_in_file": "Edit",
    "insert_edit_into_file": "Edit",
    "apply_patch": "Edit",
    "read_file": "Read",
    "fetch_webpage": "WebFetch",
}


class Copilot(JsonHooks):
    title = "Copilot CLI"
    events = _EVENTS
    shell = "Bash"
    powershell = "powershell"
    editors = "Write", "Edit"
    readers = "Read", "Grep"
    web = "WebFetch", "WebSearch"
    skill_loaders = ("skill",)
    mcp_start = ""
    mcp_joint = "-"
    starts_with_the_prompt = True
    can_ask = True
    session_variable = "COPILOT_AGENT_SESSION_ID"
    project_signs = ".github/copilot-instructions.md", ".github/instructions", ".github/hooks"
    folder_name = ".copilot"
    folder_variable = "COPILOT_HOME"
    settings_file = "hooks/pitfalls.json"
    names_its_version = True
    takes_comments = True
    caveat = "Copilot CLI skips a project's hooks in silence until you trust the folder."
    rules_folder = ".github/instructions"
    rules_ending = ".instructions.md"
    transcripts = ("session-state/*/events.jsonl",)

    def has_sent(self, payload: Json) -> bool:
        return "COPILOT_PROJECT_DIR" in os.environ or payload.get("tool_name") in _VS_CODE_TOOLS

    def hears(self, event: Event) -> bool:
        return event.name != _COMPACTION

    def tools_at(self, name: str) -> tuple[str, ...]:
        # No matcher tells an MCP tool from the client's own.
        return ()

    def in_common_words(self, payload: Json) -> Json:
        common = renamed(payload, {"hookEventName": "hook_event_name"})
        common.setdefault("session_id", payload.get("sessionId"))
        if "agentName" in payload:  # that event has no name
            common.setdefault("hook_event_name", "SubagentStart")
        if parent := payload.get("parent_agent_id"):
            common["session_id"] = parent
        name, given = payload.get("tool_name", ""), payload.get("tool_input")
        common["tool_name"] = _VS_CODE_TOOLS.get(name, name)
        if common["tool_name"] in (*self.editors, *self.readers):
            is_a_patch = isinstance(given, str)
            common["tool_input"] = {"patch": given} if is_a_patch else renamed(given or {}, _FIELDS)
        elif name == "fetch_webpage":
            common["tool_input"] = {"url": " ".join((given or {}).get("urls", []))}
        return common

    def read_edits(self, event: Event, payload: Json) -> None:
        given = payload["tool_input"]
        if "replacements" in given:
            for replacement in given["replacements"]:
                event.edits.append(file_edit(event, renamed(replacement, _FIELDS)))
        elif "code" in given:  # a sketch of the change, which a second model works into the file
            path = event.locate(given["file_path"])
            event.edits = [(path, Edit(content=given["code"], old=read_or_empty(path)))]
        else:
            super().read_edits(event, payload)

    def mcp_names(self, payload: Json) -> list[str]:
        name = str(payload["tool_name"])
        if not name.startswith("mcp_"):
            return super().mcp_names(payload)
        parts = name.split("_")[1:]  # VS Code's form
        return [f"{'_'.join(parts[:at])}/{'_'.join(parts[at:])}" for at in range(1, len(parts))]

    def read_event(self, payload: Json) -> Event | None:
        event = super().read_event(payload)
        if event:
            event.keeps_context = False  # a resume loses what hooks have said
        return None if event and event.kind == STOP and event.agent else event

    def read_run(self, event: Event, payload: Json) -> None:
        if event.kind == AFTER:
            event.text = text_in((payload.get("tool_result") or {}).get("text_result_for_llm"))
            event.text = event.text or str(payload.get("tool_response") or "")
            if ended := re.search(r"exit code (-?\d+)>\s*$", event.text):
                event.passed = ended[1] == "0"

    def write_reply(self, reply: Reply, event: Event | None) -> Json:
        answer = super().write_reply(reply, event)
        is_before = event is not None and event.kind == BEFORE
        if event and reply.block:
            denial = {"permissionDecision": "deny", "permissionDecisionReason": reply.block}
            output = denial if is_before else {"decision": "block", "reason": reply.block}
            answer["hookSpecificOutput"] = {"hookEventName": event.name, **output}
        # The CLI shows the user no message of a hook's, so the model is asked to.
        context = "" if is_before else reply.context
        if context := f"{context}\n{reply.notice_for_the_model}".strip():
            answer["additionalContext"] = context
        return answer

    def read_reply(self, answer: Json) -> Reply:
        output = answer.get("hookSpecificOutput", {})
        is_denied = output.get("permissionDecision") == "deny"
        block = output["permissionDecisionReason"] if is_denied else ""
        return Reply(answer.get("additionalContext", ""), block, answer.get("systemMessage", ""))

    def folder(self, project: Project) -> str:
        return os.path.join(project, ".github") if project else self.user_folder()

    def switch_files(self, project: Project) -> list[str]:
        files = [f"{self.user_folder()}/{name}.json" for name in ("config", "settings")]
        for name in ("settings", "settings.local") if project else ():
            files += [f"{project}/.claude/{name}.json", f"{project}/.github/copilot/{name}.json"]
        return files + super().switch_files(project)

    def rule_front_matter(self, globs: list[str]) -> str:
        return f"applyTo: {json.dumps(','.join(globs) or '**', ensure_ascii=False)}"

    def messages_in(self, row: Json) -> Iterator[Message]:
        kind, data = row.get("type"), row.get("data") or {}
        if kind == "user.message" and data.get("delivery") != "queued" and not row.get("agentId"):
            yield Message("user", data["content"], data.get("messageId"))
        elif kind == "assistant.message" and data.get("content"):
            yield Message("agent", data["content"], data.get("messageId"))
        elif kind == "tool.execution_start" and data.get("toolName") == "bash":
            yield Message("ran", data["arguments"]["command"], data["toolCallId"])
        elif kind == "tool.execution_complete" and data.get("shellExecution", {}).get("exitCode"):
            output = data["result"]["content"].rpartition("<shellId")[0]
            yield Message("failed", output, data["toolCallId"])


CLIENT = Copilot()
