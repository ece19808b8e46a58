"""Hooks that a client's settings list as commands, by event, in Claude Code's form."""

import json
import re

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.names import ALLOWED_VERBS, PROJECT_LAUNCHER
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.system import HOOKS_RUN_IN_SH
from team_pitfalls.clients.client import (
    CANNOT_START,
    INSTALL_SECONDS,
    OUR_COMMAND,
    TIMEOUT_SECONDS,
    Project,
)
from team_pitfalls.clients.event import AFTER, BEFORE, START, Event, Reply
from team_pitfalls.clients.tool_events import ToolEvents

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class JsonHooks(ToolEvents):
    """A client that starts our command for each event, and sends it the event as JSON."""

    second = 1  # in its unit for timeouts
    lists_permissions = False  # whether its settings have `permissions.allow`
    names_its_version = False  # whether its file of hooks starts with `"version": 1`

    @property
    def mcp_tools(self) -> str:
        """What matches the name of each MCP tool."""
        return f"{self.mcp_start}.*"

    def tools_at(self, name: str) -> tuple[str, ...]:
        """The tools that concern us at an event. With none, the hook has no matcher."""
        others = *self.readers, *self.web, *self.skill_loaders, self.mcp_tools
        is_told_late = self.events[name] == AFTER and BEFORE in self.deaf_at
        if self.events[name] == BEFORE or is_told_late:
            return self.shell, *self.editors, *self.shells[1:], *others
        if self.events[name] == AFTER:
            return self.shell, *self.editors, *self.shells[1:], self.mcp_tools
        return ()

    def write_reply(self, reply: Reply, event: Event | None) -> Json:
        # Codex refuses a reply with any other key.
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

    def group_for(self, name: str, command: str) -> Json:
        """What an event's list gets."""
        hook = {"type": "command", "command": command, "timeout": self.timeout_for(name, command)}
        tools = self.tools_at(name)
        return {"matcher": "|".join(tools), "hooks": [hook]} if tools else {"hooks": [hook]}

    def timeout_for(self, name: str, command: str) -> int:
        """The launcher may install at a conversation's start, which is the first of the events."""
        may_install = PROJECT_LAUNCHER in command and name == self.names_of(START)[0]
        return (INSTALL_SECONDS if may_install else TIMEOUT_SECONDS) * self.second

    def with_hooks(self, settings: Json, command: str) -> Json:
        # A hook that cannot start would block every prompt or tool, or else pass in silence.
        # The launcher says so itself, and a branch that lacks it has no lessons.
        if HOOKS_RUN_IN_SH and PROJECT_LAUNCHER not in command:
            notice = json.dumps(self.write_reply(Reply(notice=CANNOT_START), None))
            command += f" || echo '{notice}' || true"
        else:
            command += " ; exit 0"  # PowerShell 5.1 has no `||`; cmd passes these words on to us
        settings = self.without_hooks(settings)
        for name in self.events:
            groups = [*_list_in(settings, "hooks", name), self.group_for(name, command)]
            settings = _with_list(settings, "hooks", name, groups)
        if self.lists_permissions:
            allowed = [*_list_in(settings, "permissions", "allow"), *self._permissions("pitfalls")]
            if PROJECT_LAUNCHER in command:
                allowed += self._permissions(PROJECT_LAUNCHER)
            settings = _with_list(settings, "permissions", "allow", allowed)
        return {"version": 1, **settings} if self.names_its_version else settings

    def without_hooks(self, settings: Json) -> Json:
        original = settings
        # Beside the events, that table may hold switches.
        for name in self.events.keys() & settings.get("hooks", {}).keys():
            if _our_groups(settings, name):
                kept = filter(None, map(_without_ours, _list_in(settings, "hooks", name)))
                settings = _with_list(settings, "hooks", name, list(kept))
        allowed = _list_in(settings, "permissions", "allow") if self.lists_permissions else []
        ours = self._permissions("pitfalls") + self._permissions(PROJECT_LAUNCHER)
        others = [item for item in allowed if item not in ours]
        if others != allowed:
            settings = _with_list(settings, "permissions", "allow", others)
        return {} if settings != original and list(settings) == ["version"] else settings

    def commands_for(self, settings: Json, project: Project, kind: str) -> list[str]:
        return [self._command_at(settings, name) for name in self.names_of(kind)]

    def sees_other_tools(self, settings: Json, kind: str) -> bool:
        return self._matches_tool(settings, kind, self.mcp_tools)

    def sees_powershell(self, settings: Json) -> bool:
        return self._matches_tool(settings, BEFORE, self.powershell)

    def write_event(self, event: Event) -> Json:
        name = self.names_of(event.kind)[0]
        payload: Json = {"hook_event_name": name, "session_id": event.session, "cwd": event.cwd}
        if event.command is None:
            return payload | {"prompt": event.text}
        return payload | {"tool_name": self.shell, "tool_input": {"command": event.command}}

    def read_reply(self, answer: Json) -> Reply:
        context = answer.get("hookSpecificOutput", {}).get("additionalContext", "")
        block = answer.get("reason", "") if answer.get("decision") == "block" else ""
        return Reply(context, block, answer.get("systemMessage", ""))

    def _matches_tool(self, settings: Json, kind: str, tool: str) -> bool:
        groups = _our_groups(settings, self.names_of(kind)[0])
        matchers = [group.get("matcher", "") for group in groups]
        return any(matcher in ("", "*") or tool in matcher for matcher in matchers)

    def _permissions(self, program: str) -> list[str]:
        shells = self.shells if program == "pitfalls" else [self.shell]
        return [f"{shell}({program} {verb} *)" for shell in shells for verb in ALLOWED_VERBS]

    def _command_at(self, settings: Json, name: str) -> str:
        groups = _our_groups(settings, name)
        if not groups:
            raise Refusal("doctor", f"has no {name} hook of ours")
        matcher = groups[0].get("matcher", "")
        needed = (self.shell, *self.editors[:1]) if self.events[name] == BEFORE else ()
        for tool in self.tools_at(name)[:2] or needed:  # the editor that every version has
            is_listed = matcher in ("", "*") or tool in re.split(r"[|()^$]", matcher)
            if not is_listed and tool != self.mcp_tools:
                raise Refusal("doctor", f"leaves {tool} out of {name}")
        return str(next(filter(_is_ours, _hooks_in(groups[0])))["command"])


def _list_in(settings: Json, table: str, key: str) -> "list[Any]":
    items = settings.get(table, {}).get(key, [])
    if not isinstance(items, list):
        raise TypeError(f"{table}.{key} is not a list")
    return items


def _with_list(settings: Json, table: str, key: str, items: "list[Any]") -> Json:
    """Settings with another list in a table. An empty list goes, and so does an empty table."""
    section = {**settings.get(table, {}), key: items}
    if not items:
        del section[key]
    result = {**settings, table: section}
    if not section:
        del result[table]
    return result


def _our_groups(settings: Json, name: str) -> list[Json]:
    groups = _list_in(settings, "hooks", name)
    return [group for group in groups if any(map(_is_ours, _hooks_in(group)))]


def _hooks_in(group: Json) -> list[Json]:
    """Some clients list hooks without groups, and then each is a group of its own."""
    return list(group.get("hooks", [group]))


def _without_ours(group: Json) -> Json | None:
    others = [hook for hook in _hooks_in(group) if not _is_ours(hook)]
    if others == _hooks_in(group):
        return group
    return {**group, "hooks": others} if others else None


def _is_ours(hook: Json) -> bool:
    return re.search(OUR_COMMAND, hook.get("command", "")) is not None
