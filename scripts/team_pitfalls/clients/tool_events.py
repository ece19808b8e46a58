"""Reading an event. Each client's payload is first put in the words that most of them use."""

import json
import os
from abc import abstractmethod

from team_pitfalls.base.edit import Edit, Replacement
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.names import POWERSHELL
from team_pitfalls.base.system import USUAL_SHELL, plain_path
from team_pitfalls.clients.client import Client
from team_pitfalls.clients.event import AFTER, BEFORE, PROMPT, STOP, Event
from team_pitfalls.clients.typed import typed_by_user


class ToolEvents(Client):
    """A client that tells of prompts, and of tools by name."""

    events: dict[str, str]  # our kind for each of its events
    shell: str  # its tool for commands
    powershell = ""  # its tool for PowerShell, if that is another
    editors: tuple[str, ...]  # its tools for changing files
    readers: tuple[str, ...] = ()  # its tools for reading files
    web: tuple[str, ...] = ()  # and for the web
    skill_loaders: tuple[str, ...] = ()  # and for loading a skill
    mcp_start = "mcp__"  # of the name of each MCP tool
    mcp_joint = "__"  # between the server and the tool

    @property
    def shells(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.shell, self.powershell)))

    def tell_language(self, tool: str) -> str:
        """Most clients run PowerShell on Windows, even where they call the tool `Bash`."""
        return POWERSHELL if tool == self.powershell else USUAL_SHELL

    def in_common_words(self, payload: Json) -> Json:
        """The payload with `hook_event_name`, `session_id`, `cwd`, `tool_name` and so on."""
        return payload

    def read_edits(self, event: Event, payload: Json) -> None:
        """Fill in the files that an editor changes."""
        given = payload["tool_input"]
        if "patch" in given:
            event.edits = patch_edits(event, given["patch"])
        else:
            event.edits = [file_edit(event, given)]

    @abstractmethod
    def read_run(self, event: Event, payload: Json) -> None:
        """Fill in what else is known of a command, such as how it ended."""

    def mcp_names(self, payload: Json) -> list[str]:
        """An MCP tool as `server/tool`. Either may hold the joint, so there may be several."""
        name = str(payload["tool_name"])
        if not name.startswith(self.mcp_start):
            return []
        parts = name.removeprefix(self.mcp_start).split(self.mcp_joint)
        join = self.mcp_joint.join
        return [f"{join(parts[:at])}/{join(parts[at:])}" for at in range(1, len(parts))]

    def read_tools(self, event: Event, payload: Json) -> list[tuple[str, str]]:
        """The reads, uses of the web and MCP calls that another tool makes."""
        name, given = payload["tool_name"], payload.get("tool_input") or {}
        if name in self.readers:
            paths = _texts_at(given, "file_path", "path", "absolute_path", "include", "paths")
            return [("read", event.locate(path)) for path in paths]
        if name in self.web:
            return [("web", text) for text in _texts_at(given, "url", "query", "prompt")[:1]]
        if name in self.skill_loaders:  # a plugin's skill is called `plugin:name`
            return [
                ("skill", text.rpartition(":")[2]) for text in _texts_at(given, "skill", "name")
            ]
        arguments = json.dumps(given, ensure_ascii=False, separators=(",", ":"))
        return [(each, arguments) for each in self.mcp_names(payload)]

    def read_event(self, payload: Json) -> Event | None:
        payload = self.in_common_words(payload)
        name = payload["hook_event_name"]
        if name not in self.events:
            return None
        event = Event(self.events[name], plain_path(str(payload.get("cwd") or os.getcwd())), name)
        event.session = str(payload.get("session_id") or "")
        event.agent = str(payload.get("agent_id") or "")
        event.call_id = str(payload.get("tool_use_id") or "")
        event.repeated = bool(payload.get("stop_hook_active"))
        event.resumes = payload.get("source") in ("resume", "compact")
        event.keeps_context = payload.get("source") == "resume"
        if event.kind == PROMPT:
            event.text = typed_by_user(_text(payload["prompt"]))
        elif event.kind == STOP and self.answer_field:
            event.answer = text_in(payload.get(self.answer_field))
        elif event.kind not in (BEFORE, AFTER):
            pass
        elif payload["tool_name"] in self.shells:
            event.command = _text(payload["tool_input"]["command"])
            event.language = self.tell_language(payload["tool_name"])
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

    def names_of(self, kind: str) -> list[str]:
        """Its events of one kind."""
        return [name for name, its_kind in self.events.items() if its_kind == kind]


def renamed(given: Json, names: dict[str, str]) -> Json:
    """A tool's input, with other names for some fields."""
    return {names.get(name, name): value for name, value in given.items()}


def file_edit(event: Event, given: Json) -> tuple[str, Edit]:
    """The file that a write or a replacement changes, and how."""
    path = event.locate(given["file_path"])
    if "content" in given:
        return path, Edit(content=_text(given["content"]))
    replacements = []
    for each in given.get("edits") or [given]:
        is_many = each.get("replace_all") or each.get("allow_multiple")
        everywhere = bool(is_many or each.get("expected_replacements", 1) > 1)
        old, new = _text(each.get("old_string", "")), _text(each.get("new_string", ""))
        replacements.append(Replacement(old, new, everywhere))
    return path, Edit(replacements=replacements)


def patch_edits(event: Event, patch: str) -> list[tuple[str, Edit]]:
    """The files that a patch changes, and how."""
    from team_pitfalls.shell.patch import edits_in  # few events have a patch

    return [(event.locate(path), edit) for path, edit in edits_in(patch)]


def text_in(content: object) -> str:
    """The text of a transcript's content, which may come in parts."""
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if part.get("text"))
    return _text(content or "")


def _has_failed(payload: Json) -> bool:
    """Whether a tool other than the shell has failed, by any of the signs that clients give."""
    result = payload.get("tool_response") or payload.get("tool_result") or payload.get("output")
    signs = result if isinstance(result, dict) else {}
    if signs.get("isError") or signs.get("error") or signs.get("result_type") == "failure":
        return True
    return bool(payload.get("is_error")) or payload["hook_event_name"].endswith("Failure")


def _texts_at(given: Json, *keys: str) -> list[str]:
    texts: list[str] = []
    for value in filter(None, map(given.get, keys)):
        texts += map(_text, value if isinstance(value, list) else [value])
    return texts


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("text was expected")
    return value
