"""OpenCode."""

import json
import os
from collections.abc import Iterator

from team_pitfalls.agents.clients.client import Client
from team_pitfalls.agents.clients.event import AFTER, BEFORE, PROMPT, START, STOP, Event, Message
from team_pitfalls.agents.clients.parts.plugin import PluginConfig, PluginProtocol
from team_pitfalls.agents.clients.parts.tool_events import extract_text, rename_fields
from team_pitfalls.agents.clients.parts.transcripts import Transcripts, query_database
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.names import BASH, POWERSHELL

_COMPACTION = "session.compacted"
_EVENTS = {
    "experimental.chat.system.transform": START,
    _COMPACTION: START,
    "chat.message": PROMPT,
    "tool.execute.before": BEFORE,
    "tool.execute.after": AFTER,
    "session.idle": STOP,
    # A stop is blocked only once. An error uses that up, so an interrupted turn is not restarted.
    "session.error": STOP,
}
_COMMON_FIELD_NAMES = {
    "filePath": "file_path",
    "path": "file_path",
    "oldString": "old_string",
    "newString": "new_string",
    "replaceAll": "replace_all",
    "patchText": "patch",
}
_TOOLS_OF_VERSION_2 = {"shell": "bash", "patch": "apply_patch"}
_PARTS_SQL = """
    SELECT json_extract(message.data, '$.role'), part.data
    FROM message JOIN part ON part.message_id = message.id
    WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id"""


class OpenCodeProtocol(PluginProtocol):
    events = _EVENTS
    shell = "bash"
    editors = "write", "edit", "apply_patch"
    readers = "read", "grep"
    web = "webfetch", "websearch"
    skill_loaders = ("skill",)
    mcp_prefix = ""
    mcp_separator = "_"

    def delivers_context(self, event: Event) -> bool:
        return event.name != _COMPACTION and super().delivers_context(event)

    def normalize_payload(self, payload: Json) -> Json:
        hook_input = payload["input"]
        output = payload.get("output") or {}
        session = hook_input.get("sessionID")
        parent = payload.get("parent")
        arguments = hook_input.get("args") or output.get("args") or {}
        tool = _TOOLS_OF_VERSION_2.get(hook_input.get("tool"), hook_input.get("tool"))
        if tool in (*self.editors, *self.readers):
            arguments = rename_fields(arguments, _COMMON_FIELD_NAMES)
        typed_parts = [part for part in output.get("parts", []) if not part.get("synthetic")]
        return {
            "hook_event_name": payload["hook"],
            "cwd": payload["directory"],
            "session_id": parent or session,
            "agent_id": parent and session,
            "prompt": _unquote(extract_text(typed_parts)),
            "tool_name": tool,
            "tool_input": arguments,
            "tool_use_id": hook_input.get("callID"),
            "output": output,
        }

    def detect_shell_language(self, tool: str) -> str:
        user_shell = os.environ.get("SHELL", "").lower()
        if "pwsh" in user_shell or "powershell" in user_shell:
            return POWERSHELL
        return BASH if user_shell else super().detect_shell_language(tool)

    def read_event(self, payload: Json) -> Event | None:
        event = super().read_event(payload)
        is_subagent_stop = event and event.kind == STOP and event.agent
        return None if is_subagent_stop else event

    def read_run(self, event: Event, payload: Json) -> None:
        event.cwd = event.locate(payload["tool_input"].get("workdir") or "")
        if event.kind == AFTER:
            event.text = extract_text(payload["output"].get("output"))
            event.passed = payload["output"].get("metadata", {}).get("exit") == 0

    def write_event(self, event: Event) -> Json:
        return {
            "first": event.kind == START,
            "hook": self.list_event_names(event.kind)[0],
            "directory": event.cwd,
            "input": {"sessionID": event.session, "tool": self.shell},
            "output": {"parts": [{"text": event.text}], "args": {"command": event.command}},
        }


class OpenCodeConfig(PluginConfig):
    project_markers = ".opencode", "opencode.json", "opencode.jsonc"
    folder_name = ".opencode"
    template = "opencode.js"
    plugin_file = "plugins/team-pitfalls.js"

    def user_folder(self) -> str:
        config_home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        return f"{config_home}/opencode"


class OpenCodeTranscripts(Transcripts):
    globs = ("opencode*.db",)

    def get_folder(self) -> str:
        data_home = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
        return f"{data_home}/opencode"

    def list_conversations(self, database: str) -> list[tuple[str, str]]:
        if database.endswith(".json"):
            session = _load_export(database)["info"]
            return [(session["id"], session["directory"])]
        sql = "SELECT id, directory FROM session WHERE parent_id IS NULL ORDER BY time_created"
        return list(query_database(database, sql))

    def read_rows(self, database: str, conversation: str) -> Iterator[str]:
        for role, part in _read_parts(database, conversation):
            # OpenCode rewrites old parts. The messages that we take from them do not change, so
            # yielding only those keeps our saved positions in the transcript valid.
            for message in self._parse_part(role, part):
                yield json.dumps({"opencode": vars(message)})

    def parse_row(self, row: Json) -> Iterator[Message]:
        if "opencode" in row:
            yield Message(**row["opencode"])

    def _parse_part(self, role: str, part: Json) -> Iterator[Message]:
        if part.get("type") == "text" and not part.get("synthetic"):
            yield Message("user" if role == "user" else "agent", _unquote(part["text"]))
        elif part.get("tool") == OpenCodeProtocol.shell:
            state = part["state"]
            if state.get("metadata", {}).get("exit"):
                yield Message("ran", state["input"]["command"], part["callID"])
                yield Message("failed", state.get("output", ""), part["callID"])


def _read_parts(database: str, conversation: str) -> Iterator[tuple[str, Json]]:
    """Yield the role and the content of each message part, from an export or a database."""
    if database.endswith(".json"):
        for message in _load_export(database)["messages"]:
            for part in message["parts"]:
                yield message["info"]["role"], part
    else:
        for role, part_json in query_database(database, _PARTS_SQL, conversation):
            yield role, json.loads(part_json)


def _unquote(prompt: str) -> str:
    """`opencode run` puts quotes around a prompt of several words."""
    is_quoted = len(prompt) > 1 and prompt[0] == prompt[-1] == '"'
    return prompt[1:-1].replace('\\"', '"') if is_quoted else prompt


def _load_export(file: str) -> Json:
    """What `opencode export` has printed."""
    with open(file, "rb") as stream:
        return dict(json.load(stream))


_PROTOCOL = OpenCodeProtocol()
_CONFIG = OpenCodeConfig(_PROTOCOL)
CLIENT = Client("OpenCode", _PROTOCOL, _CONFIG, OpenCodeTranscripts(_CONFIG))
