"""The form of hooks that Claude Code, Codex and Gemini CLI share, each with names of its own."""

import json
import os
import re
from abc import abstractmethod

from team_pitfalls.base.edit import Edit, Replacement
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.clients.client import TIMEOUT_SECONDS, Client
from team_pitfalls.clients.event import AFTER, BEFORE, PROMPT, Event, Reply
from team_pitfalls.clients.typed import typed_by_user

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_OURS = r"pitfalls'? hook \w+"
_CANNOT_START = "team-pitfalls could not start, so no lesson is in force. Run: pitfalls doctor"


class JsonHooks(Client):
    """A client whose settings list commands by event, and which sends each event as JSON."""

    events: dict[str, str]  # our kind for each of its events
    shell: str  # its tool for commands
    editors: tuple[str, ...]  # its tools for changing files
    readers: tuple[str, ...] = ()  # its tools for reading files
    web: tuple[str, ...] = ()  # and for the web
    mcp_start = "mcp__"  # of the name of each MCP tool
    second = 1  # in its unit for timeouts

    @abstractmethod
    def read_edits(self, event: Event, payload: Json) -> None:
        """Fill in the files that an editor changes."""

    @abstractmethod
    def read_run(self, event: Event, payload: Json) -> None:
        """Fill in what else is known of a command, such as how it ended."""

    def tools_at(self, name: str) -> tuple[str, ...]:
        """The tools that concern us at an event."""
        others = *self.readers, *self.web, f"{self.mcp_start}.*"
        is_told_late = self.events[name] == AFTER and self.drops_early_context
        if self.events[name] == BEFORE or is_told_late:
            return self.shell, *self.editors, *others
        return (self.shell, *self.editors) if self.events[name] == AFTER else ()

    def mcp_name(self, payload: Json) -> str:
        """An MCP tool as `server/tool`."""
        return str(payload["tool_name"]).removeprefix(self.mcp_start).replace("__", "/", 1)

    def read_tools(self, event: Event, payload: Json) -> list[tuple[str, str]]:
        """The reads, uses of the web and MCP calls that another tool makes."""
        name, given = payload["tool_name"], payload.get("tool_input") or {}
        if name in self.readers:
            paths = _texts_at(given, "file_path", "path", "absolute_path", "include", "paths")
            return [("read", os.path.join(event.cwd, path)) for path in paths]
        if name in self.web:
            return [("web", text) for text in _texts_at(given, "url", "query", "prompt")[:1]]
        if name.startswith(self.mcp_start):
            arguments = json.dumps(given, ensure_ascii=False, separators=(",", ":"))
            return [(self.mcp_name(payload), arguments)]
        return []

    def read_event(self, payload: Json) -> Event | None:
        name = payload["hook_event_name"]
        if name not in self.events:
            return None
        event = Event(self.events[name], str(payload.get("cwd") or os.getcwd()), name)
        event.session = str(payload.get("session_id") or "")
        event.agent = str(payload.get("agent_id") or "")
        event.repeated = bool(payload.get("stop_hook_active"))
        event.resumes = payload.get("source") in ("resume", "compact")
        if event.kind == PROMPT:
            event.text = typed_by_user(_text(payload["prompt"]))
        elif event.kind not in (BEFORE, AFTER):
            pass
        elif payload["tool_name"] == self.shell:
            event.command = _text(payload["tool_input"]["command"])
            self.read_run(event, payload)
        elif payload["tool_name"] in self.editors:
            self.read_edits(event, payload)
        elif tools := self.read_tools(event, payload):
            event.tools = tools
        else:
            return None
        return event

    def write_reply(self, reply: Reply, event: Event | None) -> Json:
        # This is the one spelling that all three clients take, and Codex refuses any other key.
        answer: Json = {}
        if reply.notice:
            answer["systemMessage"] = reply.notice
        if reply.block:
            answer |= {"decision": "block", "reason": reply.block}
        elif event and (reply.context or reply.ask):
            output = {"hookEventName": event.name}
            if reply.context:
                output["additionalContext"] = reply.context
            if reply.ask:
                output |= {"permissionDecision": "ask", "permissionDecisionReason": reply.ask}
            answer["hookSpecificOutput"] = output
        return answer

    def with_hooks(self, settings: Json, command: str) -> Json:
        # A hook that cannot start would block every prompt, or else pass in silence.
        notice = json.dumps(self.write_reply(Reply(notice=_CANNOT_START), None))
        hook = {
            "type": "command",
            "command": f"{command} || echo '{notice}' || true",
            "timeout": TIMEOUT_SECONDS * self.second,
        }
        result = self.without_hooks(settings)
        for name in self.events:
            group: Json = {"hooks": [hook]}
            if tools := self.tools_at(name):
                group = {"matcher": "|".join(tools), **group}
            result = with_list(result, "hooks", name, [*list_in(result, "hooks", name), group])
        return result

    def without_hooks(self, settings: Json) -> Json:
        for name in settings.get("hooks", {}):
            if not _our_groups(settings, name):
                continue
            kept = []
            for group in list_in(settings, "hooks", name):
                if others := [hook for hook in group.get("hooks", []) if not _is_ours(hook)]:
                    kept.append({**group, "hooks": others})
            settings = with_list(settings, "hooks", name, kept)
        return settings

    def commands_for(self, settings: Json, kind: str) -> list[str]:
        is_enabled = settings.get("hooksConfig", {}).get("enabled", True)
        if not is_enabled or settings.get("disableAllHooks"):
            raise Refusal("doctor", "turns all hooks off")
        return [self._command_at(settings, name) for name in self._names_of(kind)]

    def sees_other_tools(self, settings: Json) -> bool:
        groups = _our_groups(settings, self._names_of(BEFORE)[0])
        matchers = [group.get("matcher", "") for group in groups]
        return any(matcher in ("", "*") or self.mcp_start in matcher for matcher in matchers)

    def write_event(self, event: Event) -> Json:
        name = self._names_of(event.kind)[0]
        payload: Json = {"hook_event_name": name, "session_id": event.session, "cwd": event.cwd}
        if event.command is None:
            return payload | {"prompt": event.text}
        return payload | {"tool_name": self.shell, "tool_input": {"command": event.command}}

    def read_reply(self, answer: Json) -> Reply:
        context = answer.get("hookSpecificOutput", {}).get("additionalContext", "")
        block = answer.get("reason", "") if answer.get("decision") == "block" else ""
        return Reply(context, block, answer.get("systemMessage", ""))

    def folder_of_transcript(self, file: str, head: str) -> str | None:
        named = re.search(r'"cwd": ?("(?:[^"\\\n]|\\["\\/]|\\u[0-9a-f]{4})*")', head)
        return str(json.loads(named[1])) if named else None

    def _names_of(self, kind: str) -> list[str]:
        return [name for name, its_kind in self.events.items() if its_kind == kind]

    def _command_at(self, settings: Json, name: str) -> str:
        groups = _our_groups(settings, name)
        if not groups:
            raise Refusal("doctor", f"has no {name} hook of ours")
        matcher = groups[0].get("matcher", "")
        for tool in self.tools_at(name)[:2]:  # the shell, and the editor that every version has
            if matcher not in ("", "*") and tool not in re.split(r"[|()^$]", matcher):
                raise Refusal("doctor", f"leaves {tool} out of {name}")
        return str(next(filter(_is_ours, groups[0]["hooks"]))["command"])


def file_edit(event: Event, given: Json) -> tuple[str, Edit]:
    """The file that a write or a replacement changes, and how."""
    path = os.path.join(event.cwd, given["file_path"])
    if "content" in given:
        return path, Edit(content=_text(given["content"]))
    replacements = []
    for each in given.get("edits") or [given]:
        is_many = each.get("replace_all") or each.get("allow_multiple")
        everywhere = bool(is_many or each.get("expected_replacements", 1) > 1)
        old, new = _text(each.get("old_string", "")), _text(each.get("new_string", ""))
        replacements.append(Replacement(old, new, everywhere))
    return path, Edit(replacements=replacements)


def text_in(content: object) -> str:
    """The text of a transcript's content, which may come in parts."""
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if part.get("text"))
    return _text(content or "")


def list_in(settings: Json, table: str, key: str) -> "list[Any]":
    """A list in a table of the settings."""
    items = settings.get(table, {}).get(key, [])
    if not isinstance(items, list):
        raise TypeError(f"{table}.{key} is not a list")
    return items


def with_list(settings: Json, table: str, key: str, items: "list[Any]") -> Json:
    """Settings with another such list. An empty list goes, and so does an empty table."""
    section = {**settings.get(table, {}), key: items}
    if not items:
        del section[key]
    result = {**settings, table: section}
    if not section:
        del result[table]
    return result


def _our_groups(settings: Json, name: str) -> list[Json]:
    groups = list_in(settings, "hooks", name)
    return [group for group in groups if any(map(_is_ours, group.get("hooks", [])))]


def _is_ours(hook: Json) -> bool:
    return re.search(_OURS, hook.get("command", "")) is not None


def _texts_at(given: Json, *keys: str) -> list[str]:
    values = [given[key] for key in keys if given.get(key)]
    return [
        _text(each) for value in values for each in (value if isinstance(value, list) else [value])
    ]


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("text was expected")
    return value
