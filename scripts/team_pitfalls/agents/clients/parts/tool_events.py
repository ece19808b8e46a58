"""Reading an event. Each payload is first converted to the field names that most clients use."""

import json
import os
from abc import abstractmethod

from team_pitfalls.agents.clients.event import AFTER, BEFORE, PROMPT, STOP, Event
from team_pitfalls.agents.clients.parts.protocol import HookProtocol
from team_pitfalls.agents.clients.parts.typed import extract_typed_text
from team_pitfalls.base.edit import Edit, Replacement
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.names import POWERSHELL
from team_pitfalls.base.system import USUAL_SHELL, normalize_path

# VS Code's tools, each with the tool of Claude Code and Copilot CLI that does the same.
VS_CODE_TOOLS = {
    "run_in_terminal": "Bash",
    "create_file": "Write",
    "replace_string_in_file": "Edit",
    "multi_replace_string_in_file": "Edit",
    "insert_edit_into_file": "Edit",
    "apply_patch": "Edit",
    "read_file": "Read",
    "fetch_webpage": "WebFetch",
}


class ToolEvents(HookProtocol):
    """A client that sends events for prompts and for named tools."""

    events: dict[str, str]  # Our kind of event for each of the client's event names.
    shell: str  # Its tool for running commands.
    powershell = ""  # Its tool for PowerShell, if that is a separate one.
    editors: tuple[str, ...]  # Its tools for changing files.
    readers: tuple[str, ...] = ()  # Its tools for reading files.
    web: tuple[str, ...] = ()  # Its tools for fetching from or searching the web.
    skill_loaders: tuple[str, ...] = ()  # Its tools for loading a skill.
    mcp_prefix = "mcp__"  # The start of each MCP tool's name.
    mcp_separator = "__"  # What stands between the server and the tool in that name.

    @property
    def shells(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.shell, self.powershell)))

    def detect_shell_language(self, tool: str) -> str:
        """Most clients run PowerShell on Windows, even where they call the tool `Bash`."""
        return POWERSHELL if tool == self.powershell else USUAL_SHELL

    def normalize_payload(self, payload: Json) -> Json:
        """The payload with `hook_event_name`, `session_id`, `cwd`, `tool_name` and so on."""
        return payload

    def read_edits(self, event: Event, payload: Json) -> None:
        """Fill in the files that an editor changes."""
        tool_input = payload["tool_input"]
        if "patch" in tool_input:
            event.edits = parse_patch_edits(event, tool_input["patch"])
        else:
            event.edits = [parse_file_edit(event, tool_input)]

    @abstractmethod
    def read_run(self, event: Event, payload: Json) -> None:
        """Fill in what else is known of a command, such as how it ended."""

    def list_mcp_names(self, payload: Json) -> list[str]:
        """Return each `server/tool` that the tool's name may mean. Empty if it is not MCP."""
        name = str(payload["tool_name"])
        if not name.startswith(self.mcp_prefix):
            return []
        return split_mcp_name(name.removeprefix(self.mcp_prefix), self.mcp_separator)

    def read_tools(self, event: Event, payload: Json) -> list[tuple[str, str]]:
        """Return the name and input of each read, web request, skill load or MCP call."""
        name = payload["tool_name"]
        tool_input = payload.get("tool_input") or {}
        if name in self.readers:
            paths = _collect_texts(
                tool_input, "file_path", "path", "absolute_path", "include", "paths"
            )
            return [("read", event.locate(path)) for path in paths]
        if name in self.web:
            targets = _collect_texts(tool_input, "url", "query", "prompt")
            return [("web", targets[0])] if targets else []
        if name in self.skill_loaders:
            skills = _collect_texts(tool_input, "skill", "name")
            # A plugin's skill is called `plugin:name`, and only the name is kept.
            return [("skill", skill.rpartition(":")[2]) for skill in skills]
        arguments = json.dumps(tool_input, ensure_ascii=False, separators=(",", ":"))
        return [(mcp_name, arguments) for mcp_name in self.list_mcp_names(payload)]

    def read_event(self, payload: Json) -> Event | None:
        payload = self.normalize_payload(payload)
        name = payload["hook_event_name"]
        if name not in self.events:
            return None
        cwd = normalize_path(str(payload.get("cwd") or os.getcwd()))
        event = Event(self.events[name], cwd, name)
        event.session = str(payload.get("session_id") or "")
        event.agent = str(payload.get("agent_id") or "")
        event.call_id = str(payload.get("tool_use_id") or "")
        event.repeated = bool(payload.get("stop_hook_active"))
        event.resumes = payload.get("source") in ("resume", "compact")
        event.keeps_context = payload.get("source") == "resume"
        if event.kind == PROMPT:
            event.text = extract_typed_text(_require_text(payload["prompt"]))
        elif event.kind == STOP and self.answer_field:
            event.answer = extract_text(payload.get(self.answer_field))
        elif event.kind not in (BEFORE, AFTER):
            pass
        elif payload["tool_name"] in self.shells:
            event.command = _require_text(payload["tool_input"]["command"])
            event.language = self.detect_shell_language(payload["tool_name"])
            self.read_run(event, payload)
        elif payload["tool_name"] in self.editors:
            self.read_edits(event, payload)
        elif tools := self.read_tools(event, payload):
            event.tools = tools
            if event.kind == AFTER:
                event.passed = not _has_failed(payload)
        else:
            return None
        return event

    def list_event_names(self, kind: str) -> list[str]:
        """Return the client's names for its events of one kind."""
        return [name for name, event_kind in self.events.items() if event_kind == kind]


def split_mcp_name(name: str, separator: str) -> list[str]:
    """Return every way to read a name as `server/tool`, since either may contain the separator.

    For example, "a_b_c" with the separator "_" gives "a/b_c" and "a_b/c".
    """
    parts = name.split(separator)
    names = []
    for boundary in range(1, len(parts)):
        server = separator.join(parts[:boundary])
        tool = separator.join(parts[boundary:])
        names.append(f"{server}/{tool}")
    return names


def rename_fields(tool_input: Json, names: dict[str, str]) -> Json:
    """A tool's input, with other names for some fields."""
    return {names.get(name, name): value for name, value in tool_input.items()}


def parse_file_edit(event: Event, tool_input: Json) -> tuple[str, Edit]:
    """The file that a write or a replacement changes, and how."""
    path = event.locate(tool_input["file_path"])
    if "content" in tool_input:
        return path, Edit(content=_require_text(tool_input["content"]))
    replacements = []
    for edit in tool_input.get("edits") or [tool_input]:
        replaces_all = edit.get("replace_all") or edit.get("allow_multiple")
        everywhere = bool(replaces_all or edit.get("expected_replacements", 1) > 1)
        old = _require_text(edit.get("old_string", ""))
        new = _require_text(edit.get("new_string", ""))
        replacements.append(Replacement(old, new, everywhere))
    return path, Edit(replacements=replacements)


def parse_patch_edits(event: Event, patch: str) -> list[tuple[str, Edit]]:
    """The files that a patch changes, and how."""
    from team_pitfalls.checks.shell.patch import (
        parse_patch,  # Imported here, since few events need it.
    )

    return [(event.locate(path), edit) for path, edit in parse_patch(patch)]


def extract_text(content: object) -> str:
    """The text of a transcript's content, which may come in parts."""
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if part.get("text"))
    return _require_text(content or "")


def _has_failed(payload: Json) -> bool:
    """Whether a tool other than the shell has failed, by any of the signs that clients give."""
    result = payload.get("tool_response") or payload.get("tool_result") or payload.get("output")
    result_fields = result if isinstance(result, dict) else {}
    if (
        result_fields.get("isError")
        or result_fields.get("error")
        or result_fields.get("result_type") == "failure"
    ):
        return True
    return bool(payload.get("is_error")) or payload["hook_event_name"].endswith("Failure")


def _collect_texts(tool_input: Json, *keys: str) -> list[str]:
    """Return the texts under some keys, each of which may hold one text or a list."""
    texts: list[str] = []
    for key in keys:
        value = tool_input.get(key)
        if isinstance(value, list):
            texts += map(_require_text, value)
        elif value:
            texts.append(_require_text(value))
    return texts


def _require_text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("text was expected")
    return value
