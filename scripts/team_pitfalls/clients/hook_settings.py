"""Our entries in a client's settings file. Everything else in it is kept as it is."""

import json
import re
from copy import deepcopy
from pathlib import Path
from typing import Any

from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import read
from team_pitfalls.clients.client import host_named
from team_pitfalls.clients.event import AFTER, BEFORE
from team_pitfalls.hook.gate.run import TIMEOUT_SECONDS
from team_pitfalls.lessons.lesson import Json

# None of these runs another program, changes a setting, or reaches the network.
ALLOWED_VERBS = "precheck", "search", "show", "list", "add", "update", "review"
_OURS = re.compile(r"pitfalls'? hook \w+")
_CANNOT_START = "team-pitfalls could not start, so no lesson is in force. Run: pitfalls doctor"


def load(file: Path) -> Json:
    """A settings file, if it is plain JSON of the shape that hooks have."""
    text = read(file) if file.exists() else ""
    try:
        settings = json.loads((text.strip() and text) or "{}")
        for event in settings.get("hooks", {}):
            ours(settings, event)
    except ValueError as error:
        cause = f"is not plain JSON ({error})"
    except (AttributeError, TypeError):
        cause = "does not have the shape of a client's settings"
    else:
        return dict(settings)
    raise Refusal("settings", f"{file} {cause}, so it was left untouched. Mend it, and try again.")


def dump(settings: Json, file: Path) -> str:
    """Settings as text, indented as the file was."""
    indent = re.search(r'(?m)^([ \t]+)"', read(file) if file.exists() else "")
    return json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"


def ours(settings: Json, event: str) -> list[tuple[str, str]]:
    """The matcher and command of each of our hooks for an event."""
    groups = settings.get("hooks", {}).get(event, [])
    found = ((g.get("matcher", ""), h) for g in groups for h in g.get("hooks", []))
    return [(matcher, hook["command"]) for matcher, hook in found if _is_ours(hook)]


def with_ours(settings: Json, name: str, program: str) -> Json:
    """Settings with our hooks and permissions, once each."""
    host, result = host_named(name), without_ours(settings, name)
    # A hook that cannot start would block every prompt, or else pass in silence.
    notice = json.dumps({"systemMessage": _CANNOT_START})
    command = f"{program} hook {name} || echo '{notice}' || true"
    hook = {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS * host.SECOND}
    for event, kind in host.EVENTS.items():
        tools = [host.SHELL, *([] if event.endswith("Failure") else host.EDITORS)]
        matcher = {"matcher": "|".join(tools)} if kind in (BEFORE, AFTER) else {}
        result.setdefault("hooks", {}).setdefault(event, []).append({**matcher, "hooks": [hook]})
    if not isinstance(host.PERMISSIONS, str):
        table, key = host.PERMISSIONS
        result.setdefault(table, {}).setdefault(key, []).extend(map(host.permission, ALLOWED_VERBS))
    return result


def without_ours(settings: Json, name: str) -> Json:
    """Settings without our entries, and without what only held them."""
    host, result = host_named(name), deepcopy(settings)
    for event in [event for event in result.get("hooks", {}) if ours(result, event)]:
        groups = (
            {**g, "hooks": [h for h in g.get("hooks", []) if not _is_ours(h)]}
            for g in result["hooks"][event]
        )
        _replace(result, "hooks", event, [group for group in groups if group["hooks"]])
    if not isinstance(host.PERMISSIONS, str):
        table, key = host.PERMISSIONS
        section = result.get(table, {})
        allowed = section.get(key, []) if isinstance(section, dict) else None
        if not isinstance(allowed, list):
            raise Refusal("settings", f"In the settings of {name}, {table}.{key} is not a list.")
        kept = [item for item in allowed if item not in map(host.permission, ALLOWED_VERBS)]
        if kept != allowed:
            _replace(result, table, key, kept)
    return result


def _is_ours(hook: Json) -> bool:
    return bool(_OURS.search(hook.get("command", "")))


def _replace(settings: Json, table: str, key: str, items: list[Any]) -> None:
    settings[table][key] = items
    if not items:
        del settings[table][key]
    if not settings[table]:
        del settings[table]
