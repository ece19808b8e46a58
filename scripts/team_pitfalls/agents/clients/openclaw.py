"""OpenClaw."""

import json
import os
from collections.abc import Iterator

from team_pitfalls.agents.clients.client import Client
from team_pitfalls.agents.clients.event import AFTER, BEFORE, PROMPT, START, STOP, Event, Message
from team_pitfalls.agents.clients.parts.config import ProjectRoot
from team_pitfalls.agents.clients.parts.plugin import PluginConfig, PluginProtocol
from team_pitfalls.agents.clients.parts.tool_events import extract_text, rename_fields
from team_pitfalls.agents.clients.parts.transcripts import Transcripts, query_database
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.refusal import Refusal

_PLUGIN_ID = "team-pitfalls"
_EVENTS = {
    "system_context": START,  # `before_prompt_build` gives both of these
    "before_prompt_build": PROMPT,
    "before_tool_call": BEFORE,
    "tool_result": AFTER,
    "before_agent_finalize": STOP,
}
_COMMON_FIELD_NAMES = {
    "path": "file_path",
    "oldText": "old_string",
    "newText": "new_string",
    "input": "patch",
}
_PLUGIN_ENTRY = {"enabled": True, "hooks": {"allowConversationAccess": True}}
_MANIFESTS = {
    "package.json": {
        "name": _PLUGIN_ID,
        "version": "1.0.0",
        "type": "module",
        "openclaw": {"extensions": ["./index.js"]},
    },
    "openclaw.plugin.json": {
        "id": _PLUGIN_ID,
        "activation": {"onStartup": True},
        "contracts": {"agentToolResultMiddleware": ["openclaw"]},
        "configSchema": {"type": "object"},
    },
}
_SESSIONS_SQL = """
    SELECT session_id, coalesce(json_extract(event_json, '$.cwd'), '') FROM transcript_events
    WHERE json_extract(event_json, '$.type') = 'session' ORDER BY created_at"""
_EVENTS_SQL = (
    "SELECT event_json, event_zstd FROM transcript_events WHERE session_id = ? ORDER BY seq"
)


class OpenClawProtocol(PluginProtocol):
    events = _EVENTS
    shell = "exec"
    editors = "write", "edit", "apply_patch"
    readers = ("read",)
    web = "web_fetch", "web_search"
    mcp_prefix = ""
    answer_field = "last_assistant_message"
    can_ask = True

    def normalize_payload(self, payload: Json) -> Json:
        event, context = payload["event"], payload["context"]
        arguments = event.get("params") or event.get("args") or {}
        if event.get("toolName") in self.editors:
            edits = [
                rename_fields(edit, _COMMON_FIELD_NAMES) for edit in arguments.get("edits", [])
            ]
            arguments = rename_fields(arguments, _COMMON_FIELD_NAMES) | {"edits": edits}
        session_key = context.get("sessionKey") or ""
        # A heartbeat or a timer has another trigger, and another session has another origin.
        origin = (context.get("inputProvenance") or {}).get("kind", "external_user")
        is_typed = context.get("trigger", "user") == "user" and origin == "external_user"
        return {
            "hook_event_name": payload["hook"],
            "cwd": event.get("cwd") or payload.get("workspace"),
            "session_id": context.get("sessionId"),
            "agent_id": session_key if ":subagent:" in session_key else "",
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
            event.text = extract_text(payload["result"].get("content"))
            code = payload["result"].get("details", {}).get("exitCode")
            event.passed = None if code is None else code == 0

    def write_event(self, event: Event) -> Json:
        call = {"toolName": self.shell, "params": {"command": event.command}}
        return {
            "first": event.kind == START,
            "hook": self.list_event_names(event.kind)[0],
            "workspace": event.cwd,
            "event": {"prompt": event.text, **call},
            "context": {"sessionId": event.session},
        }


class OpenClawConfig(PluginConfig):
    folder_name = ".openclaw"
    folder_variable = "OPENCLAW_STATE_DIR"
    takes_comments = True
    template = "openclaw.js"
    plugin_file = f"extensions/{_PLUGIN_ID}/index.js"

    def skills_folder(self, project: ProjectRoot) -> str:
        return f"{project}/.agents/skills" if project else super().skills_folder(None)

    def settings_path(self, project: ProjectRoot) -> str:
        # A project's plugin is enabled in the user's settings too.
        return os.environ.get("OPENCLAW_CONFIG_PATH") or f"{self.user_folder()}/openclaw.json"

    def own_files(self, project: ProjectRoot, command: str) -> dict[str, tuple[str, str]]:
        files = super().own_files(project, command)
        folder = os.path.dirname(self.hooks_path(project))
        for name, manifest in _MANIFESTS.items():
            files[f"{folder}/{name}"] = "a manifest", json.dumps(manifest, indent=2) + "\n"
        return files

    def with_hooks(self, settings: Json, command: str) -> Json:
        plugins = dict(settings.get("plugins", {}))
        plugins["entries"] = {**plugins.get("entries", {}), _PLUGIN_ID: _PLUGIN_ENTRY}
        if plugins.get("allow") and _PLUGIN_ID not in plugins["allow"]:
            plugins["allow"] = [*plugins["allow"], _PLUGIN_ID]
        return {**settings, "plugins": plugins}

    def without_hooks(self, settings: Json) -> Json:
        plugins = dict(settings.get("plugins", {}))
        if _PLUGIN_ID not in plugins.get("entries", {}):
            return settings
        entries = plugins.pop("entries")
        other_entries = {name: entry for name, entry in entries.items() if name != _PLUGIN_ID}
        if other_entries:
            plugins["entries"] = other_entries
        # If ours is the only allowed plugin, the list stays: an empty one would allow every plugin.
        others_allowed = [name for name in plugins.get("allow", []) if name != _PLUGIN_ID]
        if others_allowed:
            plugins["allow"] = others_allowed
        if plugins:
            return {**settings, "plugins": plugins}
        return {name: value for name, value in settings.items() if name != "plugins"}

    def hooks_are_on(self, settings: Json) -> bool:
        plugins = settings.get("plugins", {})
        allow_list = plugins.get("allow")
        passes_allow_list = not allow_list or _PLUGIN_ID in allow_list
        is_allowed = passes_allow_list and _PLUGIN_ID not in plugins.get("deny", [])
        return bool(plugins.get("enabled", True)) and is_allowed

    def find_hook_commands(self, settings: Json, project: ProjectRoot, kind: str) -> list[str]:
        entry = settings.get("plugins", {}).get("entries", {}).get(_PLUGIN_ID, {})
        if not entry.get("enabled") or not entry.get("hooks", {}).get("allowConversationAccess"):
            raise Refusal("doctor", f"is not enabled in {self.settings_path(project)}")
        return super().find_hook_commands(settings, project, kind)


class OpenClawTranscripts(Transcripts):
    globs = ("agents/*/agent/openclaw-agent.sqlite",)

    def list_conversations(self, database: str) -> list[tuple[str, str]]:
        return list(query_database(database, _SESSIONS_SQL))

    def read_rows(self, database: str, conversation: str) -> Iterator[str]:
        import zstandard  # Imported here to keep the gate quick.

        for text, compressed in query_database(database, _EVENTS_SQL, conversation):
            yield text or zstandard.ZstdDecompressor().stream_reader(compressed).read().decode()

    def parse_row(self, row: Json) -> Iterator[Message]:
        message = row["message"] if row.get("type") == "message" else {}
        role, content = message.get("role"), message.get("content")
        if role == "toolResult" and message.get("details", {}).get("exitCode"):
            yield Message(
                "failed", extract_text(content), _normalize_call_id(message["toolCallId"])
            )
        elif role == "user":
            yield Message("user", extract_text(content), row.get("id"))
        elif role == "assistant":
            for part in content or []:
                if part.get("type") == "text":
                    yield Message("agent", part["text"])
                elif part.get("name") == OpenClawProtocol.shell:
                    yield Message(
                        "ran", part["arguments"]["command"], _normalize_call_id(part["id"])
                    )


def _normalize_call_id(call_id: str) -> str:
    """The client drops underscores from an id when it replays a call."""
    return call_id.replace("_", "")


_PROTOCOL = OpenClawProtocol()
_CONFIG = OpenClawConfig(_PROTOCOL)
CLIENT = Client("OpenClaw", _PROTOCOL, _CONFIG, OpenClawTranscripts(_CONFIG))
