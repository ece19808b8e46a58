"""Hooks that a client's settings list as commands, by event, in Claude Code's form."""

import json
import re

from team_pitfalls.agents.clients.event import AFTER, BEFORE, START, Reply
from team_pitfalls.agents.clients.parts.config import (
    CANNOT_START,
    INSTALL_SECONDS,
    OUR_COMMAND,
    TIMEOUT_SECONDS,
    ClientConfig,
    ProjectRoot,
)
from team_pitfalls.agents.clients.parts.project_command import NOT_ACCEPTED, add_last_resort
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.names import ACCEPTED_LAUNCHER, ALLOWED_VERBS, PROJECT_LAUNCHER
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.system import HOOKS_RUN_IN_SH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_OUR_PERMISSION = rf"\w+\((?:.*/)?pitfalls (?:{'|'.join(ALLOWED_VERBS)}) \*\)"


class JsonConfig(ClientConfig):
    """Adds our command to a JSON file, once for each event."""

    timeout_units_per_second = 1  # For example, 1000 if its timeouts are in milliseconds.
    lists_permissions = False  # whether its settings have `permissions.allow`
    has_version_key = False  # whether its file of hooks starts with `"version": 1`

    @property
    def mcp_tools(self) -> str:
        """What matches the name of each MCP tool."""
        return f"{self.protocol.mcp_prefix}.*"

    def list_hooked_tools(self, name: str) -> tuple[str, ...]:
        """Return the tools that our hook matches at an event. With none, it has no matcher."""
        kind = self.protocol.events[name]
        if kind not in (BEFORE, AFTER):
            return ()
        # `_find_our_command` relies on the shell and the main editor being the first two.
        tools = [self.protocol.shell, *self.protocol.editors, *self.protocol.shells[1:]]
        # A client that drops context before a call is given that context after the call instead.
        if kind == BEFORE or BEFORE in self.protocol.drops_context_on:
            tools += [*self.protocol.readers, *self.protocol.web, *self.protocol.skill_loaders]
        return *tools, self.mcp_tools

    def build_hook_group(self, name: str, command: str) -> Json:
        """Return the entry that we add to an event's list of hooks."""
        hook = {
            "type": "command",
            "command": command,
            "timeout": self.choose_timeout(name, command),
        }
        tools = self.list_hooked_tools(name)
        return {"matcher": "|".join(tools), "hooks": [hook]} if tools else {"hooks": [hook]}

    def choose_timeout(self, name: str, command: str) -> int:
        """The launcher may install at a conversation's start, which is the first of the events."""
        first_event = self.protocol.list_event_names(START)[0]
        may_install = PROJECT_LAUNCHER in command and name == first_event
        seconds = INSTALL_SECONDS if may_install else TIMEOUT_SECONDS
        return seconds * self.timeout_units_per_second

    def with_hooks(self, settings: Json, command: str) -> Json:
        # A hook that cannot start would either block every prompt or tool, or fail silently. So the
        # command always succeeds, and prints a notice where it can. The launcher needs no notice:
        # it reports its own failures.
        if HOOKS_RUN_IN_SH and PROJECT_LAUNCHER not in command:
            notice = json.dumps(self.protocol.write_reply(Reply(notice=CANNOT_START), None))
            command += f" || echo '{notice}' || true"
        else:
            command += " ; exit 0"  # PowerShell 5.1 has no `||`; cmd passes these words on to us
        settings = self.without_hooks(settings)
        first_event = self.protocol.list_event_names(START)[0]
        for name in self.protocol.events:
            line = self._explain_missing_launcher(command) if name == first_event else command
            groups = [*_get_list(settings, "hooks", name), self.build_hook_group(name, line)]
            settings = _replace_list(settings, "hooks", name, groups)
        if self.lists_permissions:
            allowed = [
                *_get_list(settings, "permissions", "allow"),
                *self._list_permissions("pitfalls"),
            ]
            if PROJECT_LAUNCHER in command:
                allowed += self._list_permissions(f"sh {ACCEPTED_LAUNCHER}")
            settings = _replace_list(settings, "permissions", "allow", allowed)
        return {"version": 1, **settings} if self.has_version_key else settings

    def _explain_missing_launcher(self, command: str) -> str:
        reply = self.protocol.write_reply(Reply(notice=NOT_ACCEPTED), None)
        return add_last_resort(command, json.dumps(reply))

    def without_hooks(self, settings: Json) -> Json:
        original = settings
        # The "hooks" table may hold switches as well as events, so only known events are visited.
        for name in self.protocol.events.keys() & settings.get("hooks", {}).keys():
            if _find_our_groups(settings, name):
                groups = map(_remove_our_hooks, _get_list(settings, "hooks", name))
                kept_groups = [group for group in groups if group]
                settings = _replace_list(settings, "hooks", name, kept_groups)
        allowed = _get_list(settings, "permissions", "allow") if self.lists_permissions else []
        other_permissions = [item for item in allowed if not re.fullmatch(_OUR_PERMISSION, item)]
        if other_permissions != allowed:
            settings = _replace_list(settings, "permissions", "allow", other_permissions)
        if settings != original and list(settings) == ["version"]:
            return {}  # Only the version that `with_hooks` added is left.
        return settings

    def find_hook_commands(self, settings: Json, project: ProjectRoot, kind: str) -> list[str]:
        event_names = self.protocol.list_event_names(kind)
        return [self._find_our_command(settings, name) for name in event_names]

    def _list_permissions(self, program: str) -> list[str]:
        shells = self.protocol.shells if program == "pitfalls" else [self.protocol.shell]
        permissions = []
        for shell in shells:
            for verb in ALLOWED_VERBS:
                permissions.append(f"{shell}({program} {verb} *)")
        return permissions

    def _find_our_command(self, settings: Json, name: str) -> str:
        """Return our command for an event. Refuses if it is missing or skips a required tool."""
        groups = _find_our_groups(settings, name)
        if not groups:
            raise Refusal("doctor", f"has no {name} hook of ours")
        matcher = groups[0].get("matcher", "")
        # Without the shell or the first editor, hardly any check could fire.
        required_tools = self.list_hooked_tools(name)[:2]
        if not required_tools and self.protocol.events[name] == BEFORE:
            required_tools = (self.protocol.shell, *self.protocol.editors[:1])
        for tool in required_tools:
            is_listed = matcher in ("", "*") or tool in re.split(r"[|()^$]", matcher)
            if not is_listed and tool != self.mcp_tools:
                raise Refusal("doctor", f"leaves {tool} out of {name}")
        our_hook = next(filter(_is_our_hook, _list_group_hooks(groups[0])))
        return str(our_hook["command"])


def _get_list(settings: Json, table: str, key: str) -> "list[Any]":
    items = settings.get(table, {}).get(key, [])
    if not isinstance(items, list):
        raise TypeError(f"{table}.{key} is not a list")
    return items


def _replace_list(settings: Json, table: str, key: str, items: "list[Any]") -> Json:
    """Return settings with `table.key` set to a list. An empty list or table is removed."""
    section = {**settings.get(table, {}), key: items}
    if not items:
        del section[key]
    result = {**settings, table: section}
    if not section:
        del result[table]
    return result


def _find_our_groups(settings: Json, name: str) -> list[Json]:
    groups = _get_list(settings, "hooks", name)
    return [group for group in groups if any(map(_is_our_hook, _list_group_hooks(group)))]


def _list_group_hooks(group: Json) -> list[Json]:
    """Some clients list hooks without groups, and then each is a group of its own."""
    return list(group.get("hooks", [group]))


def _remove_our_hooks(group: Json) -> Json | None:
    """Return a group without our hooks, or None if it had no others."""
    other_hooks = [hook for hook in _list_group_hooks(group) if not _is_our_hook(hook)]
    if other_hooks == _list_group_hooks(group):
        return group
    return {**group, "hooks": other_hooks} if other_hooks else None


def _is_our_hook(hook: Json) -> bool:
    return re.search(OUR_COMMAND, hook.get("command", "")) is not None
