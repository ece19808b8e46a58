"""Claude Code."""

import json
import os
import re
from collections.abc import Iterator

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.edit import Edit
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.names import BASH, POWERSHELL, PROJECT_LAUNCHER
from team_pitfalls.clients.client import MISSHAPEN, Project
from team_pitfalls.clients.event import AFTER, BEFORE, PROMPT, START, STOP, Event, Message
from team_pitfalls.clients.json_hooks import JsonHooks
from team_pitfalls.clients.tool_events import file_edit, text_in

_FAILURE = "PostToolUseFailure"
_REFUSAL = r"(?s)The user doesn.t want to proceed .*?the user said:\s*(.*)"
_MANAGED = (
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
    "C:/Program Files/ClaudeCode/managed-settings.json",
)
_EVENTS = {
    "SessionStart": START,
    "SubagentStart": START,
    "UserPromptSubmit": PROMPT,
    "PreToolUse": BEFORE,
    "PostToolUse": AFTER,
    _FAILURE: AFTER,
    "Stop": STOP,
}


class Claude(JsonHooks):
    title = "Claude Code"
    events = _EVENTS
    shell = "Bash"
    powershell = "PowerShell"
    editors = "Write", "Edit", "MultiEdit", "NotebookEdit"
    readers = "Read", "Grep"
    web = "WebFetch", "WebSearch"
    skill_loaders = ("Skill",)
    answer_field = "last_assistant_message"
    can_ask = True
    session_variable = "CLAUDE_CODE_SESSION_ID"
    borrowers = "copilot", "cursor"
    project_signs = ".claude", "CLAUDE.md"
    # Its hooks follow the agent's `cd`, also into a repository whose launcher nobody has trusted.
    # PowerShell 5.1 would drop inner double quotes, so IFS keeps a path with spaces whole.
    launcher_alias = f"'alias.pitfalls=!IFS=; sh ${{CLAUDE_PROJECT_DIR:-.}}/{PROJECT_LAUNCHER}'"
    folder_name = ".claude"
    folder_variable = "CLAUDE_CONFIG_DIR"
    lists_permissions = True
    settings_file = "settings.json"
    finds_project_from_subfolders = False
    transcripts = ("projects/*/*.jsonl",)

    def tools_at(self, name: str) -> tuple[str, ...]:
        return (
            (self.shell, self.mcp_tools, self.powershell)
            if name == _FAILURE
            else super().tools_at(name)
        )

    def tell_language(self, tool: str) -> str:
        return POWERSHELL if tool == self.powershell else BASH  # on Windows, Git's

    def mcp_names(self, payload: Json) -> list[str]:
        """A plugin's server is `plugin_PLUGIN_SERVER`, and either name may hold underscores."""
        names = super().mcp_names(payload)
        for name in list(names):
            server, _, tool = name.partition("/")
            parts = server.split("_") if server.startswith("plugin_") else []
            names += [f"{'_'.join(parts[at:])}/{tool}" for at in range(2, len(parts))]
        return names

    def read_edits(self, event: Event, payload: Json) -> None:
        given = payload["tool_input"]
        if event.name != _FAILURE:
            event.edits = [(_cell_edit if "notebook_path" in given else file_edit)(event, given)]

    def read_run(self, event: Event, payload: Json) -> None:
        if event.name == _FAILURE:
            event.passed = False
            event.text = str(payload.get("error", ""))
        elif event.kind == AFTER and not payload["tool_input"].get("run_in_background"):
            # grep and diff exit 1 with no failure event; the result then explains the code.
            doubts = "interrupted", "backgroundTaskId", "returnCodeInterpretation"
            if not any(map((payload.get("tool_response") or {}).get, doubts)):
                event.passed = True

    def switch_files(self, project: Project) -> list[str]:
        local = [f"{self.folder(project)}/settings.local.json"] if project else []
        return [*super().switch_files(project), *local, *_MANAGED]

    def hooks_are_on(self, settings: Json) -> bool | None:
        return False if settings.get("allowManagedHooksOnly") else super().hooks_are_on(settings)

    def messages_in(self, row: Json) -> Iterator[Message]:
        queued = row.get("attachment") or {}
        is_typed = queued.get("commandMode", "prompt") == "prompt" and not row.get("isSidechain")
        if queued.get("type") == "queued_command" and is_typed:  # while the agent worked
            yield Message("interjected", text_in(queued.get("prompt")))
        is_the_clients = row.get("isMeta") or row.get("isCompactSummary")
        if row.get("type") not in ("user", "assistant") or is_the_clients:
            return
        content = row["message"].get("content") or []
        if isinstance(content, str):
            content = [{"type": "text", "text": content}]
        for part in content:
            if part.get("type") == "text" and not row.get("isSidechain"):
                yield Message("user" if row["type"] == "user" else "agent", part["text"])
            elif part.get("name") in self.shells:
                yield Message("ran", part["input"].get("command", ""), part.get("id"))
            elif part.get("is_error"):
                output = text_in(part.get("content"))
                if output.startswith("Exit code"):  # a denial is an error too
                    yield Message("failed", output, part.get("tool_use_id"))
                elif said := re.match(_REFUSAL, output):
                    yield Message("interjected", said[1])

    def is_filed_under(self, project: str, file: str, head: str) -> bool:
        return os.path.basename(os.path.dirname(file)) == re.sub("[^A-Za-z0-9]", "-", project)


def _cell_edit(event: Event, given: Json) -> tuple[str, Edit]:
    """A notebook is JSON, so a cell's new source is held against its old source."""
    path = event.locate(given["notebook_path"])
    mode = given.get("edit_mode", "replace")
    new = "" if mode == "delete" else text_in(given.get("new_source"))
    try:
        cells = json.loads(read_or_empty(path))["cells"] if mode == "replace" else []
        for number, cell in enumerate(cells):
            if given.get("cell_id") in (cell.get("id", number), f"cell-{number}"):
                return path, Edit(content=new, old="".join(cell["source"]))
    except MISSHAPEN:
        pass
    return path, Edit(content=new, old="")


CLIENT = Claude()
