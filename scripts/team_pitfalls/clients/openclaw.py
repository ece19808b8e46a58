"""OpenClaw."""

import json
import os
from collections.abc import Iterator

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.clients.client import Project
from team_pitfalls.clients.event import AFTER, BEFORE, PROMPT, START, STOP, Event, Message
from team_pitfalls.clients.plugin import Plugin, query
from team_pitfalls.clients.tool_events import renamed, text_in

_ID = "team-pitfalls"
_EVENTS = {
    "system_context": START,  # `before_prompt_build` gives both of these
    "before_prompt_build": PROMPT,
    "before_tool_call": BEFORE,
    "tool_result": AFTER,
    "before_agent_finalize": STOP,
}
_FIELDS = {"path": "file_path", "oldText": "old_string", "newText": "new_string", "input": "patch"}
_ENTRY = {"enabled": True, "hooks": {"allowConversationAccess": True}}
_MANIFESTS = {
    "package.json": {
        "name": _ID,
        "version": "1.0.0",
        "type": "module",
        "openclaw": {"extensions": ["./index.js"]},
    },
    "openclaw.plugin.json": {
        "id": _ID,
        "activation": {"onStartup": True},
        "contracts": {"agentToolResultMiddleware": ["openclaw"]},
        "configSchema": {"type": "object"},
    },
}
_HEADS = """
    SELECT session_id, coalesce(json_extract(event_json, '$.cwd'), '') FROM transcript_events
    WHERE json_extract(event_json, '$.type') = 'session' ORDER BY created_at"""
_ROWS = "SELECT event_json, event_zstd FROM transcript_events WHERE session_id = ? ORDER BY seq"


class OpenClaw(Plugin):
    title = "OpenClaw"
    events = _EVENTS
    shell = "exec"
    editors = "write", "edit", "apply_patch"
    readers = ("read",)
    web = "web_fetch", "web_search"
    mcp_start = ""
    answer_field = "last_assistant_message"
    can_ask = True
    folder_name = ".openclaw"
    folder_variable = "OPENCLAW_STATE_DIR"
    takes_comments = True
    template = "openclaw.js"
    plugin_file = f"extensions/{_ID}/index.js"
    transcripts = ("agents/*/agent/openclaw-agent.sqlite",)

    def in_common_words(self, payload: Json) -> Json:
        event, context = payload["event"], payload["context"]
        arguments = event.get("params") or event.get("args") or {}
        if event.get("toolName") in self.editors:
            edits = [renamed(each, _FIELDS) for each in arguments.get("edits", [])]
            arguments = renamed(arguments, _FIELDS) | {"edits": edits}
        key = context.get("sessionKey") or ""
        is_typed = context.get("trigger", "user") == "user"  # not a heartbeat or a timer
        return {
            "hook_event_name": payload["hook"],
            "cwd": event.get("cwd") or payload.get("workspace"),
            "session_id": context.get("sessionId"),
            "agent_id": key if ":subagent:" in key else "",
            "stop_hook_active": event.get("stopHookActive"),
            "last_assistant_message": event.get("lastAssistantMessage"),
            "prompt": event.get("prompt", "") if is_typed else "",
            "tool_name": event.get("toolName"),
            "tool_input": arguments,
            "tool_use_id": event.get("toolCallId"),
            "result": event.get("result") or {},
            "is_error": event.get("isError"),
        }

    def read_edits(self, event: Event, payload: Json) -> None:
        if not payload["is_error"]:
            super().read_edits(event, payload)

    def read_run(self, event: Event, payload: Json) -> None:
        event.cwd = event.locate(payload["tool_input"].get("workdir") or "")
        if event.kind == AFTER:
            event.text = text_in(payload["result"].get("content"))
            code = payload["result"].get("details", {}).get("exitCode")
            event.passed = None if code is None else code == 0

    def write_event(self, event: Event) -> Json:
        call = {"toolName": self.shell, "params": {"command": event.command}}
        return {
            "first": event.kind == START,
            "hook": self.names_of(event.kind)[0],
            "workspace": event.cwd,
            "event": {"prompt": event.text, **call},
            "context": {"sessionId": event.session},
        }

    def skills_folder(self, project: Project) -> str:
        return f"{project}/.agents/skills" if project else super().skills_folder(None)

    def settings_path(self, project: Project) -> str:
        # A project's plugin is enabled in the user's settings too.
        return os.environ.get("OPENCLAW_CONFIG_PATH") or f"{self.user_folder()}/openclaw.json"

    def own_files(self, project: Project, command: str) -> dict[str, tuple[str, str]]:
        files = super().own_files(project, command)
        folder = os.path.dirname(self.hooks_path(project))
        for name, manifest in _MANIFESTS.items():
            files[f"{folder}/{name}"] = "a manifest", json.dumps(manifest, indent=2) + "\n"
        return files

    def with_hooks(self, settings: Json, command: str) -> Json:
        plugins = dict(settings.get("plugins", {}))
        plugins["entries"] = {**plugins.get("entries", {}), _ID: _ENTRY}
        if plugins.get("allow") and _ID not in plugins["allow"]:
            plugins["allow"] = [*plugins["allow"], _ID]
        return {**settings, "plugins": plugins}

    def without_hooks(self, settings: Json) -> Json:
        plugins = dict(settings.get("plugins", {}))
        if _ID not in plugins.get("entries", {}):
            return settings
        if others := {id: entry for id, entry in plugins.pop("entries").items() if id != _ID}:
            plugins["entries"] = others
        # An empty list would allow every plugin.
        if others_allowed := [id for id in plugins.get("allow", []) if id != _ID]:
            plugins["allow"] = others_allowed
        rest = {name: value for name, value in settings.items() if name != "plugins"}
        return {**settings, "plugins": plugins} if plugins else rest

    def hooks_are_on(self, settings: Json) -> bool:
        plugins = settings.get("plugins", {})
        is_allowed = _ID in (plugins.get("allow") or [_ID]) and _ID not in plugins.get("deny", [])
        return bool(plugins.get("enabled", True)) and is_allowed

    def commands_for(self, settings: Json, project: Project, kind: str) -> list[str]:
        entry = settings.get("plugins", {}).get("entries", {}).get(_ID, {})
        if not entry.get("enabled") or not entry.get("hooks", {}).get("allowConversationAccess"):
            raise Refusal("doctor", f"is not enabled in {self.settings_path(project)}")
        return super().commands_for(settings, project, kind)

    def conversations_in(self, database: str) -> list[tuple[str, str]]:
        return list(query(database, _HEADS))

    def rows_of(self, database: str, conversation: str) -> Iterator[str]:
        import zstandard  # the gate has no use for it

        for text, packed in query(database, _ROWS, conversation):
            yield text or zstandard.ZstdDecompressor().stream_reader(packed).read().decode()

    def messages_in(self, row: Json) -> Iterator[Message]:
        message = row["message"] if row.get("type") == "message" else {}
        role, content = message.get("role"), message.get("content")
        if role == "toolResult" and message.get("details", {}).get("exitCode"):
            yield Message("failed", text_in(content), _plain(message["toolCallId"]))
        elif role == "user":
            yield Message("user", text_in(content), row.get("id"))
        elif role == "assistant":
            for part in content or []:
                if part.get("type") == "text":
                    yield Message("agent", part["text"])
                elif part.get("name") == self.shell:
                    yield Message("ran", part["arguments"]["command"], _plain(part["id"]))


def _plain(id: str) -> str:
    """The client drops underscores from an id when it replays a call."""
    return id.replace("_", "")


CLIENT = OpenClaw()
