"""OpenCode."""

import json
import os
from collections.abc import Iterator

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.names import BASH, POWERSHELL
from team_pitfalls.clients.event import AFTER, BEFORE, PROMPT, START, STOP, Event, Message
from team_pitfalls.clients.plugin import Plugin, query
from team_pitfalls.clients.tool_events import renamed, text_in

_COMPACTION = "session.compacted"
_EVENTS = {
    "experimental.chat.system.transform": START,
    _COMPACTION: START,
    "chat.message": PROMPT,
    "tool.execute.before": BEFORE,
    "tool.execute.after": AFTER,
    "session.idle": STOP,
    "session.error": STOP,  # uses up the hold, so that a turn which the user broke off stays so
}
_FIELDS = {
    "filePath": "file_path",
    "path": "file_path",
    "oldString": "old_string",
    "newString": "new_string",
    "replaceAll": "replace_all",
    "patchText": "patch",
}
_TOOLS_OF_VERSION_2 = {"shell": "bash", "patch": "apply_patch"}
_PARTS = """
    SELECT json_extract(message.data, '$.role'), part.data
    FROM message JOIN part ON part.message_id = message.id
    WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id"""


class OpenCode(Plugin):
    title = "OpenCode"
    events = _EVENTS
    shell = "bash"
    editors = "write", "edit", "apply_patch"
    readers = "read", "grep"
    web = "webfetch", "websearch"
    skill_loaders = ("skill",)
    mcp_start = ""
    mcp_joint = "_"
    project_signs = ".opencode", "opencode.json", "opencode.jsonc"
    folder_name = ".opencode"
    template = "opencode.js"
    plugin_file = "plugins/team-pitfalls.js"
    transcripts = ("opencode*.db",)

    def hears(self, event: Event) -> bool:
        return event.name != _COMPACTION and super().hears(event)

    def in_common_words(self, payload: Json) -> Json:
        given, output = payload["input"], payload.get("output") or {}
        session, parent = given.get("sessionID"), payload.get("parent")
        arguments = given.get("args") or output.get("args") or {}
        tool = _TOOLS_OF_VERSION_2.get(given.get("tool"), given.get("tool"))
        if tool in (*self.editors, *self.readers):
            arguments = renamed(arguments, _FIELDS)
        typed = [part for part in output.get("parts", []) if not part.get("synthetic")]
        return {
            "hook_event_name": payload["hook"],
            "cwd": payload["directory"],
            "session_id": parent or session,
            "agent_id": parent and session,
            "prompt": _unquoted(text_in(typed)),
            "tool_name": tool,
            "tool_input": arguments,
            "tool_use_id": given.get("callID"),
            "output": output,
        }

    def tell_language(self, tool: str) -> str:
        chosen = os.environ.get("SHELL", "").lower()
        if "pwsh" in chosen or "powershell" in chosen:
            return POWERSHELL
        return BASH if chosen else super().tell_language(tool)

    def read_event(self, payload: Json) -> Event | None:
        event = super().read_event(payload)
        return None if event and event.kind == STOP and event.agent else event

    def read_run(self, event: Event, payload: Json) -> None:
        event.cwd = event.locate(payload["tool_input"].get("workdir") or "")
        if event.kind == AFTER:
            event.text = text_in(payload["output"].get("output"))
            event.passed = payload["output"].get("metadata", {}).get("exit") == 0

    def write_event(self, event: Event) -> Json:
        return {
            "first": event.kind == START,
            "hook": self.names_of(event.kind)[0],
            "directory": event.cwd,
            "input": {"sessionID": event.session, "tool": self.shell},
            "output": {"parts": [{"text": event.text}], "args": {"command": event.command}},
        }

    def user_folder(self) -> str:
        return f"{os.environ.get('XDG_CONFIG_HOME') or os.path.expanduser('~/.config')}/opencode"

    def data_folder(self) -> str:
        return f"{os.environ.get('XDG_DATA_HOME') or os.path.expanduser('~/.local/share')}/opencode"

    def conversations_in(self, database: str) -> list[tuple[str, str]]:
        if database.endswith(".json"):
            about = _exported(database)["info"]
            return [(about["id"], about["directory"])]
        sql = "SELECT id, directory FROM session WHERE parent_id IS NULL ORDER BY time_created"
        return list(query(database, sql))

    def rows_of(self, database: str, conversation: str) -> Iterator[str]:
        if database.endswith(".json"):
            messages = _exported(database)["messages"]
            parts = ((each["info"]["role"], part) for each in messages for part in each["parts"])
        else:
            parts = (
                (role, json.loads(part)) for role, part in query(database, _PARTS, conversation)
            )
        for role, part in parts:
            # The client rewrites old parts. What we take from them stays, and so do our places.
            for message in self._messages_of(role, part):
                yield json.dumps({"opencode": vars(message)})

    def messages_in(self, row: Json) -> Iterator[Message]:
        if "opencode" in row:
            yield Message(**row["opencode"])

    def _messages_of(self, role: str, part: Json) -> Iterator[Message]:
        if part.get("type") == "text" and not part.get("synthetic"):
            yield Message("user" if role == "user" else "agent", _unquoted(part["text"]))
        elif part.get("tool") == self.shell and part["state"].get("metadata", {}).get("exit"):
            yield Message("ran", part["state"]["input"]["command"], part["callID"])
            yield Message("failed", part["state"].get("output", ""), part["callID"])


def _unquoted(prompt: str) -> str:
    """`opencode run` puts quotes around a prompt of several words."""
    is_quoted = len(prompt) > 1 and prompt[0] == prompt[-1] == '"'
    return prompt[1:-1].replace('\\"', '"') if is_quoted else prompt


def _exported(file: str) -> Json:
    """What `opencode export` has printed."""
    with open(file, "rb") as stream:
        return dict(json.load(stream))


CLIENT = OpenCode()
